import { asBytes } from "./bytes.ts";

/** Far more than any server accepts in a request's head. It bounds the memory that one call can take. */
const MAX_TEXT_LENGTH = 16 << 20;

/**
 * A part of a request as text. Anything else counts as absent, and so does text past the limit: cutting it short
 * could make a claim that the sender did not.
 *
 * @internal
 */
export function textOf(value: unknown): string {
  if (typeof value === "string") return value.length <= MAX_TEXT_LENGTH ? value : "";
  try {
    if (Array.isArray(value)) return textOf(value.join(","));
    const bytes = value ? asBytes(value) : undefined;
    return bytes && bytes.length <= MAX_TEXT_LENGTH ? new TextDecoder().decode(bytes) : "";
  } catch {
    return "";
  }
}
