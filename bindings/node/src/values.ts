// JavaScript values as C values. What C would cut short or change without a word is refused.
import { inspect } from "node:util";
import { FootpathError } from "./errors.js";
import type { Id, Options } from "./types.js";

export function wrongType(name: string, wanted: string, value: unknown): TypeError {
  return new TypeError(`${name} must be ${wanted}, not ${inspect(value).slice(0, 80)}`);
}

export function text(value: Id | null | undefined, name: string): string | null {
  if (value === undefined || value === null) return null;
  if (typeof value === "bigint" || Number.isSafeInteger(value)) return String(value);
  if (typeof value !== "string") throw wrongType(name, "a string or a safe integer", value);
  if (value.includes("\0")) throw new FootpathError(`${name} must not hold a zero character`);
  if (!value.isWellFormed()) throw new FootpathError(`${name} holds half of a surrogate pair`);
  return value;
}

export function texts(values: readonly Id[], name: string): (string | null)[] {
  if (!Array.isArray(values)) throw wrongType(name, "an array", values);
  return Array.from(values, (value) => text(value, name));
}

export function count(value: number | null | undefined, name: string): number {
  if (value === undefined || value === null) return 0;
  if (!Number.isInteger(value)) throw wrongType(name, "an integer", value);
  if (value < 0 || value >= 2 ** 32) throw new FootpathError(`${name} is out of range: ${value}`);
  return value;
}

export function endToEnd(parcels: readonly Uint8Array[]): [Uint8Array, number] {
  const joined = Buffer.concat(parcels);
  return [joined, joined.length];
}

const snakeCase = (key: string): string => key.replace(/[A-Z]/g, (c) => `_${c.toLowerCase()}`);

export const snakeCased = (options: Options): Options =>
  Object.fromEntries(Object.entries(options).map(([key, value]) => [snakeCase(key), value]));

/** Leaves out the two options that are the binding's own. */
export function json(options: Options): string {
  if (typeof options !== "object" || Array.isArray(options)) {
    throw wrongType("options", "an object", options);
  }
  const { signal: _signal, onProgress: _onProgress, ...rest } = options;
  return JSON.stringify(snakeCased(rest));
}
