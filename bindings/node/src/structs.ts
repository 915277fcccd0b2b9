// Events, items and queries as the structs of footpath.h.
import koffi from "koffi";
import { FootpathError } from "./errors.js";
import { structs } from "./library.js";
import type {
  Embedding,
  Event,
  Experiment,
  Id,
  Item,
  Options,
  PlacedQuery,
  Query,
  Vector,
} from "./types.js";
import { count, json, snakeCased, text, texts, wrongType } from "./values.js";

const UNCHANGED = 0;
const VISIBLE = 1;
const HIDDEN = 2;
const NO_TIME = -(2n ** 63n);
const KEEP_SEEN = 1;
const NO_FALLBACK = 2;
const EVENT_SIZE = koffi.sizeof(structs.event);
const ITEM_SIZE = koffi.sizeof(structs.item);
const QUERY_SIZE = koffi.sizeof(structs.query);
// The keys of a query that the struct has no field for.
const JSON_KEYS = new Set(
  "togetherWith rank rankScores where maxPer pin fields placement adapt".split(" "),
);

type AnyQuery = Omit<Query, "placement"> & { placement?: string };

function refuseUnknown(rest: object, what: string): void {
  const [key] = Object.keys(rest);
  if (key !== undefined) throw new FootpathError(`${what} has no key "${key}"`);
}

function list(values: readonly Id[] | undefined, name: string): object {
  if (values === undefined || values === null) return { values: null, count: 0 };
  return { values: texts(values, name), count: values.length };
}

function flag(value: boolean | undefined, name: string): boolean | undefined {
  if (typeof (value ?? false) !== "boolean") throw wrongType(name, "a boolean", value);
  return value ?? undefined;
}

function finite(value: number, name: string): number {
  if (!Number.isFinite(value)) throw wrongType(name, "a finite number", value);
  return value;
}

function milliseconds(time: Date | number, name: string): number {
  return Math.floor(finite(time instanceof Date ? time.getTime() : time, name));
}

function itemTime(time: Date | number | undefined, name: string): number | bigint {
  return time === undefined || time === null ? 0 : milliseconds(time, name) || NO_TIME;
}

export function eventStruct(event: Event): object {
  const { user, session, item, type, text: searched, time, ...numbers } = event;
  const { weight, bytes, rating, quantity, request, ...rest } = numbers;
  refuseUnknown(rest, "an event");
  return {
    size: EVENT_SIZE,
    bytes: count(bytes, "bytes"),
    user: text(user, "user"),
    session: text(session, "session"),
    item: text(item, "item"),
    type: text(type, "type"),
    text: text(searched, "text"),
    time: milliseconds(time ?? 0, "time"),
    weight: finite(weight ?? 0, "weight"),
    timeText: null,
    quantity: finite(quantity ?? 0, "quantity"),
    rating: finite(rating ?? 0, "rating"),
    hasRating: Number(rating !== undefined && rating !== null),
    request: text(request, "request"),
  };
}

/** A copy, as the call may run later. */
function floats(vector: Vector, item: Id): Float32Array {
  const isList = Array.isArray(vector) && vector.every((one) => typeof one === "number");
  if (isList || vector instanceof Float32Array || vector instanceof Float64Array) {
    return new Float32Array(vector);
  }
  throw wrongType(`the vector of the item "${item}"`, "an array of numbers", vector);
}

export function embeddingsJson(model: string, embeddings: readonly Embedding[]): string {
  if (!Array.isArray(embeddings)) throw wrongType("items", "an array", embeddings);
  const items = embeddings.map(({ item, revision, vector }) => ({
    item: text(item, "item"),
    revision,
    vector: Array.from(floats(vector, item)),
  }));
  return json({ model, items });
}

export function itemStruct(given: Item): object {
  const { item, title, text: body, categories, attributes, vector, ...serving } = given;
  const { hidden, published, expires, ...rest } = serving;
  refuseUnknown(rest, "an item");
  const numbers = vector === undefined || vector === null ? null : floats(vector, item);
  return {
    size: ITEM_SIZE,
    visibility: flag(hidden, "hidden") === undefined ? UNCHANGED : hidden ? HIDDEN : VISIBLE,
    item: text(item, "item"),
    title: text(title, "title"),
    text: text(body, "text"),
    categories: list(categories, "categories"),
    published: itemTime(published, "published"),
    expires: itemTime(expires, "expires"),
    attributes: attributes ? JSON.stringify(attributes) : null,
    // An empty array has no address, and null would keep the stored vector.
    vector: numbers?.length === 0 ? new Float32Array(1) : numbers,
    vectorSize: numbers?.length ?? 0,
  };
}

export function queryStruct(query: Query | PlacedQuery): object {
  const { model, user, session, similarTo, k, offset, seen, fallback, ...filters } = query;
  const { categories, among, exclude, boost, maxPerCategory, sessionId, halfLife, ...rest } =
    filters;
  for (const key of Object.keys(rest)) {
    if (!JSON_KEYS.has(key)) throw new FootpathError(`a query has no key "${key}"`);
  }
  const more: AnyQuery = Array.isArray(seen) ? { ...rest, seen } : rest;
  if (seen && !more.seen && seen !== "drop" && seen !== "keep") {
    throw new FootpathError(`seen must be "drop", "keep" or an array, not "${seen}"`);
  }
  if (rest.placement) {
    // The struct cannot tell their defaults from silence, which leaves them to an arm.
    Object.assign(more, { seen: seen || undefined, fallback, maxPerCategory });
  }
  if (k === 0) more.k = 0; // to the struct, 0 is unset
  if (halfLife === 0) throw new FootpathError("halfLife is out of range: 0");
  return {
    size: QUERY_SIZE,
    flags:
      (seen === "keep" ? KEEP_SEEN : 0) | (flag(fallback, "fallback") === false ? NO_FALLBACK : 0),
    k: count(k, "k"),
    offset: count(offset, "offset"),
    model: text(model, "model"),
    user: text(user, "user"),
    session: list(session, "session"),
    similarTo: text(similarTo, "similarTo"),
    categories: list(categories, "categories"),
    among: list(among, "among"),
    exclude: list(exclude, "exclude"),
    boostCategories: list(boost && Object.keys(boost), "boost"),
    boostFactors: boost ? Object.values(boost).map((factor) => finite(factor, "a boost")) : null,
    maxPerCategory: count(maxPerCategory, "maxPerCategory"),
    sessionId: text(sessionId, "sessionId"),
    halfLife: finite(halfLife ?? 0, "halfLife"),
    json: Object.keys(more).length > 0 ? queryJson(more) : null,
  };
}

/** A query as JSON, where ids must be text. */
export const queryJson = (query: AnyQuery): string => json(withTextIds(query));

export function experimentJson({ arms, ...rest }: Experiment): string {
  if (!Array.isArray(arms)) throw wrongType("arms", "an array", arms);
  const listed = arms.map((arm) => ({
    ...arm,
    query: arm.query && snakeCased(withTextIds(arm.query)),
  }));
  return json({ ...rest, arms: listed });
}

/** Whether a query in JSON text has a placement. The library reports on text that is no query. */
export function hasPlacement(query: string | null): boolean {
  if (!query || !/placement|\\u/.test(query)) return false;
  try {
    return Boolean(JSON.parse(query).placement);
  } catch {
    return false;
  }
}

function withTextIds(query: AnyQuery): Options {
  const result: Options = { ...query };
  for (const key of ["user", "sessionId", "similarTo"] as const) {
    result[key] = text(query[key], key) ?? undefined;
  }
  for (const key of ["session", "among", "exclude", "togetherWith", "rank"] as const) {
    result[key] = query[key] && texts(query[key], key);
  }
  // JSON drops such a condition, and the query would then admit what it was to keep out.
  JSON.stringify(query.where ?? null, (key, value) => {
    if (value === undefined) throw new FootpathError(`where: "${key}" is undefined`);
    return value;
  });
  return result;
}
