// Each kind of record has a version of its own, declared beside its schema, so that one can change without the others.

export function encode(version: number, content: object): string {
  return JSON.stringify({ format: version, ...content });
}

/** `schema` reads this version and all before it. */
export function decode<Content>(
  version: number,
  schema: { parse(record: unknown): Content },
  json: string,
): Content | "damaged" | "newer" {
  try {
    const record: unknown = JSON.parse(json);
    const format = record instanceof Object && "format" in record ? record.format : undefined;
    if (typeof format !== "number" || !Number.isInteger(format) || format < 1) return "damaged";
    return format > version ? "newer" : schema.parse(record);
  } catch {
    return "damaged";
  }
}
