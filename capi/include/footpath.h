/* Footpath: an embeddable personalization engine. This C99 header is the whole API.
 *
 * Conventions
 * - Text is UTF-8 and ends with a zero byte. Ids are opaque, not empty, and at most 8 KiB.
 * - A function that can fail returns NULL, or an error that the caller frees with
 *   footpath_error_free(). After a failure, out-parameters are NULL.
 * - Arguments are borrowed for the length of the call. Text returned through `char**` is the
 *   caller's, to free with footpath_free(); pass NULL there if the text is not wanted.
 * - `options` is a JSON object, or NULL for the defaults. An unknown key is an error.
 *   footpath_describe() lists every option and setting, with its default.
 * - A struct starts with its own size: zero the struct, then set `size` to its sizeof. Zero always
 *   means the default. In an array of structs, the first one's size is the stride.
 * - Every function may be called from any thread, at the same time as any other, except
 *   footpath_close(). Callbacks run one at a time, perhaps on another thread, and must not call
 *   the engine that called them.
 * - A call that fails or is cancelled changes nothing, unless it says otherwise.
 */
#ifndef FOOTPATH_H
#define FOOTPATH_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(FOOTPATH_BUILDING)
#define FOOTPATH_API __declspec(dllexport)
#elif defined(_WIN32)
#define FOOTPATH_API __declspec(dllimport)
#else
#define FOOTPATH_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct footpath_engine footpath_engine;
typedef struct footpath_error footpath_error;
typedef struct footpath_answer footpath_answer;

/* ---- Errors and memory --------------------------------------------------------------------- */

#define FOOTPATH_INVALID_ARGUMENT 1 /* a wrong argument, option, setting or query */
#define FOOTPATH_NOT_FOUND 2        /* no such file, model or plugin */
#define FOOTPATH_BAD_INPUT 3        /* a file that cannot be read as what it should be */
#define FOOTPATH_NOT_A_DATABASE 4   /* not a Footpath database */
#define FOOTPATH_TOO_NEW 5          /* written by a later version */
#define FOOTPATH_DAMAGED 6          /* a damaged database or model */
#define FOOTPATH_BUSY 7             /* a lock was held for too long */
#define FOOTPATH_READ_ONLY 8
#define FOOTPATH_DISK_FULL 9
#define FOOTPATH_IO 10
#define FOOTPATH_PLUGIN 11 /* a plugin failed, or broke its contract */
#define FOOTPATH_CANCELLED 12
#define FOOTPATH_LIMIT 13  /* input past a stated limit */
#define FOOTPATH_FORKED 14 /* the process forked while a call was running */
#define FOOTPATH_OUT_OF_MEMORY 15
#define FOOTPATH_INTERNAL 16

FOOTPATH_API int32_t footpath_error_code(const footpath_error* error);
/* The code as a word, such as "not_found". It lives as long as the process. */
FOOTPATH_API const char* footpath_error_name(const footpath_error* error);
/* The cause and the cure. It lives as long as the error. */
FOOTPATH_API const char* footpath_error_message(const footpath_error* error);
/* Like every function that frees, it accepts NULL. */
FOOTPATH_API void footpath_error_free(footpath_error* error);
FOOTPATH_API void footpath_free(char* text);

/* Such as "1.1.0". It lives as long as the process. */
FOOTPATH_API const char* footpath_version(void);

/* The declarations of the stored settings and of each call's options:
 * {"settings": [{"name", "type", "default", "help"}], "open": [...], "import": [...], ...}. */
FOOTPATH_API footpath_error* footpath_describe(char** json);

/* ---- Callbacks ----------------------------------------------------------------------------- */

/* Hears how far a long call is; `total` is 0 if unknown. Return nonzero to cancel. May be NULL. */
typedef int32_t (*footpath_progress)(void* context, const char* stage, uint64_t done,
                                     uint64_t total);

/* Receives whole lines, or one parcel, not ended by a zero byte. Return nonzero to cancel. */
typedef int32_t (*footpath_sink)(void* context, const char* data, size_t size);

/* ---- The engine ---------------------------------------------------------------------------- */

/* Opens the database at `path`, or creates it. Options: "create", "read_only", "durability"
 * ("normal" or "strict"), "plugin_paths", "threads", "busy_timeout", "cache_mb". */
FOOTPATH_API footpath_error* footpath_open(const char* path, const char* options,
                                           footpath_engine** engine);

/* No other call on this engine may be running, or follow. Its answers stay valid. */
FOOTPATH_API void footpath_close(footpath_engine* engine);

/* Stores the settings in `changes` (a JSON object, or NULL) and gives all that are now in force.
 * A null value restores a default. */
FOOTPATH_API footpath_error* footpath_configure(footpath_engine* engine, const char* changes,
                                                char** settings);

/* Takes the warnings that no report has carried, such as a plugin file that did not load, as a JSON
 * array of text. */
FOOTPATH_API footpath_error* footpath_warnings(footpath_engine* engine, char** json);

/* {"events", "users", "items", "sessions"}, and if items have any, "vectors": {"items", "size",
 * "model"}. The model is null for vectors that came through footpath_put_items() or a file. */
FOOTPATH_API footpath_error* footpath_stats(footpath_engine* engine, char** json);

/* Does what is due: retention, unfinished erasing, fitting "auto" once there are enough events,
 * renewing the stored models, checkpoints of their tails, and giving back space. It is next to free
 * when nothing is due, and returns at once while another call, in any process, is at work. After a
 * failure or a cancel, the tasks that had ended stay done. The report is {"done": [{"task", ...}],
 * "warnings"}. */
FOOTPATH_API footpath_error* footpath_maintain(footpath_engine* engine, footpath_progress progress,
                                               void* context, char** report);

/* Copies the database, which may be in use, to a new file. */
FOOTPATH_API footpath_error* footpath_backup(footpath_engine* engine, const char* path,
                                             footpath_progress progress, void* context);

/* Replaces the content of the database at `path` with that of `backup`, in one step. It needs no
 * engine, so the database may be missing or damaged; engines that have it open serve the new
 * content from their next call. The backup is verified first, and is not changed. Option:
 * "busy_timeout". The report is {"warnings"}. */
FOOTPATH_API footpath_error* footpath_restore(const char* path, const char* backup,
                                              const char* options, footpath_progress progress,
                                              void* context, char** report);

/* Verifies all that the database at `path` stores, and changes nothing. It needs no engine. Damage
 * is no error, even if the file cannot be opened for it: the report is {"sound", "problems":
 * [text]}. Option: "busy_timeout". */
FOOTPATH_API footpath_error* footpath_check(const char* path, const char* options,
                                            footpath_progress progress, void* context,
                                            char** report);

/* ---- Events -------------------------------------------------------------------------------- */

/* Reads files, plain or compressed; "-" is standard input. Content read before is passed over.
 * The option "kind" is "events" (logs or event files), "items", "users" or "pages" (folders of
 * HTML, Markdown or text), and the options of those last three names add more files to the import.
 * The option "settings" holds stored settings to change with it, and "dry_run" stores nothing.
 * The report is {"import", "lines", "events", "skipped": {"malformed", ...}, ...}. */
FOOTPATH_API footpath_error* footpath_import(footpath_engine* engine, const char* const* paths,
                                             size_t count, const char* options,
                                             footpath_progress progress, void* context,
                                             char** report);

/* Gives {"imports": [{"import", "time", "files", "events", "items", "users"}]}, oldest first. */
FOOTPATH_API footpath_error* footpath_imports(footpath_engine* engine, char** json);

/* Takes back an import, and fits the models that learned from it again. What other imports brought
 * too stays. An id that is not listed is FOOTPATH_NOT_FOUND. If only the fits fail or are
 * cancelled, the import stays undone, and footpath_maintain() does the rest. The report is
 * {"import", "events", "items", "users", "shared_with": [import], "warnings"}. */
FOOTPATH_API footpath_error* footpath_undo_import(footpath_engine* engine, int64_t import_id,
                                                  footpath_progress progress, void* context,
                                                  char** report);

/* It needs a user or a session, and an item or a text. */
typedef struct footpath_event {
  uint32_t size;
  uint32_t bytes; /* the page's size, if known */
  const char* user;
  const char* session;
  const char* item;
  const char* type; /* NULL is "view", or "search" if there is only a text */
  const char* text; /* what the user searched for */
  int64_t time;     /* milliseconds since 1970, UTC; 0 is now */
  double weight;    /* 0 is the type's weight; below 0 is a dislike */
  /* Added in 1.1. Instead of `time`: as an event file may spell it, such as in ISO 8601. */
  const char* time_text;
  double quantity;     /* how many; below 0 is a return. With one, a NULL type is "purchase" */
  double rating;       /* on any scale: a low one counts against the item */
  uint32_t has_rating; /* nonzero if a `rating` of 0 is meant */
  const char* request; /* of the answer that led to it, which makes it a click or a conversion */
} footpath_event;

/* Stores all the events or none. Once it returns, they survive the death of the process, and the
 * next query reflects them. A time so small that it is probably in seconds is refused, as is one
 * past the year 9999. One more than a day ahead of the clock is stored as now, with a warning. */
FOOTPATH_API footpath_error* footpath_observe(footpath_engine* engine, const footpath_event* events,
                                              size_t count);

/* The same for a JSON list or JSON lines, with the keys that footpath_export() writes. An event
 * without a time gets the present one. A malformed one is FOOTPATH_BAD_INPUT, which gives its
 * number. Option: "first_line", for lines alone. The report is {"events", "warnings"}. */
FOOTPATH_API footpath_error* footpath_observe_json(footpath_engine* engine, const char* events,
                                                   const char* options, char** report);

/* Sends events as JSON lines that footpath_import() reads back. With the option "user", sends all
 * that is held on that user. A slow sink holds up no one: it gets the events that were there at the
 * start, less any that are erased meanwhile. After a restore, the call fails with FOOTPATH_BUSY. */
FOOTPATH_API footpath_error* footpath_export(footpath_engine* engine, const char* options,
                                             footpath_sink sink, void* context);

/* Drops the events that the setting "retention_days" no longer covers, as importing, training
 * and footpath_maintain() also do, and fits the models that saw them again. If only that fails,
 * the events stay dropped. The report is {"events"}. */
FOOTPATH_API footpath_error* footpath_expire(footpath_engine* engine, char** report);

/* The user id that the importer gives to this address and user agent (which may be NULL). */
FOOTPATH_API footpath_error* footpath_visitor_id(footpath_engine* engine, const char* address,
                                                 const char* user_agent, char** user);

/* The item id that the importer gives to this URL. */
FOOTPATH_API footpath_error* footpath_item_id(footpath_engine* engine, const char* url,
                                              char** item);

/* ---- Items and users ----------------------------------------------------------------------- */

#define FOOTPATH_UNCHANGED 0
#define FOOTPATH_VISIBLE 1
#define FOOTPATH_HIDDEN 2

#define FOOTPATH_NO_TIME INT64_MIN /* clears `published` or `expires` */

/* A field that is NULL or 0 keeps what is stored. */
typedef struct footpath_item {
  uint32_t size;
  uint32_t visibility;
  const char* item;
  const char* title;
  const char* text; /* at most 16 MiB */
  const char* const* categories;
  size_t category_count;
  /* Added in 1.1. The item is served from the one until the other, in milliseconds since 1970.
   * The clock decides; but if the newest events are over 30 days old, their time does. */
  int64_t published;
  int64_t expires;
  /* A JSON object whose values are numbers, booleans, text or lists of text. It changes those that
   * it names, and null removes one. */
  const char* attributes;
  /* From any model, of text or pictures: at most 16,384 finite numbers, not all 0, and as many as
   * the database's other vectors have. A size of 0 removes it, unless `vector` is NULL. */
  const float* vector;
  size_t vector_size;
} footpath_item;

/* Adds, changes, hides or shows items: all or none. */
FOOTPATH_API footpath_error* footpath_put_items(footpath_engine* engine, const footpath_item* items,
                                                size_t count);

/* The same for a JSON list of {"item", "title", "text", "categories", "hidden", "published",
 * "expires", "attributes", "vector"}. Any other key is an attribute. A date is spelled as in an
 * event file, and 0 clears it. The report is {"items"}. */
FOOTPATH_API footpath_error* footpath_put_items_json(footpath_engine* engine, const char* items,
                                                     char** report);

/* Drops the items' text, categories, attributes, dates and vectors. They are not served again,
 * whatever events follow, unless footpath_put_items() adds them anew. */
FOOTPATH_API footpath_error* footpath_delete_items(footpath_engine* engine,
                                                   const char* const* items, size_t count);

/* Removes every item's vector, so that another model's can follow. The report is {"vectors"}. */
FOOTPATH_API footpath_error* footpath_clear_vectors(footpath_engine* engine, char** report);

/* The next items whose text is new or has changed since it was embedded: {"items": [{"item",
 * "text", "revision"}], "remaining", "next", "model"}. Options: "limit"; "after", which takes the
 * last call's "next" and leaves "remaining" null; and "model", to fail if the vectors are
 * another's. */
FOOTPATH_API footpath_error* footpath_texts_to_embed(footpath_engine* engine, const char* options,
                                                     char** json);

/* Stores {"model", "items": [{"item", "revision", "vector"}]}: all or none, but for the items whose
 * text has changed since that revision, which are passed over. The report is {"vectors"}. */
FOOTPATH_API footpath_error* footpath_put_embeddings(footpath_engine* engine, const char* json,
                                                     char** report);

/* Stores what a user says of themselves, such as occupation and interests. */
FOOTPATH_API footpath_error* footpath_put_user(footpath_engine* engine, const char* user,
                                               const char* text);

/* Moves all that is held on `visitor` (a user, or a session without one) to `user`. */
FOOTPATH_API footpath_error* footpath_merge_users(footpath_engine* engine, const char* visitor,
                                                  const char* user);

/* Erases users (or sessions without one) and rewrites the file, so that their ids are nowhere in
 * it. Undeclared items that no other event names go too, the models that learned from them are
 * fitted again, and they leave the state of fits on Dask. If only those later steps fail, the users
 * stay erased: call it again. The report is {"users", "events"}. */
FOOTPATH_API footpath_error* footpath_forget(footpath_engine* engine, const char* const* users,
                                             size_t count, char** report);

/* {"user", "events", "recent", "classes": [{"name", "interest", "terms": [{"term", "interest"}]}]}.
 * Option: "model". */
FOOTPATH_API footpath_error* footpath_profile(footpath_engine* engine, const char* user,
                                              const char* options, char** json);

/* Changes what a user's profile leaves out. Options: "terms" and "classes" (lists), and "muted"
 * (false takes them back). */
FOOTPATH_API footpath_error* footpath_mute(footpath_engine* engine, const char* user,
                                           const char* options);

/* ---- Models -------------------------------------------------------------------------------- */

/* Fits a model and swaps it in, in one step; queries and events go on meanwhile. Options: "model"
 * (a plugin, or a stored model to fit again), "settings", "as", "update", and "types" (the event
 * types to learn from, which the model keeps to from then on). */
FOOTPATH_API footpath_error* footpath_train(footpath_engine* engine, const char* options,
                                            footpath_progress progress, void* context,
                                            char** report);

/* {"models": [{"name", "plugin", "settings", "bytes", "report"}], "untrained": [name]}: the stored
 * models, the last fitted last, and those that answer without a fit. One that keeps to some event
 * types has "types" too. */
FOOTPATH_API footpath_error* footpath_models(footpath_engine* engine, char** json);

FOOTPATH_API footpath_error* footpath_drop_model(footpath_engine* engine, const char* model);

/* {"clusters": [{"members", "size", "typical"}], "quality": {...}}. Option: "model". */
FOOTPATH_API footpath_error* footpath_clusters(footpath_engine* engine, const char* options,
                                               char** json);

/* {"segment"}: the index in footpath_clusters() of the group that a person belongs to, or null.
 * `query` is a JSON query with "model", and "user", "session" or "session_id". */
FOOTPATH_API footpath_error* footpath_segment(footpath_engine* engine, const char* query,
                                              char** json);

/* Compares models on held-out sessions, and leaves the stored ones alone. */
FOOTPATH_API footpath_error* footpath_evaluate(footpath_engine* engine, const char* options,
                                               footpath_progress progress, void* context,
                                               char** report);

/* Sends one self-contained HTML page on the traffic, the paths and the stored models. Options:
 * "title", "site", "model", "users", "compare", and "index_pages" (a folder to write them to). The
 * summary is {"bytes", "index_pages", "missing": {section: {"reason", "command"}}, "warnings"}. */
FOOTPATH_API footpath_error* footpath_report(footpath_engine* engine, const char* options,
                                             footpath_sink sink, footpath_progress progress,
                                             void* context, char** summary);

/* {"plugins": [{"name", "description", "file", "offers", "settings"}], "errors": [{"file",
 * "message"}]}. It needs no database. Option: "plugin_paths". */
FOOTPATH_API footpath_error* footpath_plugins(const char* options, char** json);

/* Runs the behavioural suite on the plugin in a file, inside this process: call it in a child
 * process unless the plugin is trusted. The report is {"plugin", "passed", "checks": [{"name",
 * "passed", "message"}]}. Options: "plugin_paths", "settings". */
FOOTPATH_API footpath_error* footpath_check_plugin(const char* path, const char* options,
                                                   footpath_progress progress, void* context,
                                                   char** report);

struct fp_plugin; /* see footpath/plugin.h */

/* Gives this engine a plugin from the application's own code. It then serves like one from a file,
 * but no other engine has it, and nothing of it is stored but its name and its models' bytes.
 *
 * The plugin stays the caller's. Unless this fails, it and all that it points to must stay valid
 * until footpath_close() returns, by when its models are unloaded. Its functions get this very
 * pointer as `host->plugin`, so it can be the first field of a struct that holds their context.
 * They run on many threads at once, as plugin.h says, and must not call this engine.
 *
 * It replaces a plugin that was registered under the same name, though calls that are running may
 * still use that one. The name of a plugin from a file is refused. Each model is loaded again at
 * its next use. */
FOOTPATH_API footpath_error* footpath_register_plugin(footpath_engine* engine,
                                                      const struct fp_plugin* plugin);

/* As footpath_check_plugin(), for a plugin that could be registered. */
FOOTPATH_API footpath_error* footpath_check_plugin_entry(const struct fp_plugin* plugin,
                                                         const char* options,
                                                         footpath_progress progress, void* context,
                                                         char** report);

/* ---- Recommending -------------------------------------------------------------------------- */

/* A list is absent if `values` is NULL. An empty one is the same, except as `categories` or
 * `among`, where it admits nothing. */
typedef struct footpath_list {
  const char* const* values;
  size_t count;
} footpath_list;

#define FOOTPATH_KEEP_SEEN 1U   /* offer items in the history and the session too */
#define FOOTPATH_NO_FALLBACK 2U /* do not fill a short list with popular items */

typedef struct footpath_query {
  uint32_t size;
  uint32_t flags;
  uint32_t k; /* 0 is 10; at most 10,000 */
  uint32_t offset;
  const char* model;        /* NULL is "auto"; or, if only others are fitted, the last of them */
  const char* user;         /* brings in the history, whose latest session is the live one */
  footpath_list session;    /* oldest first; stands in for the live session */
  const char* similar_to;   /* asks for items like this one, instead of a session's next */
  footpath_list categories; /* admits items that have any of these */
  footpath_list among;      /* admits these items alone */
  footpath_list exclude;
  footpath_list boost_categories;
  const double* boost_factors; /* one for each of boost_categories, above 0 */
  uint32_t max_per_category;   /* 0 is no cap */
  /* Added in 1.1. */
  const char* session_id; /* the events stored under it are the live session; `session` follows */
  double half_life;       /* in seconds, for "trending"; 0 is its own */
  const char* json;       /* NULL, or more keys as footpath_recommend_json() takes them; they win */
} footpath_query;

/* The answer is the caller's, to free with footpath_answer_free(). An unknown user or item is no
 * error. */
FOOTPATH_API footpath_error* footpath_recommend(footpath_engine* engine,
                                                const footpath_query* query,
                                                footpath_answer** answer);

/* Hits are best first. Their text lives as long as the answer; past the end it is NULL. */
FOOTPATH_API size_t footpath_answer_count(const footpath_answer* answer);
FOOTPATH_API const char* footpath_answer_item(const footpath_answer* answer, size_t index);
FOOTPATH_API double footpath_answer_score(const footpath_answer* answer, size_t index);
/* A JSON object: "model", "text", "reason", and any of "item", "type", "member", "group", "class",
 * "terms", "fallback". */
FOOTPATH_API const char* footpath_answer_why(const footpath_answer* answer, size_t index);
/* A JSON object of the query's "fields"; NULL if it asked for none. */
FOOTPATH_API const char* footpath_answer_fields(const footpath_answer* answer, size_t index);
/* {"filter", "text"}: the key of the query that left no item, and a sentence on it. NULL unless a
 * filter emptied the answer. */
FOOTPATH_API const char* footpath_answer_empty(const footpath_answer* answer);
/* The id under which the answer is stored as an impression; NULL unless the query had a
 * "placement". Give it to the events that follow from the answer. */
FOOTPATH_API const char* footpath_answer_request(const footpath_answer* answer);
/* The person's arm; NULL unless an experiment runs at the placement. */
FOOTPATH_API const char* footpath_answer_arm(const footpath_answer* answer);
FOOTPATH_API void footpath_answer_free(footpath_answer* answer);

/* The same in JSON. The query's keys are "model", "user", "session", "session_id", "similar_to",
 * "together_with", "rank", "rank_scores", "k", "offset", "seen" ("drop", "keep" or a list of event
 * types), "categories", "among", "exclude", "where", "boost" ({category: factor}),
 * "max_per_category", "max_per", "pin", "fields", "half_life", "fallback", "placement" and "adapt".
 * `defaults` is NULL, or a query whose keys stand in for those left out. The answer is {"items":
 * [{"item", "score", "why"}]}, with "fields" in each hit and "empty", "request" and "arm" beside
 * "items" as above. */
FOOTPATH_API footpath_error* footpath_recommend_json(footpath_engine* engine, const char* query,
                                                     const char* defaults, char** answer);

/* For a static site: sends one JSON object that maps every item to the hits for a session of that
 * item alone. `query` is NULL, or a JSON query that sets the model, k and the filters. */
FOOTPATH_API footpath_error* footpath_recommend_all(footpath_engine* engine, const char* query,
                                                    footpath_sink sink, footpath_progress progress,
                                                    void* context);

/* {"users": [{"user", "score"}]}: those most likely to want an item, best first. Options: "k",
 * "model", and "seen" ("drop", "keep" or event types), which says who has had it already. */
FOOTPATH_API footpath_error* footpath_audience(footpath_engine* engine, const char* item,
                                               const char* options, footpath_progress progress,
                                               void* context, char** json);

/* ---- Experiments and results --------------------------------------------------------------- */

/* The definition is {"placement", "arms": [{"name", "query"}], "goal"}. The first arm is the
 * control, and each arm's query gives defaults. The goal is "clicks", if left out, or
 * "conversions". Starting the same experiment again does nothing. Both give {"experiment",
 * "placement", "goal", "arms": [{"arm", "query"}], "started", "stopped"}. Those times are in ISO
 * 8601, and the second is null while it runs. */
FOOTPATH_API footpath_error* footpath_start_experiment(footpath_engine* engine, const char* name,
                                                       const char* definition, char** json);
FOOTPATH_API footpath_error* footpath_stop_experiment(footpath_engine* engine, const char* name,
                                                      char** json);

/* {"placements": [{"placement", "impressions", "clicks", "conversions", ...}], "experiments"}. With
 * the option "experiment": {"arms": [{"arm", "users", "impressions", "clicks", ...}], "winner",
 * "text", ...}. */
FOOTPATH_API footpath_error* footpath_results(footpath_engine* engine, const char* options,
                                              char** json);

/* ---- Fitting on many machines -------------------------------------------------------------- */

/* Each of many databases holds some of the visitors, and all list the same items. Each counts its
 * sessions in B shards: shard s owns the items i with i mod B = s. Each shard's counts are summed
 * and pruned, and the pruned shards merge into the very model that footpath_train() would give.
 *
 * Data travels in parcels: checked bytes that any machine can read. A sink gets one whole parcel
 * in each call. A function that takes parcels takes any number, laid end to end. */

/* Sends what the option "kind" names:
 * - "events", in as many parcels as the option "parts" says. Among databases with one visitor key,
 *   all of a visitor's events go to the same part.
 * - "items": their ids, and when logs last served or missed them; not their text, dates,
 *   vectors or visibility.
 * - "ledger": the "key", and the record of what has been imported.
 * - "key": the visitor key, and hashes of the erased users, whose past an import must skip.
 * - "pilot": fits on this database, as a sample, what a plugin such as "auto" cannot add up.
 *   Options: "model", "settings", "types", "described_by". It sends a plan, to be `earlier` in
 *   every count, and then the pilot, to be merged with the shards. The model then only comes near
 *   to a whole fit. */
FOOTPATH_API footpath_error* footpath_pack(footpath_engine* engine, const char* options,
                                           footpath_sink sink, footpath_progress progress,
                                           void* context);

/* Adds what footpath_pack() sent: all of it or none. An event with a time counts once. A
 * database that has no events or ledger yet takes on the parcels' visitor key; any other must have
 * it. A ledger is refused with FOOTPATH_BAD_INPUT if its database imported content that this one
 * knows, without having been told of it. The report is {"events", "items", ...}. */
FOOTPATH_API footpath_error* footpath_unpack(footpath_engine* engine, const void* parcels,
                                             size_t size, footpath_progress progress, void* context,
                                             char** report);

/* Sends the counts of this database's sessions, a parcel for each shard, in order. Options: "model"
 * (a plugin), "settings", "shards", and "shard" for one alone. `earlier` is empty, or all shards of
 * an earlier count of this database; then only what changed is read, where that is exact. The
 * report is {"sessions", "views", "updated"}, with any "refit_reason". */
FOOTPATH_API footpath_error* footpath_count_shards(footpath_engine* engine, const void* earlier,
                                                   size_t size, const char* options,
                                                   footpath_sink sink, footpath_progress progress,
                                                   void* context, char** report);

/* Adds up one shard's counts, or sums of them, and sends one parcel. With the option "prune", that
 * holds only what the model needs, and is ready to merge. It reads nothing from the database. */
FOOTPATH_API footpath_error* footpath_sum_shard(footpath_engine* engine, const void* counts,
                                                size_t size, const char* options,
                                                footpath_sink sink, footpath_progress progress,
                                                void* context);

/* Joins all the pruned shards, in order, and stores the model with its fallback. The database must
 * list their items. Option: "as". The report is like that of footpath_train(). */
FOOTPATH_API footpath_error* footpath_merge_shards(footpath_engine* engine, const void* shards,
                                                   size_t size, const char* options,
                                                   footpath_progress progress, void* context,
                                                   char** report);

#ifdef __cplusplus
}
#endif

#endif
