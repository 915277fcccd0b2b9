// The functions of footpath.h, and how their errors and text come back.
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import koffi, { type LibraryHandle } from "koffi";
import { FootpathError } from "./errors.js";
import { Queue } from "./queue.js";

export type Pointer = bigint | null;
export type Native = ReturnType<LibraryHandle["func"]>;

// The engine and its plugins expect a thread's usual stack, and koffi's is 128 kB. Only the pages
// that are used take memory.
const STACK_BYTES = 8 << 20;
if ((koffi.config().async_stack_size ?? 0) < STACK_BYTES) {
  try {
    koffi.config({ sync_stack_size: STACK_BYTES, async_stack_size: STACK_BYTES });
  } catch (cause) {
    throw new Error("import footpath before any other module that uses koffi", { cause });
  }
}

// The library that the package carries, or else an installed one.
function load(): LibraryHandle {
  const carried = fileURLToPath(new URL("../native/lib/libfootpath.so.1", import.meta.url));
  if (existsSync(carried)) return koffi.load(carried);
  try {
    return koffi.load("libfootpath.so.1");
  } catch (cause) {
    const cure = "install Footpath, or add its lib folder to LD_LIBRARY_PATH";
    throw new Error(`cannot load libfootpath.so.1: ${cure}`, { cause });
  }
}

const library = load();

// Types have no names, since koffi shares those with every other module.
const pointer = "void *";
const texts = koffi.pointer("str");
const list = koffi.struct({ values: texts, count: "size_t" });
const out = koffi.out(koffi.pointer(pointer));

export const structs = {
  event: koffi.struct({
    size: "uint32",
    bytes: "uint32",
    user: "str",
    session: "str",
    item: "str",
    type: "str",
    text: "str",
    time: "int64",
    weight: "double",
    timeText: "str",
    quantity: "double",
    rating: "double",
    hasRating: "uint32",
    request: "str",
  }),
  item: koffi.struct({
    size: "uint32",
    visibility: "uint32",
    item: "str",
    title: "str",
    text: "str",
    categories: list,
    published: "int64",
    expires: "int64",
    attributes: "str",
    vector: "float *",
    vectorSize: "size_t",
  }),
  query: koffi.struct({
    size: "uint32",
    flags: "uint32",
    k: "uint32",
    offset: "uint32",
    model: "str",
    user: "str",
    session: list,
    similarTo: "str",
    categories: list,
    among: list,
    exclude: list,
    boostCategories: list,
    boostFactors: "double *",
    maxPerCategory: "uint32",
    sessionId: "str",
    halfLife: "double",
    json: "str",
  }),
};

export const callbacks = {
  progress: koffi.pointer(koffi.proto("int32", [pointer, "str", "uint64", "uint64"])),
  sink: koffi.pointer(koffi.proto("int32", [pointer, pointer, "size_t"])),
};

const { progress, sink } = callbacks;
const parcels = [pointer, "size_t"];
const fallible = (name: string, ...types: Parameters<typeof koffi.sizeof>[0][]): Native =>
  library.func(name, pointer, types);

export const native = {
  errorCode: library.func("footpath_error_code", "int32", [pointer]),
  errorName: library.func("footpath_error_name", "str", [pointer]),
  errorMessage: library.func("footpath_error_message", "str", [pointer]),
  errorFree: library.func("footpath_error_free", "void", [pointer]),
  free: library.func("footpath_free", "void", [pointer]),
  version: library.func("footpath_version", "str", []),
  describe: fallible("footpath_describe", out),
  open: fallible("footpath_open", "str", "str", out),
  close: library.func("footpath_close", "void", [pointer]),
  configure: fallible("footpath_configure", pointer, "str", out),
  warnings: fallible("footpath_warnings", pointer, out),
  stats: fallible("footpath_stats", pointer, out),
  maintain: fallible("footpath_maintain", pointer, progress, pointer, out),
  backup: fallible("footpath_backup", pointer, "str", progress, pointer),
  restore: fallible("footpath_restore", "str", "str", "str", progress, pointer, out),
  check: fallible("footpath_check", "str", "str", progress, pointer, out),
  import: fallible("footpath_import", pointer, texts, "size_t", "str", progress, pointer, out),
  observe: fallible("footpath_observe", pointer, koffi.pointer(structs.event), "size_t"),
  observeJson: fallible("footpath_observe_json", pointer, "str", "str", out),
  export: fallible("footpath_export", pointer, "str", sink, pointer),
  imports: fallible("footpath_imports", pointer, out),
  undoImport: fallible("footpath_undo_import", pointer, "int64_t", progress, pointer, out),
  expire: fallible("footpath_expire", pointer, out),
  visitorId: fallible("footpath_visitor_id", pointer, "str", "str", out),
  itemId: fallible("footpath_item_id", pointer, "str", out),
  putItems: fallible("footpath_put_items", pointer, koffi.pointer(structs.item), "size_t"),
  putItemsJson: fallible("footpath_put_items_json", pointer, "str", out),
  deleteItems: fallible("footpath_delete_items", pointer, texts, "size_t"),
  clearVectors: fallible("footpath_clear_vectors", pointer, out),
  textsToEmbed: fallible("footpath_texts_to_embed", pointer, "str", out),
  putEmbeddings: fallible("footpath_put_embeddings", pointer, "str", out),
  putUser: fallible("footpath_put_user", pointer, "str", "str"),
  mergeUsers: fallible("footpath_merge_users", pointer, "str", "str"),
  forget: fallible("footpath_forget", pointer, texts, "size_t", out),
  profile: fallible("footpath_profile", pointer, "str", "str", out),
  mute: fallible("footpath_mute", pointer, "str", "str"),
  train: fallible("footpath_train", pointer, "str", progress, pointer, out),
  models: fallible("footpath_models", pointer, out),
  dropModel: fallible("footpath_drop_model", pointer, "str"),
  clusters: fallible("footpath_clusters", pointer, "str", out),
  segment: fallible("footpath_segment", pointer, "str", out),
  evaluate: fallible("footpath_evaluate", pointer, "str", progress, pointer, out),
  report: fallible("footpath_report", pointer, "str", sink, progress, pointer, out),
  pack: fallible("footpath_pack", pointer, "str", sink, progress, pointer),
  unpack: fallible("footpath_unpack", pointer, ...parcels, progress, pointer, out),
  countShards: fallible(
    "footpath_count_shards",
    pointer,
    ...parcels,
    "str",
    sink,
    progress,
    pointer,
    out,
  ),
  sumShard: fallible("footpath_sum_shard", pointer, ...parcels, "str", sink, progress, pointer),
  mergeShards: fallible(
    "footpath_merge_shards",
    pointer,
    ...parcels,
    "str",
    progress,
    pointer,
    out,
  ),
  plugins: fallible("footpath_plugins", "str", out),
  checkPlugin: fallible("footpath_check_plugin", "str", "str", progress, pointer, out),
  recommend: fallible("footpath_recommend", pointer, koffi.pointer(structs.query), out),
  answerCount: library.func("footpath_answer_count", "size_t", [pointer]),
  answerItem: library.func("footpath_answer_item", "str", [pointer, "size_t"]),
  answerScore: library.func("footpath_answer_score", "double", [pointer, "size_t"]),
  answerWhy: library.func("footpath_answer_why", "str", [pointer, "size_t"]),
  answerFields: library.func("footpath_answer_fields", "str", [pointer, "size_t"]),
  answerEmpty: library.func("footpath_answer_empty", "str", [pointer]),
  answerRequest: library.func("footpath_answer_request", "str", [pointer]),
  answerArm: library.func("footpath_answer_arm", "str", [pointer]),
  answerFree: library.func("footpath_answer_free", "void", [pointer]),
  recommendJson: fallible("footpath_recommend_json", pointer, "str", "str", out),
  recommendAll: fallible("footpath_recommend_all", pointer, "str", sink, progress, pointer),
  audience: fallible("footpath_audience", pointer, "str", "str", progress, pointer, out),
  startExperiment: fallible("footpath_start_experiment", pointer, "str", "str", out),
  stopExperiment: fallible("footpath_stop_experiment", pointer, "str", out),
  results: fallible("footpath_results", pointer, "str", out),
};

function check(error: Pointer): void {
  if (!error) return;
  const { errorMessage, errorName, errorCode, errorFree } = native;
  const failure = new FootpathError(errorMessage(error), errorName(error), errorCode(error));
  errorFree(error);
  throw failure;
}

function takeText(address: Pointer): string {
  try {
    return koffi.decode.string(address);
  } finally {
    native.free(address);
  }
}

/** Calls a function whose last parameter receives a pointer. */
export function callForPointer(fn: Native, ...values: unknown[]): Pointer {
  const result: [Pointer] = [null];
  check(fn(...values, result));
  return result[0];
}

export const callForText = (fn: Native, ...values: unknown[]): string =>
  takeText(callForPointer(fn, ...values));

export const callForJson = <Result>(fn: Native, ...values: unknown[]): Result =>
  JSON.parse(callForText(fn, ...values));

// koffi refuses a call when 256 are running, and other modules' calls count too.
const calls = new Queue(64);

/** Calls a function on a worker thread. */
export async function start(fn: Native, ...values: unknown[]): Promise<void> {
  check(await calls.run(() => promisify(fn.async)(...values)));
}

export async function startForPointer(fn: Native, ...values: unknown[]): Promise<Pointer> {
  const result: [Pointer] = [null];
  await start(fn, ...values, result);
  return result[0];
}

export const startForText = async (fn: Native, ...values: unknown[]): Promise<string> =>
  takeText(await startForPointer(fn, ...values));

export const startForJson = async <Result>(fn: Native, ...values: unknown[]): Promise<Result> =>
  JSON.parse(await startForText(fn, ...values));
