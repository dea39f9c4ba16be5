import { useMemo, useRef, useState } from "preact/hooks";
import { markedLabel, presetGroups, shownPresets, type Question, type ShownPreset } from "../../src/decisions/form";
import { visible } from "../../src/base/visible-text";
import type { RichQuestion } from "../../src/protocol/page-messages";
import { Words } from "../parts";
import { numbering } from "./picking";

interface Props {
  name: string;
  question: Question;
  rich: RichQuestion | undefined;
  picked: number[];
  onPick(this: void, index: number): void;
}

export function PresetList({ name, question, rich, picked, onPick }: Props) {
  const latestOnPick = useRef(onPick);
  latestOnPick.current = onPick;
  const [focused, setFocused] = useState<number>();

  // Typing leaves `picked` as it is, so a long list is not drawn again for each key.
  const list = useMemo(() => {
    const numbers = numbering(question);
    const isTerse = question.presets.every(({ description, group }) => (description ?? group) === undefined);
    const row = (preset: ShownPreset) => (
      <label class="preset" key={preset.index}>
        <input
          type={question.multiSelect ? "checkbox" : "radio"}
          name={name}
          data-preset={preset.index}
          checked={picked.includes(preset.index)}
          onFocus={() => setFocused(preset.index)}
          onChange={() => {
            // Safari gives a clicked box no focus.
            setFocused(preset.index);
            latestOnPick.current(preset.index);
          }}
        />
        <span class="number" aria-hidden={!question.multiSelect}>
          {numbers.indexOf(preset.index) + 1}
        </span>
        <span class="words">
          <span class="label" dir="auto">
            {visible(markedLabel(preset))}
          </span>
          {preset.description && (
            <Words kind="description" text={preset.description} html={rich?.presets[preset.index]?.description} />
          )}
        </span>
      </label>
    );
    return (
      <div class={`presets digits-${String(numbers.length).length} ${isTerse ? "terse" : ""}`}>
        {presetGroups(question).map(({ name: group, presets }) =>
          group === undefined ? (
            presets.map(row)
          ) : (
            <fieldset class="group" key={group}>
              <legend>{visible(group)}</legend>
              {presets.map(row)}
            </fieldset>
          ),
        )}
      </div>
    );
  }, [name, question, rich, picked]);

  const first = rich && shownPresets(question).find(({ preview }) => preview);
  const previewed = first && (focused ?? picked[0] ?? first.index);
  return (
    <>
      {list}
      {previewed !== undefined && (
        <Preview label={question.presets[previewed]?.label ?? ""} html={rich?.presets[previewed]?.preview} />
      )}
    </>
  );
}

function Preview({ label, html }: { label: string; html: string | undefined }) {
  return (
    <div class="preview" role="group" aria-label="Preview">
      <div class="hint">
        {html ? "Preview of" : "No preview of"} “{visible(label)}”
      </div>
      {html && <div class="markdown" dangerouslySetInnerHTML={{ __html: html }} />}
    </div>
  );
}
