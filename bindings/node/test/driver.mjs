// Plays the scenario's steps through the Node binding. See bindings/scenario/README.md.
import { createInterface } from "node:readline";
import * as footpath from "footpath";

let engine;
let held;
let lastAnswer;

function hold({ parcels, report = null }) {
  held = parcels;
  return { sizes: parcels.map((parcel) => parcel.length), report };
}

const camelCase = (object = {}) =>
  Object.fromEntries(
    Object.entries(object).map(([key, value]) => [
      key.replace(/_(.)/g, (_, letter) => letter.toUpperCase()),
      value,
    ]),
  );

async function gather(send) {
  let text = "";
  await send((lines) => {
    text += lines;
  });
  return text;
}

const event = (given) => (given.request ? { ...given, request: lastAnswer.request } : given);
const arm = ({ name, query }) => ({ name, query: query && camelCase(query) });

async function recommend(step, query) {
  const hits = await engine.recommend(query);
  if (!step.shown) return step.why_empty ? hits.empty : hits;
  lastAnswer = hits;
  return { items: hits.map((hit) => hit.item), stored: "request" in hits, arm: hits.arm ?? null };
}

function play(step) {
  const options = camelCase(step.options);
  const query = camelCase(step.query);
  if (step.cancel) {
    const controller = new AbortController();
    options.signal = controller.signal;
    options.onProgress = () => controller.abort();
  }
  const calls = {
    version: footpath.version,
    describe: footpath.describe,
    plugins: () => footpath.plugins(options),
    check_plugin: () => footpath.checkPlugin(step.path, options),
    open: () => {
      engine = footpath.open(step.path, options);
    },
    close: () => engine.close(),
    configure: () => engine.configure(options),
    warnings: () => engine.warnings(),
    stats: () => engine.stats(),
    maintain: () => engine.maintain(options),
    backup: () => engine.backup(step.path, options),
    restore: () => footpath.restore(step.path, step.backup, options),
    check: () => footpath.check(step.path, options),
    import: () => engine.importFiles(step.paths, options),
    imports: () => engine.imports(),
    undo_import: () => engine.undoImport(step.import, options),
    observe: () => engine.observe(step.events.map(event)),
    observe_json: () => engine.observeJson(step.text, options),
    export: () => gather((sink) => engine.export(sink, options)),
    expire: () => engine.expire(),
    visitor_id: () => engine.visitorId(step.address, step.user_agent),
    item_id: () => engine.itemId(step.url),
    put_items: () => engine.putItems(step.items),
    delete_items: () => engine.deleteItems(step.items),
    clear_vectors: () => engine.clearVectors(),
    texts_to_embed: () => engine.textsToEmbed(options),
    put_items_json: () => engine.putItemsJson(step.text),
    put_embeddings: () => engine.putEmbeddings(step.model, step.items),
    put_user: () => engine.putUser(step.user, step.text),
    merge_users: () => engine.mergeUsers(step.visitor, step.user),
    forget: () => engine.forget(step.users),
    profile: () => engine.profile(step.user, options),
    mute: () => engine.mute(step.user, options),
    train: () => engine.train(options),
    models: () => engine.models(),
    drop_model: () => engine.dropModel(step.model),
    clusters: () => engine.clusters(options),
    segment: () => engine.segment(query),
    evaluate: () => engine.evaluate(options),
    report: async () => {
      const lines = [];
      const summary = await engine.report((line) => lines.push(line), options);
      return { summary, page: lines.join("") };
    },
    pack: async () => hold({ parcels: await engine.pack(options) }),
    unpack: () => engine.unpack(held, options),
    count_shards: () =>
      engine.countShards({ ...options, earlier: step.earlier && held }).then(hold),
    sum_shard: async () => hold({ parcels: [await engine.sumShard(held, options)] }),
    merge_shards: () => engine.mergeShards(held, options),
    recommend: () => recommend(step, query),
    start_experiment: () =>
      engine.startExperiment(step.name, {
        ...step.definition,
        arms: step.definition.arms.map(arm),
      }),
    stop_experiment: () => engine.stopExperiment(step.name),
    results: () => engine.results(options),
    audience: () => engine.audience(step.item, options),
    recommend_json: () => engine.recommendJson(step.text, step.defaults),
    recommend_all: () => gather((sink) => engine.recommendAll(sink, { ...query, ...options })),
  };
  return calls[step.call]();
}

for await (const line of createInterface({ input: process.stdin })) {
  try {
    console.log(JSON.stringify({ result: (await play(JSON.parse(line))) ?? null }));
  } catch (error) {
    const aborted = error.name === "AbortError";
    if (!aborted && !(error instanceof footpath.FootpathError)) throw error;
    console.log(
      JSON.stringify({ error: aborted ? "cancelled" : error.code, message: error.message }),
    );
  }
}
