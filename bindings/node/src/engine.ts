// One method for each function of footpath.h, which has the details.
import { takeHits } from "./answers.js";
import { FootpathError } from "./errors.js";
import {
  callForJson,
  callForPointer,
  callForText,
  type Native,
  native,
  type Pointer,
  start,
  startForJson,
  startForPointer,
  startForText,
} from "./library.js";
import { type Listeners, linesTo, longCall } from "./long-call.js";
import { PROGRESS, RESULT, SINK } from "./relay.js";
import {
  embeddingsJson,
  eventStruct,
  experimentJson,
  hasPlacement,
  itemStruct,
  queryJson,
  queryStruct,
} from "./structs.js";
import type {
  AudienceOptions,
  CountOptions,
  Embedding,
  Event,
  Experiment,
  Hits,
  Id,
  ImportOptions,
  Item,
  LongCallOptions,
  MuteOptions,
  OpenOptions,
  Options,
  PlacedHits,
  PlacedQuery,
  Query,
  Report,
  ReportOptions,
  Sink,
  Stats,
  TextsToEmbed,
  TrainOptions,
  UserScore,
} from "./types.js";
import { endToEnd, json, text, texts } from "./values.js";

/** Opens the database at `path`, or creates it. */
export const open = (path: string, options: OpenOptions = {}): Engine => new Engine(path, options);

const many = <Value>(values: Value | readonly Value[]): readonly Value[] =>
  Array.isArray(values) ? values : [values as Value];

/**
 * An open database. Queries return at once. What writes, or may take long, returns a promise and
 * runs on a worker thread; short writes take effect in the order of their calls.
 */
export class Engine {
  readonly #pointer: Pointer;
  readonly #running = new Set<Promise<unknown>>();
  #lastWrite: Promise<unknown> = Promise.resolve();
  #closing: Promise<void> | undefined;

  constructor(path: string, options: OpenOptions = {}) {
    this.#pointer = callForPointer(native.open, text(path, "path"), json(options));
  }

  /** Calls that have begun finish first. Later ones fail with the code "closed". */
  close(): Promise<void> {
    this.#closing ??= Promise.allSettled(this.#running).then(() =>
      start(native.close, this.#pointer),
    );
    return this.#closing;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** Stores settings, and gives all that are in force. Null restores a default. */
  async configure(changes: Options = {}): Promise<Report> {
    return this.#write(startForJson<Report>, native.configure, json(changes));
  }

  /** Takes the warnings that no report has carried. */
  warnings(): string[] {
    return callForJson(native.warnings, this.#engine);
  }

  async stats(): Promise<Stats> {
    return this.#run((engine) => startForJson(native.stats, engine));
  }

  /** Does what is due, such as a fit. Any number of processes may call it, and often. */
  async maintain(options: Pick<LongCallOptions, "signal" | "onProgress"> = {}): Promise<Report> {
    return this.#long("maintain", [PROGRESS, null, RESULT], options);
  }

  /** Copies the database, which may be in use, to a new file. */
  async backup(path: string, options: Pick<LongCallOptions, "signal" | "onProgress"> = {}) {
    await this.#long("backup", [text(path, "path"), PROGRESS, null], options);
  }

  /** Reads logs or event files, or what the option `kind` says. */
  async importFiles(paths: string | readonly string[], options: ImportOptions = {}) {
    const names = texts(many(paths), "a path");
    const values = [names, names.length, json(options), PROGRESS, null, RESULT];
    return this.#long<Report>("import", values, options);
  }

  /** Lists the imports that can be undone, oldest first. */
  async imports(): Promise<Report> {
    return this.#run((engine) => startForJson(native.imports, engine));
  }

  /** Takes back an import, and what models learned from it. */
  async undoImport(id: number, options: Pick<LongCallOptions, "signal" | "onProgress"> = {}) {
    if (!Number.isSafeInteger(id)) throw new TypeError("an import's id must be an integer");
    return this.#long<Report>("undoImport", [id, PROGRESS, null, RESULT], options);
  }

  /** Stores all the events or none. Once it resolves, the next query reflects them. */
  async observe(events: Event | readonly Event[]): Promise<void> {
    const structs = many(events).map(eventStruct);
    return this.#write(start, native.observe, structs, structs.length);
  }

  /** The same for a JSON list or JSON lines, with the keys that `export` writes. */
  async observeJson(events: string, options: { firstLine?: number } = {}): Promise<Report> {
    const values = [text(events, "events"), json(options)];
    return this.#write(startForJson<Report>, native.observeJson, ...values);
  }

  /** Sends events as JSON lines; with the option `user`, all that is held on that user. */
  async export(sink: Sink, options: { user?: Id; signal?: AbortSignal } = {}): Promise<void> {
    // An undefined user, as from someone who is not logged in, must not mean everyone.
    const user = "user" in options ? (text(options.user, "user") ?? "") : undefined;
    const listeners = { ...options, onOutput: linesTo(sink) };
    return this.#long("export", [json({ ...options, user }), SINK, null], listeners);
  }

  /** Drops the events that the setting "retention_days" no longer covers. */
  async expire(): Promise<Report> {
    return this.#write(startForJson<Report>, native.expire);
  }

  /** The user id that the importer gives to this address and user agent. */
  visitorId(address: string, userAgent?: string): string {
    const visitor = [text(address, "address"), text(userAgent, "userAgent")];
    return callForText(native.visitorId, this.#engine, ...visitor);
  }

  /** The item id that the importer gives to this URL. */
  itemId(url: string): string {
    return callForText(native.itemId, this.#engine, text(url, "url"));
  }

  /** Adds, changes, hides or shows items: all or none. */
  async putItems(items: Item | readonly Item[]): Promise<void> {
    const structs = many(items).map(itemStruct);
    return this.#write(start, native.putItems, structs, structs.length);
  }

  /** The same for a JSON list, as a web service would pass it on. */
  async putItemsJson(items: string): Promise<Report> {
    return this.#write(startForJson<Report>, native.putItemsJson, text(items, "items"));
  }

  /** Drops all that describes the items, vectors too, and stops serving them. */
  async deleteItems(items: readonly Id[]): Promise<void> {
    return this.#write(start, native.deleteItems, texts(items, "items"), items.length);
  }

  /** Removes every item's vector, so that another model's can follow. */
  async clearVectors(): Promise<Report> {
    return this.#write(startForJson<Report>, native.clearVectors);
  }

  /** The next items whose text has yet to be embedded. */
  async textsToEmbed(
    options: { model?: string; limit?: number; after?: number } = {},
  ): Promise<TextsToEmbed> {
    return this.#write(startForJson<TextsToEmbed>, native.textsToEmbed, json(options));
  }

  /** Stores a model's vectors of those texts, but for any that have changed since. */
  async putEmbeddings(model: string, items: readonly Embedding[]): Promise<Report> {
    return this.#write(startForJson<Report>, native.putEmbeddings, embeddingsJson(model, items));
  }

  /** Stores what a user says of themselves, such as occupation and interests. */
  async putUser(user: Id, about: string): Promise<void> {
    return this.#write(start, native.putUser, text(user, "user"), text(about, "text"));
  }

  /** Moves all that is held on `visitor` to `user`. */
  async mergeUsers(visitor: Id, user: Id): Promise<void> {
    return this.#write(start, native.mergeUsers, text(visitor, "visitor"), text(user, "user"));
  }

  /** Erases users, so that their ids are nowhere in the file. */
  async forget(users: readonly Id[]): Promise<Report> {
    return this.#write(startForJson<Report>, native.forget, texts(users, "users"), users.length);
  }

  /** What is known of a user: recent events, and interest in classes and their terms. */
  profile(user: Id, options: { model?: string } = {}): Report {
    return callForJson(native.profile, this.#engine, text(user, "user"), json(options));
  }

  /** Changes what a user's profile leaves out. */
  async mute(user: Id, options: MuteOptions): Promise<void> {
    return this.#write(start, native.mute, text(user, "user"), json(options));
  }

  /** Fits a model and swaps it in. Queries and events go on meanwhile. */
  async train(options: TrainOptions = {}): Promise<Report> {
    return this.#long("train", [json(options), PROGRESS, null, RESULT], options);
  }

  /** The stored models, the last fitted last. */
  models(): Report[] {
    return callForJson<Report>(native.models, this.#engine).models;
  }

  async dropModel(model: string): Promise<void> {
    return this.#write(start, native.dropModel, text(model, "model"));
  }

  /** A model's groups of pages or users, and their quality. */
  async clusters(options: { model?: string } = {}): Promise<Report> {
    return this.#run((engine) => startForJson(native.clusters, engine, json(options)));
  }

  /** The index in `clusters` of the group that a person belongs to. */
  segment(query: Pick<Query, "model" | "user" | "session" | "sessionId">): number | null {
    return callForJson<Report>(native.segment, this.#engine, queryJson(query)).segment;
  }

  /** Compares models on held-out sessions, and leaves the stored ones alone. */
  async evaluate(options: LongCallOptions = {}): Promise<Report> {
    return this.#long("evaluate", [json(options), PROGRESS, null, RESULT], options);
  }

  /** Sends one HTML page on the traffic, the paths and the models, and gives a summary. */
  async report(sink: Sink, options: ReportOptions = {}): Promise<Report> {
    const users = options.users && texts(options.users, "users");
    const values = [json({ ...options, users }), SINK, PROGRESS, null, RESULT];
    return this.#long("report", values, { ...options, onOutput: linesTo(sink) });
  }

  /** With a placement, the answer is stored as an impression. That is a write, so it is awaited. */
  recommend(query: PlacedQuery): Promise<PlacedHits>;
  /** What a person should see next, best first. An unknown user or item is no error. */
  recommend(query?: Query): Hits;
  recommend(query: Query | PlacedQuery = {}): Hits | Promise<Hits> {
    if (query.placement !== undefined && query.placement !== null) return this.#show({ ...query });
    return takeHits(callForPointer(native.recommend, this.#engine, queryStruct(query)), query);
  }

  /** Answers a query in JSON text with JSON text, as a web service would pass them on. */
  recommendJson(query: string, defaults?: string): string {
    const both = [text(query, "query"), text(defaults, "defaults")];
    if (both.some(hasPlacement)) {
      throw new FootpathError("a query with a placement writes, so it needs recommendJsonAsync");
    }
    return callForText(native.recommendJson, this.#engine, ...both);
  }

  /** The same for a query that may have a placement. */
  async recommendJsonAsync(query: string, defaults?: string): Promise<string> {
    const both = [text(query, "query"), text(defaults, "defaults")];
    return this.#write(startForText, native.recommendJson, ...both);
  }

  /** Sends one JSON object that maps every item to the hits for a session of that item alone. */
  async recommendAll(sink: Sink, query: Query & LongCallOptions = {}): Promise<void> {
    const listeners = { ...query, onOutput: linesTo(sink) };
    return this.#long("recommendAll", [queryJson(query), SINK, PROGRESS, null], listeners);
  }

  /** Those most likely to want an item, best first. */
  async audience(item: Id, options: AudienceOptions = {}): Promise<UserScore[]> {
    const values = [text(item, "item"), json(options), PROGRESS, null, RESULT];
    return (await this.#long<Report>("audience", values, options)).users;
  }

  /** Splits a placement's users among arms. Starting the same experiment again does nothing. */
  async startExperiment(name: string, experiment: Experiment): Promise<Report> {
    const values = [text(name, "name"), experimentJson(experiment)];
    return this.#write(startForJson<Report>, native.startExperiment, ...values);
  }

  /** Ends an experiment. Its results stay. */
  async stopExperiment(name: string): Promise<Report> {
    return this.#write(startForJson<Report>, native.stopExperiment, text(name, "name"));
  }

  /** Impressions, clicks and conversions by placement, or by arm of an experiment. */
  async results(options: { experiment?: string } = {}): Promise<Report> {
    return this.#run((engine) => startForJson(native.results, engine, json(options)));
  }

  /** Parcels of what the option `kind` names: "events" (in `parts`), "items" or "ledger". */
  async pack(options: LongCallOptions = {}): Promise<Uint8Array[]> {
    return (await this.#parcels("pack", [json(options), SINK, PROGRESS, null], options)).parcels;
  }

  /** Adds what `pack` gave: all of it or none. */
  async unpack(
    parcels: readonly Uint8Array[],
    options: Pick<LongCallOptions, "signal" | "onProgress"> = {},
  ): Promise<Report> {
    return this.#long("unpack", [...endToEnd(parcels), PROGRESS, null, RESULT], options);
  }

  /** Counts this database's sessions, a parcel for each shard. */
  async countShards({ earlier = [], ...options }: CountOptions) {
    const values = [...endToEnd(earlier), json(options), SINK, PROGRESS, null, RESULT];
    return this.#parcels("countShards", values, options);
  }

  /** Adds up one shard's counts. With the option `prune`, the sum is ready to merge. */
  async sumShard(
    counts: readonly Uint8Array[],
    options: LongCallOptions = {},
  ): Promise<Uint8Array> {
    const values = [...endToEnd(counts), json(options), SINK, PROGRESS, null];
    return (await this.#parcels("sumShard", values, options)).parcels[0];
  }

  /** Joins all the pruned shards, in order, and stores the model. Option: `as`. */
  async mergeShards(shards: readonly Uint8Array[], options: LongCallOptions = {}): Promise<Report> {
    const values = [...endToEnd(shards), json(options), PROGRESS, null, RESULT];
    return this.#long("mergeShards", values, options);
  }

  get #engine(): Pointer {
    if (this.#closing) throw new FootpathError("the engine is closed", "closed");
    return this.#pointer;
  }

  async #run<Result>(body: (engine: Pointer) => Promise<Result>): Promise<Result> {
    const call = body(this.#engine);
    this.#running.add(call);
    try {
      return await call;
    } finally {
      this.#running.delete(call);
    }
  }

  async #show(query: PlacedQuery): Promise<Hits> {
    return takeHits(
      await this.#write(startForPointer, native.recommend, queryStruct(query)),
      query,
    );
  }

  /** A long call sees the writes that were asked for before it. */
  #long<Result>(
    name: keyof typeof native,
    values: unknown[],
    listeners: Listeners,
  ): Promise<Result> {
    return this.#run((engine) =>
      this.#lastWrite.then(() => longCall<Result>(name, [engine, ...values], listeners)),
    );
  }

  async #parcels(name: keyof typeof native, values: unknown[], listeners: Listeners) {
    const parcels: Uint8Array[] = [];
    const onOutput = (parcel: Uint8Array): number => parcels.push(parcel);
    return { parcels, report: await this.#long<Report>(name, values, { ...listeners, onOutput }) };
  }

  /** SQLite has one writer at a time, so a queue costs nothing, and it spares the worker threads. */
  #write<Result>(
    begin: (fn: Native, ...values: unknown[]) => Promise<Result>,
    fn: Native,
    ...values: unknown[]
  ): Promise<Result> {
    return this.#run((engine) => {
      const call = this.#lastWrite.then(() => begin(fn, engine, ...values));
      this.#lastWrite = Promise.allSettled([call]);
      return call;
    });
  }
}
