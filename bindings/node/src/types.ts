/** Opaque text. A whole number stands for its digits. */
export type Id = string | number | bigint;

/** Passed on to the library, with camelCase keys in snake_case. `describe()` lists them all. */
export type Options = { [option: string]: unknown };

/** JSON from the library, with the keys that footpath.h documents. */
// biome-ignore lint/suspicious/noExplicitAny: reports differ by plugin, and grow
export type Report = { [key: string]: any };

export interface LongCallOptions extends Options {
  /** Cancels the call, which then changes nothing and rejects with the signal's reason. */
  signal?: AbortSignal;
  /** `total` is 0 if unknown. An exception cancels the call, which rejects with it. */
  onProgress?: (stage: string, done: number, total: number) => void;
}

/** Receives output in whole lines. An exception cancels the call, which rejects with it. */
export type Sink = (lines: string) => unknown;

export interface OpenOptions extends Options {
  create?: boolean;
  readOnly?: boolean;
  durability?: "normal" | "strict";
  pluginPaths?: readonly string[];
  threads?: number;
}

export interface ImportOptions extends LongCallOptions {
  kind?: "events" | "items" | "users" | "pages";
  /** More files to read in the same import. */
  items?: readonly string[];
  users?: readonly string[];
  pages?: readonly string[];
  /** Says what would be read, and stores nothing. */
  dryRun?: boolean;
  /** Stored settings to change with this import. */
  settings?: Options;
}

export interface TrainOptions extends LongCallOptions {
  /** A plugin, or a stored model to fit again. */
  model?: string;
  settings?: Options;
  /** The name to store the model under. */
  as?: string;
  /** Read only what changed since the last fit. */
  update?: boolean;
  /** The event types to learn from, which the model keeps to from then on. */
  types?: readonly string[];
}

/** Or the event types that make an item count as seen. */
export type Seen = "drop" | "keep" | readonly string[];

export interface AudienceOptions extends LongCallOptions {
  k?: number;
  model?: string;
  /** Who has had the item already. */
  seen?: Seen;
}

export interface UserScore {
  user: string;
  score: number;
}

export interface ReportOptions extends LongCallOptions {
  title?: string;
  /** The site's address, which makes paths into links. */
  site?: string;
  /** Whose profiles to show. No one else is named. */
  users?: readonly Id[];
  compare?: "stored" | "all" | "none";
  /** A folder to write the proposed index pages to. */
  indexPages?: string;
}

export interface CountOptions extends LongCallOptions {
  model: string;
  settings?: Options;
  shards?: number;
  /** All shards of an earlier count of this database, so that only what changed is read. */
  earlier?: readonly Uint8Array[];
}

export interface MuteOptions extends Options {
  terms?: readonly string[];
  classes?: readonly string[];
  /** False takes them back. */
  muted?: boolean;
}

/** It needs a user or a session, and an item or a text. */
export interface Event {
  user?: Id;
  session?: Id;
  item?: Id;
  type?: string;
  /** What the user searched for. */
  text?: string;
  /** A date, or milliseconds since 1970. */
  time?: Date | number;
  /** Instead of the type's weight. Below 0 is a dislike. */
  weight?: number;
  /** On any scale. A low one counts against the item. */
  rating?: number;
  /** Without a type, it makes the event a purchase, or below 0 a return. */
  quantity?: number;
  /** The page's size. */
  bytes?: number;
  /** That of the answer which led to it. It makes the event a click or a conversion. */
  request?: string;
}

export type Attribute = number | boolean | string | readonly string[];

/** A field that is left out keeps what is stored. */
export interface Item {
  item: Id;
  title?: string;
  text?: string;
  categories?: readonly string[];
  hidden?: boolean;
  /** It is not served before this: a date, or milliseconds since 1970. 0 clears it. */
  published?: Date | number;
  /** It is not served from this time on. 0 clears it. */
  expires?: Date | number;
  /** Changes those that it names. Null removes one. */
  attributes?: { [name: string]: Attribute | null | undefined };
  /** From any model, and as long as the other items'. An empty one removes it. */
  vector?: Vector;
}

export type Vector = readonly number[] | Float32Array | Float64Array;

export interface TextsToEmbed {
  items: { item: string; text: string; revision: number }[];
  /** In all; null after the first batch. */
  remaining: number | null;
  /** The option `after` for the next batch. */
  next: number;
  /** That made the stored vectors. */
  model: string | null;
}

/** The vector of an item's text as it was at a revision. */
export interface Embedding {
  item: Id;
  revision: number;
  vector: Vector;
}

export interface Query {
  model?: string;
  /** Brings in the history, whose latest session is the live one. */
  user?: Id;
  /** Oldest first. It stands in for the live session. */
  session?: readonly Id[];
  /** The events stored under it are the live session, which `session` then continues. */
  sessionId?: Id;
  /** Asks for items like this one, instead of a session's next. */
  similarTo?: Id;
  /** Asks what goes into one order with these. */
  togetherWith?: readonly Id[];
  /** Gives each of these once, in this person's order. */
  rank?: readonly Id[];
  /** Your own score for each item of `rank`, to blend with. */
  rankScores?: readonly number[] | { [item: string]: number };
  k?: number;
  offset?: number;
  seen?: Seen;
  /** Whether popular items fill a short list. */
  fallback?: boolean;
  /** Admits items that have any of these. */
  categories?: readonly string[];
  /** Admits these items alone. */
  among?: readonly Id[];
  exclude?: readonly Id[];
  /** A condition on attributes, such as `{ price: { $lt: 20 } }`. */
  where?: { [name: string]: unknown };
  /** A factor for each category. */
  boost?: { [category: string]: number };
  maxPerCategory?: number;
  /** A cap on each value of an attribute. */
  maxPer?: { [attribute: string]: number };
  /** Each item's position, counted from 1. */
  pin?: { [item: string]: number };
  /** The attributes, or "title", to give with each hit. */
  fields?: readonly string[];
  /** In seconds, for the model "trending". */
  halfLife?: number;
  /** With one, it is a `PlacedQuery`. */
  placement?: undefined;
  /** Whether a placement learns from what was ignored, and tries new items. */
  adapt?: boolean;
}

export interface PlacedQuery extends Omit<Query, "placement"> {
  /** Where the answer is shown. The answer is stored as an impression. */
  placement: string;
}

export interface Arm {
  name: string;
  /** Its keys stand in for those that a query leaves out. */
  query?: Omit<Query, "user" | "session" | "sessionId" | "offset">;
}

export interface Experiment {
  placement: string;
  /** The first is the control. */
  arms: readonly Arm[];
  goal?: "clicks" | "conversions";
}

export interface Hit {
  item: string;
  score: number;
  /** `text` is fit to show, and `reason` is its code. Other keys say what counted most. */
  why: { model: string; text: string; reason: string } & Report;
  /** What the query's `fields` named. */
  fields?: { [name: string]: Attribute | null };
}

export interface Hits extends Array<Hit> {
  /** If a filter left no item: its key, the attribute at fault, and a sentence on it. */
  empty?: { filter: string; attribute?: string; text: string };
}

export interface PlacedHits extends Hits {
  /** The impression's id. Give it to the events that follow from this list. */
  request: string;
  /** The person's arm, if an experiment runs at the placement. */
  arm?: string;
}

export interface Stats {
  events: number;
  users: number;
  items: number;
  sessions: number;
  /** Absent if no item has a vector. `model` is null for vectors that came with the items. */
  vectors?: { items: number; size: number; model: string | null };
}
