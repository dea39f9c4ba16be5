export const now = () => performance.timeOrigin + performance.now();

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** Runs the measures in turn, so that drift hits them alike. Each gives a number; the first round is not counted. */
export async function inTurn(rounds, ...measures) {
  const samples = measures.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, measure] of measures.entries()) samples[index].push(await measure());
  }
  return samples.map((values) => median(values.slice(1)));
}

export function reportRatio(name, [ours, base], target, unit = "ms") {
  print(
    name,
    `${ours.toFixed(1)} ${unit} against ${base.toFixed(1)} ${unit}: ${(ours / base).toFixed(2)} ×`,
    target && `${target} ×`,
    ours / base <= target,
  );
}

export function reportValue(name, value, target, unit) {
  print(name, `${Number(value.toFixed(1))} ${unit}`, target !== undefined && `${target} ${unit}`, value <= target);
}

function print(name, figure, target, isMet) {
  console.log(
    `${name.padEnd(50)} ${figure.padEnd(42)} ${target ? `target ${target}: ${isMet ? "met" : "MISSED"}` : ""}`,
  );
}
