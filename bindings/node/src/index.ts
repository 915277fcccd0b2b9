/// <reference lib="esnext.disposable" preserve="true" />
export { Engine, open } from "./engine.js";
export { type ErrorCode, FootpathError } from "./errors.js";
export { check, restore } from "./files.js";
export { checkPlugin, describe, plugins, version } from "./plugins.js";
export type * from "./types.js";
