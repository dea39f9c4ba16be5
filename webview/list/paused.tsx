import { send } from "../host";
import { Icon } from "../parts";
import { usePart } from "../state";

/** Says why nothing opens by itself. */
export function Paused() {
  const until = usePart("pausedUntil");
  if (until === undefined) return null;
  const end = new Date(until);
  const weekday = end.toDateString() === new Date().toDateString() ? undefined : "short";
  return (
    <div class="paused" role="status" title="Nothing opens by itself, and no push is sent.">
      <Icon name="pause" />
      <span>Paused until {end.toLocaleString([], { weekday, hour: "numeric", minute: "2-digit" })}</span>
      <button class="link only-in-editor" onClick={() => send({ type: "welcome", action: "pause" })}>
        Change…
      </button>
    </div>
  );
}
