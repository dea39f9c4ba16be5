import { useMemo, useRef } from "preact/hooks";
import { markedLabel, presetGroups, type Question, type ShownPreset } from "../src/decisions/form";
import { visible } from "../src/base/visible-text";
import { numbering } from "./picking";

interface Props {
  name: string;
  question: Question;
  picked: number[];
  onPick(this: void, index: number): void;
}

export function PresetList({ name, question, picked, onPick }: Props) {
  const latestOnPick = useRef(onPick);
  latestOnPick.current = onPick;

  // Typing leaves `picked` as it is, so a long list is not drawn again for each key.
  return useMemo(() => {
    const numbers = numbering(question);
    const row = (preset: ShownPreset) => (
      <label class="preset" key={preset.index}>
        <input
          type={question.multiSelect ? "checkbox" : "radio"}
          name={name}
          data-preset={preset.index}
          checked={picked.includes(preset.index)}
          onChange={() => latestOnPick.current(preset.index)}
        />
        <span class="number" aria-hidden={!question.multiSelect}>
          {numbers.indexOf(preset.index) + 1}
        </span>
        <span class="words">
          <span class="label">{visible(markedLabel(preset))}</span>
          {preset.description && <span class="description">{visible(preset.description)}</span>}
        </span>
      </label>
    );
    return (
      <div class={`presets digits-${String(numbers.length).length}`}>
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
  }, [name, question, picked]);
}
