import { createPortal } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { isBlankComment } from "../../src/decisions/answers/comments";
import type { Comment } from "../../src/decisions/form";
import { CommentCard, CommentEditor } from "./comment-box";
import { spanning, type Lines, type Row, type Rows } from "./rows";

interface Props {
  box: HTMLElement;
  rows: Rows;
  comments: Comment[];
  onComments(this: void, comments: Comment[]): void;
}

/** Puts the comments among the rows, and lets the person make them by mouse, touch or keyboard. */
export function Commenting({ box, rows, comments: saved, onComments: save }: Props) {
  /** An open comment that has no text yet. It stays out of the draft, so it is never counted or left behind. */
  const [blank, setBlank] = useState<{ at: number; comment: Comment }>();
  const comments = blank ? saved.toSpliced(blank.at, 0, blank.comment) : saved;
  const onComments = (list: Comment[]) => {
    const comment = list.find(isBlankComment);
    setBlank(comment && { at: list.indexOf(comment), comment });
    save(list.filter((each) => !isBlankComment(each)));
  };
  const [editing, setEditing] = useState<number>();
  /** The rows that a drag or Shift with an arrow has passed over. */
  const [sweep, setSweep] = useState<{ anchor: Row; head: Row }>();
  const dragFrom = useRef<Row | undefined>(undefined);
  const swept = sweep && spanning(sweep.anchor, sweep.head);
  const edited = editing === undefined ? undefined : comments[editing];

  /** A comment that is left blank is dropped. */
  const settle = (list: Comment[], toEdit?: Comment) => {
    const kept = list.filter((comment) => comment === toEdit || !isBlankComment(comment));
    setEditing(toEdit && kept.indexOf(toEdit));
    setSweep(undefined);
    onComments(kept);
  };
  const open = (lines: Lines) => {
    const existing = comments.find(({ from, to }) => from === lines.from && to === lines.to);
    const comment = existing ?? { from: lines.from, to: lines.to, text: "" };
    getSelection()?.removeAllRanges();
    settle(existing ? comments : [...comments, comment], comment);
  };
  const change = (comment: Comment, to: Partial<Comment>) =>
    onComments(comments.map((each) => (each === comment ? { ...each, ...to } : each)));
  const leave = (comment: Comment, list: Comment[]) => {
    rows.focus(rows.endOf(comment));
    settle(list);
  };
  const extend = (comment: Comment, by: 1 | -1) => {
    const edge = rows.at(by < 0 ? comment.from : comment.to);
    const next = edge && rows.beside(edge, by);
    if (next) change(comment, spanning(comment, next));
  };

  const rowOfButton = ({ target }: Event) =>
    target instanceof Element && target.matches(".add-comment") ? rows.holding(target) : undefined;

  const onClick = (event: MouseEvent) => {
    const row = rowOfButton(event);
    if (!row) return;
    if (event.shiftKey && edited) return change(edited, spanning(edited, row));
    const wider = swept ?? rows.selected();
    open(wider && wider.from <= row.from && row.to <= wider.to ? wider : row);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const row = rowOfButton(event);
    if (!row || (event.key !== "ArrowDown" && event.key !== "ArrowUp")) return;
    event.preventDefault();
    const head = rows.beside(row, event.key === "ArrowDown" ? 1 : -1) ?? row;
    setSweep(event.shiftKey ? { anchor: sweep?.anchor ?? row, head } : undefined);
    rows.focus(head);
  };
  const onPointerDown = (event: PointerEvent) => {
    dragFrom.current = event.pointerType === "mouse" ? rowOfButton(event) : undefined;
    setSweep(undefined);
  };
  const onPointerOver = (event: PointerEvent) => {
    const anchor = event.buttons === 1 ? dragFrom.current : undefined;
    const head = anchor && rows.holding(event.target);
    if (anchor && head) setSweep({ anchor, head });
  };
  const onPointerUp = () => {
    if (dragFrom.current && swept && sweep.head !== sweep.anchor) open(swept);
    dragFrom.current = undefined;
  };
  const onAsked = () => {
    const lines = swept ?? rows.selected() ?? rows.all.find(({ button }) => button === document.activeElement);
    if (lines) open(lines);
    else rows.focus(rows.inView());
  };

  useLayoutEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    box.addEventListener("click", onClick, { signal });
    box.addEventListener("keydown", onKeyDown, { signal });
    box.addEventListener("pointerdown", onPointerDown, { signal });
    box.addEventListener("pointerover", onPointerOver, { signal });
    box.addEventListener("pointerup", onPointerUp, { signal });
    box.addEventListener("focus", () => rows.makeTabStop(rows.inView()), { signal });
    box.addEventListener("comment", onAsked, { signal });
    return () => listening.abort();
  });

  const marked = [...comments, ...(swept ? [swept] : [])];
  useLayoutEffect(() => rows.mark("commented", marked), [rows, marked.map(({ from, to }) => `${from}-${to}`).join()]);

  return (
    <>
      {comments.map((comment) => {
        const slot = rows.slotAfter(comment);
        const others = comments.filter((each) => each !== comment);
        const shared = { place: rows.describe(comment), text: comment.text, onRemove: () => leave(comment, others) };
        const view =
          comment === edited ? (
            <CommentEditor
              {...shared}
              onText={(text) => change(comment, { text })}
              onExtend={(by) => extend(comment, by)}
              onDone={() => leave(comment, comments)}
            />
          ) : (
            <CommentCard {...shared} onEdit={() => settle(comments, comment)} />
          );
        return slot && createPortal(view, slot);
      })}
    </>
  );
}
