// What is done to a database's file without an engine, as it may be too damaged to open.
import { longCall } from "./long-call.js";
import { PROGRESS, RESULT } from "./relay.js";
import type { LongCallOptions, Report } from "./types.js";
import { json, text } from "./values.js";

/** Replaces the content of a database, which may be in use, with a backup's, in one step. */
export async function restore(
  path: string,
  backup: string,
  options: LongCallOptions = {},
): Promise<Report> {
  const names = [text(path, "path"), text(backup, "backup")];
  return longCall("restore", [...names, json(options), PROGRESS, null, RESULT], options);
}

/** Verifies all that a database stores. Damage is no error. */
export async function check(
  path: string,
  options: LongCallOptions = {},
): Promise<{ sound: boolean; problems: string[] }> {
  return longCall("check", [text(path, "path"), json(options), PROGRESS, null, RESULT], options);
}
