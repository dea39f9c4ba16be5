export interface PauseChoice {
  label: string;
  /** When a pause that begins at this time ends. */
  endFrom(this: void, start: Date): number;
}

const MORNING_HOUR = 8;
const LENGTHS = { "15 minutes": 15, "30 minutes": 30, "1 hour": 60, "2 hours": 120, "4 hours": 240 };

export function pauseChoices(now: Date): PauseChoice[] {
  const lengths = Object.entries(LENGTHS).map(([label, minutes]) => ({
    label,
    endFrom: (start: Date) => start.getTime() + minutes * 60_000,
  }));
  return [
    ...lengths,
    { label: now.getHours() < MORNING_HOUR ? "The night" : "The rest of the day", endFrom: nextMorning },
  ];
}

/** The time of day, with the weekday if that is not today. */
export function pauseEndWords(until: number, now: Date, locale: string): string {
  const weekday = new Date(until).toDateString() === now.toDateString() ? undefined : "short";
  return new Date(until).toLocaleTimeString(locale, { weekday, hour: "numeric", minute: "2-digit" });
}

function nextMorning(start: Date): number {
  const day = start.getDate() + (start.getHours() < MORNING_HOUR ? 0 : 1);
  return new Date(start.getFullYear(), start.getMonth(), day, MORNING_HOUR).getTime();
}
