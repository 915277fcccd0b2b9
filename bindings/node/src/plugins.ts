// What needs no database.
import { callForJson, native } from "./library.js";
import { longCall } from "./long-call.js";
import { PROGRESS, RESULT } from "./relay.js";
import type { LongCallOptions, Options, Report } from "./types.js";
import { json, text } from "./values.js";

/** The library's version, such as "1.1.0". */
export const version = (): string => native.version();

/** Declares the stored settings and each call's options, with their defaults. */
export const describe = (): Report => callForJson(native.describe);

/** Lists the plugins with their settings, and the files that did not load. */
export const plugins = (options: Options = {}): Report =>
  callForJson(native.plugins, json(options));

/** Runs the behavioural suite on a plugin, inside this process. */
export async function checkPlugin(path: string, options: LongCallOptions = {}): Promise<Report> {
  return longCall(
    "checkPlugin",
    [text(path, "path"), json(options), PROGRESS, null, RESULT],
    options,
  );
}
