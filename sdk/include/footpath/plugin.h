/* The Footpath plugin ABI. This one C99 header is the whole contract: a plugin links nothing.
 *
 * A plugin is a shared object that exports footpath_plugin_entry(). The entry lists what the
 * plugin offers, as tables of functions under ids with a revision.
 *
 * Conventions
 * - Text is UTF-8 and ends with a zero byte.
 * - A struct that can grow starts with its own size, and grows past its end, never into padding.
 *   Read a field that a later version added only if `size` covers it. Whoever makes or copies one
 *   sets its own sizeof.
 * - The table under an id never grows: more functions come under a new id.
 * - Arguments are borrowed for the length of the call, unless a comment says otherwise.
 * - A function that can fail returns FP_OK, or writes why into `error` and returns FP_FAILED. No
 *   exception or panic may leave it. `error` is never NULL.
 * - Items and users are dense numbers from 0. Items are numbered in the order of their ids' bytes.
 * - The same view and settings must give the same bytes, for any number of threads.
 * - [shared] marks a function that may run on many threads at once, also on one model.
 *   [alone] marks one that never overlaps another call on its model.
 */
#ifndef FOOTPATH_PLUGIN_H
#define FOOTPATH_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Rises only if a host could no longer call a plugin safely. Growth needs no new version. */
#define FP_ABI_VERSION 1

/* No item, user or group. */
#define FP_NONE UINT32_MAX

/* Times are milliseconds since 1970, UTC. An event without a time has a stamp below
 * FP_FIRST_TIME instead, which gives its order and nothing else. */
#define FP_FIRST_TIME (-(INT64_C(1) << 50))

typedef int32_t fp_status;
#define FP_OK 0
#define FP_FAILED 1
#define FP_CANCELLED 2   /* the job's progress function asked to stop */
#define FP_REFIT 3       /* an update cannot be exact; `error` says why, and a full fit follows */
#define FP_BAD_SETTING 4 /* as FP_FAILED, but `fit` blames a value that the user set */

typedef struct fp_error {
  char message[512];
} fp_error;

typedef struct fp_bytes {
  const uint8_t* data; /* aligned to 8 bytes; may be NULL if there are none */
  uint64_t size;
} fp_bytes;

/* Receives output in pieces. A writer remembers its own failure, so there is nothing to check. */
typedef struct fp_writer {
  void* context;
  void (*write)(void* context, const void* data, uint64_t size);
} fp_writer;

/* ---- Data ---------------------------------------------------------------------------------- */

/* An event's type reaches plugins as a code that is the same in every database. Give the type's
 * name in lower case and without spaces, "_" and "-", such as "addtocart". A view is 0. */
static inline uint32_t fp_type_code(const char* name) {
  uint32_t code = 2166136261U; /* FNV-1a */
  for (; *name != 0; ++name) code = (code ^ (uint8_t)*name) * 16777619U;
  return code ^ 0xDBA4F4F8U;
}
#define FP_TYPE_VIEW 0U
#define FP_TYPE_PURCHASE 0x4E717B9AU /* also that of other names for it, such as "transaction" */

/* Sessions as flat arrays, oldest first. Session s holds events starts[s] to starts[s + 1] - 1;
 * starts[0] is 0. */
typedef struct fp_sessions {
  uint32_t size;
  uint32_t count;
  const uint64_t* starts;        /* count + 1 */
  const uint32_t* users;         /* per session; FP_NONE if anonymous */
  const uint32_t* items;         /* per event */
  const int64_t* times;          /* per event */
  const float* weights;          /* per event, above 0; a plain view weighs 1 */
  const uint32_t* bytes;         /* per event: the page's size, or 0 if unknown */
  const uint64_t* search_starts; /* count + 1, into `searches`; NULL if there are none */
  const char* const* searches;   /* what was typed in each session */
  /* Added in 1.1. */
  const uint32_t* types; /* per event: see fp_type_code; NULL if all are views */
} fp_sessions;

#define FP_ATTRIBUTE_NUMBER 0
#define FP_ATTRIBUTE_BOOLEAN 1 /* `number` is 0 or 1 */
#define FP_ATTRIBUTE_TEXT 2

/* A list of text gives one of these for each element. It cannot grow. */
typedef struct fp_attribute {
  const char* name;
  const char* text; /* "" unless it is text */
  double number;
  uint32_t kind;
} fp_attribute;

/* In put_item: the model has had this title and text before, as when only a price changed. */
#define FP_ITEM_KNOWN_TEXT 1U
#define FP_ITEM_KNOWN_VECTOR 2U /* the same for its vector, or for its lack of one */

typedef struct fp_item {
  uint32_t size;
  uint32_t category_count;
  const char* const* categories;
  const char* title; /* "" if none */
  const char* text;  /* "" if none; the words of its path, for a URL with no title or text */
  /* Added in 1.1. */
  int64_t published; /* a time, or 0 if none was given */
  uint32_t declared; /* 1 if the application has named it as an item, 0 if only events have */
  uint32_t attribute_count;
  const fp_attribute* attributes; /* in order of name */
  uint32_t flags;                 /* FP_ITEM_*; pass over those that you do not know */
  void* context;
  /* NULL if the item has no vector. Else it reads `vector_size` numbers from the file, anew in each
   * call: finite, not all 0, of any norm, and exact to about 3 digits. Call it with the item that
   * you were given, while that lives. [shared] */
  fp_status (*vector)(const struct fp_item* item, float* numbers, fp_error* error);
  /* 0 if it has none, and otherwise the same throughout a view. put_item gives another size if the
   * application has replaced all its vectors since the fit. */
  uint32_t vector_size;
} fp_item;

/* What a plugin fits on. No session is empty, but an item may be in no session. So that no one
 * can take over a list, the sessions hold only a few of one user's views of an item, and are cut
 * in two where one is left out. */
typedef struct fp_view {
  uint32_t size;
  uint32_t item_count;
  uint32_t user_count; /* users are numbered in the order of their first session */
  const fp_sessions* sessions;
  void* context;
  /* These read text on first use. Results live as long as the view; NULL means that the text
   * could not be read. [shared] */
  const fp_item* (*item)(const struct fp_view* view, uint32_t item);
  const char* (*registration)(const struct fp_view* view, uint32_t user);
  /* Added in 1.1, and NULL if all views count fully. `whole` has the sessions as they happened,
   * with the same numbers of items and users: pose held-out queries from it, but count nothing
   * there. Session s of `sessions` begins at event origins[s] of `whole`. */
  const fp_sessions* whole;
  const uint64_t* origins;
  /* Added in 1.1. The pause that ends a session, in milliseconds, or 0 for half an hour. */
  int64_t session_gap;
} fp_view;

/* What happened since a model was fitted. A session that grew, or was joined to another, is both
 * removed (as it was) and added (as it is). Users are numbered for this change alone. */
typedef struct fp_change {
  uint32_t size;
  uint32_t old_item_count;
  const uint32_t* renumber;   /* old item number to new; ascending, as items are only added */
  const fp_view* added;       /* every item, under its new number, and the sessions added */
  const fp_sessions* removed; /* under the new item numbers */
  void* context;
  /* Reads all the data, at the cost of a full fit. Lives as long as the change; NULL on failure. */
  const fp_view* (*everything)(const struct fp_change* change);
} fp_change;

#define FP_JOB_NO_STATE 1U /* what is written to `state` is thrown away, so it need not be made */
/* A sharder's `count` and `sum` may drop the counts that `prune` would drop if these sessions were
 * all. The merged model then only comes near to that of `fit`. */
#define FP_JOB_MAY_DROP_COUNTS 2U

/* A long call's link to its caller. */
typedef struct fp_job {
  uint32_t size;
  fp_writer model; /* the bytes that `load` gets */
  fp_writer state; /* bytes that only `update` gets, such as unpruned counts */
  void* context;
  /* Call it several times a second, with a total of 0 if that is unknown. If it returns nonzero,
   * return FP_CANCELLED. [shared] */
  int32_t (*progress)(void* context, const char* stage, uint64_t done, uint64_t total);
  void (*warn)(void* context, const char* message); /* shown to whoever trains [shared] */
  void (*report)(void* context, const char* json);  /* one JSON object: what was fitted */
  /* Added in 1.1. A writer for a further part of the model, under a name of your choice. It lives
   * as long as the job, and takes one thread at a time. The host stores equal parts once, so a part
   * that a fit leaves as it was is not stored again. If `part` is NULL, write everything to
   * `model`. [shared] */
  fp_writer (*part)(void* context, const char* name);
  uint32_t flags; /* FP_JOB_*; pass over those that you do not know */
} fp_job;

/* ---- The host's services ------------------------------------------------------------------- */

struct fp_plugin;

typedef void (*fp_task)(void* context, uint64_t index, uint32_t worker);
typedef void (*fp_term_sink)(void* context, const char* term, const char* as_written);

/* A host is bound to one plugin and its settings. The one given to `load` lives until `unload`.
 * Every function is [shared]. */
typedef struct fp_host {
  uint32_t size;
  uint32_t thread_count;
  void* context;
  const struct fp_plugin* plugin;

  /* A declared setting, already validated. A boolean is 0 or 1. A list or map comes as JSON text.
   * Text lives as long as the host. An undeclared name gives 0 or "", and the plugin then fails
   * `footpath plugins check`. */
  double (*setting_number)(const struct fp_host* host, const char* name);
  const char* (*setting_text)(const struct fp_host* host, const char* name);

  /* Tells the application something that is no error. */
  void (*log)(const struct fp_host* host, const char* message);

  /* Runs task(context, i, worker) for each i below count, with worker below thread_count, and
   * waits. Use it instead of threads of your own, which would not survive a fork. */
  void (*parallel_for)(const struct fp_host* host, uint64_t count, fp_task task, void* context);

  /* Breaks text into normalized, stemmed terms, in order. `language` is an ISO 639-1 code that
   * picks the stemmer, "none", or "" for the default. */
  fp_status (*terms)(const struct fp_host* host, const char* text, const char* language,
                     fp_term_sink sink, void* context, fp_error* error);

  /* The installed plugins in order of name; NULL past the last. They outlive this host. */
  const struct fp_plugin* (*installed)(const struct fp_host* host, uint32_t index);

  /* A host for another plugin, under `settings` (a JSON object, or NULL for its defaults). Call
   * that plugin's tables with it, by the rules that bind the host, and check what they return.
   * NULL if the plugin is missing or a setting is wrong. Close it before `host` ends. */
  const struct fp_host* (*open_member)(const struct fp_host* host, const char* name,
                                       const char* settings, fp_error* error);
  void (*close_member)(const struct fp_host* member);

  /* A view with only the first keep[s] events of each session s, for holding data out. Items and
   * users keep their numbers; a session cut short loses its searches, and an emptied one goes.
   * NULL if memory runs out. Free it before `view` ends. */
  const fp_view* (*cut_view)(const struct fp_host* host, const fp_view* view, const uint32_t* keep);
  void (*free_view)(const fp_view* cut);

  /* Added in 1.1. In `load` and `update`, gives a part that was written through fp_job.part
   * together with the model, or fails if there is none. The bytes live as long as the host, and
   * come from a file: check them. A member's host has no parts. */
  fp_status (*part)(const struct fp_host* host, const char* name, fp_bytes* bytes, fp_error* error);
} fp_host;

/* ---- recommender/1 ------------------------------------------------------------------------- */

#define FP_QUERY_SIMILAR 1U /* asks for items like the session's one item, not for the next */
/* The live session is over by `now`: asks what the user will want in their next one. */
#define FP_QUERY_NEXT_SESSION 2U
#define FP_QUERY_TOGETHER 4U /* asks what goes into one order with the session's items */

typedef struct fp_query {
  uint32_t size;
  uint32_t flags; /* pass over those that you do not know */
  /* The person's latest sessions. The last is the live one: it is always there, and may be empty.
   * `users` has FP_NONE for a session that came with the query, and a number for a stored one. */
  const fp_sessions* visits;
  /* Every item number here is below item_count. It equals the count at fitting, unless the plugin
   * offers catalogue/1 or tail/1. Item i may be returned if (allowed[i / 64] >> (i % 64)) & 1. The
   * mask has (item_count + 63) / 64 words, and no bit past the last item. */
  uint32_t item_count;
  const uint64_t* allowed;
  const char* registration; /* what the user said of themselves, or "" */
  /* The user's stored profile (see profiler/1), which already covers the first `profiled_visits`
   * of `visits`, and any before them. Empty if there is none. */
  fp_bytes profile;
  uint32_t profiled_visits;
  uint32_t muted_term_count;
  uint32_t muted_class_count;
  const char* const* muted_terms;
  const char* const* muted_classes;
  /* Added in 1.1. `now` is about the time of the newest event, or 0 if none has a time. */
  int64_t now;
  double half_life; /* seconds in which a view is to lose half its weight; 0 leaves it open */
} fp_query;

typedef struct fp_hit {
  uint32_t item;
  float score;        /* finite; above 0 if boosts are to work on it */
  uint32_t cause;     /* the viewed item that counted most, or FP_NONE */
  uint32_t group;     /* the group that counted most (see groups/1), or FP_NONE */
  const char* member; /* the member plugin that counted most, or NULL; lives as long as the model */
} fp_hit;

/* The caller sets `count` and `work` to 0, and each hit's cause, group and member to none. So a
 * plugin may leave those alone, as it does any field that a later version adds to fp_hit. */
typedef struct fp_hits {
  uint32_t size;
  uint32_t stride; /* bytes from one hit to the next */
  uint32_t capacity;
  uint32_t count; /* set by the plugin */
  fp_hit* hits;
  uint64_t work; /* set by the plugin: about how many table entries it read; 0 if not counted */
} fp_hits;

#define FP_RECOMMENDER "recommender/1"
typedef struct fp_recommender {
  uint32_t size;
  /* Writes the model to job->model. [shared] */
  fp_status (*fit)(const fp_host* host, const fp_view* view, const fp_job* job, fp_error* error);
  /* `bytes` stay valid until `unload`, so a model may point into them. They come from a file:
   * check them. [shared] */
  fp_status (*load)(const fp_host* host, fp_bytes bytes, void** model, fp_error* error);
  void (*unload)(void* model); /* [alone] */
  /* Gives the best allowed items, best first, ties by item number. A smaller capacity must give
   * the start of the same list, which keeps pages stable. [shared] */
  fp_status (*recommend)(const void* model, const fp_query* query, fp_hits* hits, fp_error* error);
  /* May be NULL. Scores every candidate as `recommend` would if it were allowed, with 0 for no
   * opinion. [shared] */
  fp_status (*score)(const void* model, const fp_query* query, const uint32_t* candidates,
                     uint32_t count, float* scores, fp_error* error);
} fp_recommender;

/* ---- Further abilities of a recommender ---------------------------------------------------- */

#define FP_UPDATER "updater/1"
typedef struct fp_updater {
  uint32_t size;
  /* Writes a new model and state from the old ones, or returns FP_REFIT. [shared] */
  fp_status (*update)(const fp_host* host, fp_bytes model, fp_bytes state, const fp_change* change,
                      const fp_job* job, fp_error* error);
} fp_updater;

/* Fits in parts, on many machines. Shard s of B owns the rows i with i mod B = s. Each function
 * writes to job->model, and all parts share one numbering of the items. [shared] */
#define FP_SHARDER "sharder/1"
typedef struct fp_sharder {
  uint32_t size;
  /* One shard's counts: `earlier` (which may be empty), renumbered, with the change applied.
   * New items move rows between shards. So when there are any, call it with each of the earlier
   * shards and `sum` the results: another shard's counts give just the rows that move here. */
  fp_status (*count)(const fp_host* host, fp_bytes earlier, const fp_change* change, uint32_t shard,
                     uint32_t shard_count, const fp_job* job, fp_error* error);
  /* Adds up one shard's counts from different sessions. */
  fp_status (*sum)(const fp_host* host, const fp_bytes* counts, uint32_t count, const fp_job* job,
                   fp_error* error);
  /* Cuts one shard's summed counts down to what the model needs. */
  fp_status (*prune)(const fp_host* host, fp_bytes counts, const fp_job* job, fp_error* error);
  /* Joins all pruned shards, in order, into the very bytes that `fit` gives. */
  fp_status (*merge)(const fp_host* host, const fp_bytes* shards, uint32_t count, const fp_job* job,
                     fp_error* error);
} fp_sharder;

/* Fits on many machines a model of which only a part is sums. The rest is learned first, on one
 * machine, from a sample of the users: the pilot. Counts are never updated. Neither the plan nor
 * the merged model may hold anyone's sessions, as they are not fitted again after an erasure.
 * [shared] */
#define FP_PILOTED_SHARDER "piloted_sharder/1"
typedef struct fp_piloted_sharder {
  uint32_t size;
  /* Writes the pilot to job->model, and to job->state a short plan of what is to be counted. */
  fp_status (*pilot)(const fp_host* host, const fp_view* sample, const fp_job* job,
                     fp_error* error);
  /* The rest are as in sharder/1, but the merged model need only come near to that of `fit`. */
  fp_status (*count)(const fp_host* host, fp_bytes plan, const fp_view* view, uint32_t shard,
                     uint32_t shard_count, const fp_job* job, fp_error* error);
  fp_status (*sum)(const fp_host* host, const fp_bytes* counts, uint32_t count, const fp_job* job,
                   fp_error* error);
  fp_status (*prune)(const fp_host* host, fp_bytes counts, const fp_job* job, fp_error* error);
  fp_status (*merge)(const fp_host* host, fp_bytes pilot, const fp_bytes* shards, uint32_t count,
                     const fp_job* job, fp_error* error);
} fp_piloted_sharder;

#define FP_EXPLAINER "explainer/1"
typedef struct fp_explainer {
  uint32_t size;
  /* Writes a JSON array with one object per hit, whose keys join that hit's `why`. `hits` are
   * some of those that `recommend` gave for this query. [shared] */
  fp_status (*explain)(const void* model, const fp_query* query, const fp_hits* hits,
                       fp_writer json, fp_error* error);
} fp_explainer;

/* What a model knows of one item for one query. Signal 0 is the score that `recommend` would give,
 * or 0 if it would not offer the item. The others are the plugin's choice, such as the same score
 * from the last view alone. Each is 0 for no opinion, and otherwise finite and above 0.
 * The plugin lays these out, so they cannot grow under this id. */
#define FP_SIGNAL_COUNT 6
typedef struct fp_clue {
  uint32_t item;
  uint32_t cause;
  float signals[FP_SIGNAL_COUNT];
} fp_clue;

typedef struct fp_clues {
  uint32_t size;
  uint32_t count;
  const fp_clue* clues; /* valid until this thread next calls the plugin */
  uint64_t work;        /* as in fp_hits */
} fp_clues;

/* Gives a blending plugin more to learn from than a ranked list, and saves the sorting. */
#define FP_SIGNALS "signals/1"
typedef struct fp_signals {
  uint32_t size;
  /* One clue for each item that the query touches, allowed or not, in any fixed order. [shared] */
  fp_status (*gather)(const void* model, const fp_query* query, fp_clues* clues, fp_error* error);
} fp_signals;

#define FP_CATALOGUE "catalogue/1"
typedef struct fp_catalogue {
  uint32_t size;
  /* Tells of an item added or changed since fitting. New items take the next numbers. [alone] */
  fp_status (*put_item)(void* model, uint32_t item, const fp_item* content, fp_error* error);
} fp_catalogue;

#define FP_EVENT_OPENS_SESSION 1U /* so the last session of `before` is not the event's own */
/* Count this event, and skip what is slow, as a query may be waiting. `before` then shows only the
 * user's latest 32 views. */
#define FP_EVENT_HURRIED 2U

/* A view that came after the fit. As in a fit, one user's later repeats are left out. */
typedef struct fp_event {
  uint32_t size;
  uint32_t flags;   /* pass over those that you do not know */
  uint32_t item;    /* may be past before->item_count, if no one has viewed it before */
  uint32_t repeats; /* this user's earlier views of the item */
  float weight;
  /* The same for the events of one user, or of one session without a user, while the host remembers
   * them. It is not a user's number in any view. */
  uint32_t visitor;
  /* It equals `now` if the event has no time. It is after `now` if no one else has borne it out,
   * and is then not to be trusted until `now` gets there. */
  int64_t time;
  int64_t now; /* as in fp_query, with this event counted */
  /* What this user would have asked just before, as far as the host remembers them. It allows
   * the items that were fitted on or viewed since, but for those that the user has seen. */
  const fp_query* before;
  uint32_t type; /* see fp_type_code */
} fp_event;

/* The model answers with no training: the host fits it on an empty view, and tells it of items
 * without their text, but with their vectors. */
#define FP_TAIL_STANDS_ALONE 1U
/* While few events have come since the fit, the tail does as well as an update would. So the host
 * may leave them to it, and call `update` only when there are more. */
#define FP_TAIL_DEFERS_UPDATES 2U

/* Keeps a model live. Its tail is what it has learned, in memory, from the events since its fit.
 * A model must also answer with no tail, as a blend's members do. Once one is started, `recommend`
 * and `explain` use it and are shown all items; the other functions are shown no more than before.
 * Every process must give the same answers, so a tail may depend on nothing but the model and the
 * events, and must come back from `save` exactly as it was. Its size must not grow with the number
 * of events. */
#define FP_TAIL "tail/1"
typedef struct fp_tail {
  uint32_t size;
  uint32_t flags; /* FP_TAIL_* */
  /* With more events waiting than this, the host may pass over the oldest. 0 asks for every event,
   * and promises that FP_EVENT_HURRIED changes nothing. */
  uint32_t window;
  /* Replaces the tail by one that `save` wrote or, if `saved` is empty, by that of the fit. It
   * comes before `follow` and `save`, and may come again. The model was fitted on the items below
   * `fitted_count`, and later ones take the next numbers. The bytes come from a file: check that
   * their items are below `item_count`. [alone] */
  fp_status (*start)(void* model, uint32_t fitted_count, uint32_t item_count, fp_bytes saved,
                     fp_error* error);
  /* If it fails, the host warns and goes on with the next event. [alone] */
  fp_status (*follow)(void* model, const fp_event* event, fp_error* error);
  fp_status (*save)(const void* model, fp_writer saved, fp_error* error); /* [shared] */
} fp_tail;

typedef struct fp_group {
  uint32_t size;
  uint32_t member_count;
  uint32_t typical_count;
  const uint32_t* members; /* items, or users of the view that was fitted on */
  const uint32_t* typical; /* the items that say most about the group, best first */
  const char* details;     /* a JSON object, or NULL */
} fp_group;

typedef void (*fp_group_sink)(void* context, const fp_group* group);

#define FP_GROUPS "groups/1"
#define FP_GROUPS_OF_ITEMS 0
#define FP_GROUPS_OF_USERS 1
#define FP_GROUPS_AS_INDEX_PAGES 2 /* items again, each group fit to publish as a page of links */
typedef struct fp_groups {
  uint32_t size;
  uint32_t kind; /* one of those three */
  /* Lists the groups, numbered from 0, and may write a JSON object to `quality`. [shared] */
  fp_status (*list)(const void* model, fp_group_sink sink, void* context, fp_writer quality,
                    fp_error* error);
  /* May be NULL. The group that this person belongs to, or FP_NONE. [shared] */
  fp_status (*assign)(const void* model, const fp_query* query, uint32_t* group, fp_error* error);
} fp_groups;

/* Per-user storage. The host keeps the bytes that `fold` writes and hands them back in that user's
 * queries. Held-out queries come with none, so nothing stored can leak into them. A profile must be
 * bounded in size and readable after a refit, so it cannot hold item numbers. */
#define FP_PROFILER "profiler/1"
typedef struct fp_profiler {
  uint32_t size;
  /* Writes the profile that also covers each of the query's visits but the live one. [shared] */
  fp_status (*fold)(const void* model, const fp_query* query, fp_writer profile, fp_error* error);
  /* Writes {"classes": [{"name", "interest", "terms": [{"term", "interest"}]}]}, the live visit
   * included. [shared] */
  fp_status (*describe)(const void* model, const fp_query* query, fp_writer json, fp_error* error);
} fp_profiler;

/* ---- clusterer/1 --------------------------------------------------------------------------- */

#define FP_EUCLIDEAN 0
#define FP_COSINE 1

/* Sparse rows to be clustered. Row r holds entries starts[r] to starts[r + 1] - 1, by column. */
typedef struct fp_vectors {
  uint32_t size;
  uint32_t row_count;
  uint32_t column_count;
  uint32_t distance;        /* FP_EUCLIDEAN or FP_COSINE */
  uint32_t wanted_clusters; /* a wish, which a clusterer may overrule; 0 leaves it open */
  const uint64_t* starts;
  const uint32_t* columns;
  const float* values;
} fp_vectors;

#define FP_CLUSTERER "clusterer/1"
typedef struct fp_clusterer {
  uint32_t size;
  /* Gives each row a label, numbered from 0 without gaps. Writes no model. [shared] */
  fp_status (*cluster)(const fp_host* host, const fp_vectors* vectors, const fp_job* job,
                       uint32_t* labels, fp_error* error);
} fp_clusterer;

/* ---- The entry ----------------------------------------------------------------------------- */

typedef struct fp_offer {
  const char* id;
  const void* table;
} fp_offer;

/* All that it points to lives as long as the process, or as the engine that it is registered with.
 */
typedef struct fp_plugin {
  uint32_t size;
  uint32_t abi_version; /* FP_ABI_VERSION */
  const char* name;     /* lower-case letters, digits, "_" and "-" */
  const char* description;
  /* NULL, or a JSON array of {"name", "type", "default", "help"}. The type is "integer" or "number"
   * (with "min" and "max" if wanted), "boolean", "text" (with "choices" if wanted), "list" (of
   * text) or "map". A declaration may have "tune", a list of values among which a blend may choose
   * on held-out data, and "trial", a value for a blend's fits that will not be served. */
  const char* settings;
  const fp_offer* offers; /* ends with a NULL id; a host passes over ids that it does not know */
} fp_plugin;

#if defined(_WIN32)
#define FP_EXPORT __declspec(dllexport)
#else
#define FP_EXPORT __attribute__((visibility("default")))
#endif

/* The one symbol that a plugin exports. [shared] */
FP_EXPORT const fp_plugin* footpath_plugin_entry(void);

#ifdef __cplusplus
}
#endif

#endif
