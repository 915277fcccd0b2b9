/* Plays the scenario's steps through footpath.h itself. See README.md.
 * The process is short-lived, so what it allocates for arguments is left to its end. */
#define _POSIX_C_SOURCE 200809L
#include <footpath.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static footpath_engine* engine;
static const char* last_request;

static const char* text(const json_t* object, const char* key) {
  return json_string_value(json_object_get(object, key));
}

static double number(const json_t* object, const char* key) {
  return json_number_value(json_object_get(object, key));
}

static const char* dump(const json_t* object, const char* key) {
  const json_t* value = json_object_get(object, key);
  return value == NULL ? NULL : json_dumps(value, 0);
}

static footpath_list list(const json_t* object, const char* key) {
  const json_t* array = json_object_get(object, key);
  const size_t count = json_array_size(array);
  const char** values = array == NULL ? NULL : calloc(count + 1, sizeof *values);
  for (size_t at = 0; at < count; ++at) values[at] = json_string_value(json_array_get(array, at));
  return (footpath_list){values, count};
}

static int32_t cancel(void* context, const char* stage, uint64_t done, uint64_t total) {
  (void)context, (void)stage, (void)done, (void)total;
  return 1;
}

static int32_t write_to(void* file, const char* data, size_t size) {
  return fwrite(data, 1, size, file) != size;
}

/* The parcels of the last call that sent any, end to end. */
static char* held;
static size_t held_size;
static json_t* parcel_sizes;

static int32_t write_parcel(void* file, const char* data, size_t size) {
  json_array_append_new(parcel_sizes, json_integer((json_int_t)size));
  return write_to(file, data, size);
}

static footpath_error* observe(const json_t* array) {
  const size_t count = json_array_size(array);
  footpath_event* events = calloc(count + 1, sizeof *events);
  for (size_t at = 0; at < count; ++at) {
    const json_t* given = json_array_get(array, at);
    events[at] = (footpath_event){.size = sizeof *events,
                                  .bytes = (uint32_t)number(given, "bytes"),
                                  .user = text(given, "user"),
                                  .session = text(given, "session"),
                                  .item = text(given, "item"),
                                  .type = text(given, "type"),
                                  .text = text(given, "text"),
                                  .time = (int64_t)number(given, "time"),
                                  .weight = number(given, "weight"),
                                  .quantity = number(given, "quantity"),
                                  .rating = number(given, "rating"),
                                  .has_rating = json_object_get(given, "rating") != NULL,
                                  .request = text(given, "request") ? last_request : NULL};
  }
  return footpath_observe(engine, events, count);
}

static int64_t item_time(const json_t* item, const char* key) {
  if (json_object_get(item, key) == NULL) return 0;
  return number(item, key) == 0 ? FOOTPATH_NO_TIME : (int64_t)number(item, key);
}

static const float* vector_of(const json_t* array) {
  float* numbers = array == NULL ? NULL : calloc(json_array_size(array) + 1, sizeof *numbers);
  for (size_t at = 0; at < json_array_size(array); ++at) {
    numbers[at] = (float)json_number_value(json_array_get(array, at));
  }
  return numbers;
}

static footpath_error* put_items(const json_t* array) {
  const size_t count = json_array_size(array);
  footpath_item* items = calloc(count + 1, sizeof *items);
  for (size_t at = 0; at < count; ++at) {
    const json_t* given = json_array_get(array, at);
    const json_t* hidden = json_object_get(given, "hidden");
    const footpath_list categories = list(given, "categories");
    const json_t* vector = json_object_get(given, "vector");
    items[at] = (footpath_item){.size = sizeof *items,
                                .item = text(given, "item"),
                                .title = text(given, "title"),
                                .text = text(given, "text"),
                                .categories = categories.values,
                                .category_count = categories.count,
                                .published = item_time(given, "published"),
                                .expires = item_time(given, "expires"),
                                .attributes = dump(given, "attributes"),
                                .vector = vector_of(vector),
                                .vector_size = json_array_size(vector)};
    if (hidden) items[at].visibility = json_is_true(hidden) ? FOOTPATH_HIDDEN : FOOTPATH_VISIBLE;
  }
  return footpath_put_items(engine, items, count);
}

/* The keys that footpath_query has no field for, or NULL. */
static const char* other_keys(const json_t* query) {
  const char* keys[] = {"together_with", "rank", "rank_scores", "seen",      "where",
                        "max_per",       "pin",  "fields",      "placement", "adapt"};
  json_t* others = json_object();
  for (size_t at = 0; at < sizeof keys / sizeof *keys; ++at) {
    json_t* value = json_object_get(query, keys[at]);
    const int is_flag = strcmp(keys[at], "seen") == 0 && json_is_string(value);
    if (value != NULL && !is_flag) json_object_set(others, keys[at], value);
  }
  json_t* k = json_object_get(query, "k");
  if (k != NULL && json_number_value(k) == 0) json_object_set(others, "k", k);
  return json_object_size(others) == 0 ? NULL : json_dumps(others, 0);
}

static json_t* parsed(const char* json) { return json == NULL ? NULL : json_loads(json, 0, NULL); }

static json_t* shown(const footpath_answer* answer) {
  const char* request = footpath_answer_request(answer);
  last_request = request == NULL ? NULL : strdup(request);
  json_t* items = json_array();
  for (size_t at = 0; at < footpath_answer_count(answer); ++at) {
    json_array_append_new(items, json_string(footpath_answer_item(answer, at)));
  }
  return json_pack("{sosbss?}", "items", items, "stored", request != NULL, "arm",
                   footpath_answer_arm(answer));
}

static footpath_error* recommend(const json_t* step, json_t** hits) {
  const json_t* given = json_object_get(step, "query");
  json_t* boost = json_object_get(given, "boost");
  const char** boosted = calloc(json_object_size(boost) + 1, sizeof *boosted);
  double* factors = calloc(json_object_size(boost) + 1, sizeof *factors);
  footpath_query query = {.size = sizeof query,
                          .k = (uint32_t)number(given, "k"),
                          .offset = (uint32_t)number(given, "offset"),
                          .model = text(given, "model"),
                          .user = text(given, "user"),
                          .session = list(given, "session"),
                          .similar_to = text(given, "similar_to"),
                          .categories = list(given, "categories"),
                          .among = list(given, "among"),
                          .exclude = list(given, "exclude"),
                          .boost_categories = {boosted, 0},
                          .boost_factors = factors,
                          .max_per_category = (uint32_t)number(given, "max_per_category"),
                          .session_id = text(given, "session_id"),
                          .half_life = number(given, "half_life"),
                          .json = other_keys(given)};
  const char* seen = text(given, "seen");
  if (seen != NULL && strcmp(seen, "keep") == 0) query.flags |= FOOTPATH_KEEP_SEEN;
  if (json_is_false(json_object_get(given, "fallback"))) query.flags |= FOOTPATH_NO_FALLBACK;
  for (void* at = json_object_iter(boost); at != NULL; at = json_object_iter_next(boost, at)) {
    boosted[query.boost_categories.count] = json_object_iter_key(at);
    factors[query.boost_categories.count++] = json_number_value(json_object_iter_value(at));
  }

  footpath_answer* answer = NULL;
  footpath_error* error = footpath_recommend(engine, &query, &answer);
  *hits = json_array();
  for (size_t at = 0; at < footpath_answer_count(answer); ++at) {
    json_array_append_new(*hits, json_pack("{sssfsoso*}", "item", footpath_answer_item(answer, at),
                                           "score", footpath_answer_score(answer, at), "why",
                                           parsed(footpath_answer_why(answer, at)), "fields",
                                           parsed(footpath_answer_fields(answer, at))));
  }
  if (json_object_get(step, "why_empty")) *hits = parsed(footpath_answer_empty(answer));
  if (json_object_get(step, "shown")) *hits = shown(answer);
  footpath_answer_free(answer);
  return error;
}

/* A call gives one of these, or nothing. */
typedef struct outputs {
  char* json;
  char* text;
  FILE* stream;
  json_t* value;
} outputs;

static footpath_error* play(const json_t* step, outputs* out) {
  const char* options = dump(step, "options");
  const char* query = dump(step, "query");
  const char* path = text(step, "path");
  const char* user = text(step, "user");
  const footpath_progress progress = json_object_get(step, "cancel") ? cancel : NULL;
  const footpath_list paths = list(step, "paths");
  const footpath_list items = list(step, "items");
  const footpath_list users = list(step, "users");
  char** json = &out->json;

#define CALL(name, error) \
  if (strcmp(text(step, "call"), name) == 0) return (error)
  CALL("version", (out->value = json_string(footpath_version()), NULL));
  CALL("describe", footpath_describe(json));
  CALL("plugins", footpath_plugins(options, json));
  CALL("check_plugin", footpath_check_plugin(path, options, progress, NULL, json));
  CALL("open", footpath_open(path, options, &engine));
  CALL("close", (footpath_close(engine), engine = NULL, NULL));
  CALL("configure", footpath_configure(engine, options, json));
  CALL("warnings", footpath_warnings(engine, json));
  CALL("stats", footpath_stats(engine, json));
  CALL("maintain", footpath_maintain(engine, progress, NULL, json));
  CALL("backup", footpath_backup(engine, path, progress, NULL));
  CALL("restore", footpath_restore(path, text(step, "backup"), options, progress, NULL, json));
  CALL("check", footpath_check(path, options, progress, NULL, json));
  CALL("import", footpath_import(engine, paths.values, paths.count, options, progress, NULL, json));
  CALL("imports", footpath_imports(engine, json));
  CALL("undo_import",
       footpath_undo_import(engine, (int64_t)number(step, "import"), progress, NULL, json));
  CALL("observe", observe(json_object_get(step, "events")));
  CALL("observe_json", footpath_observe_json(engine, text(step, "text"), options, json));
  CALL("export", footpath_export(engine, options, write_to, out->stream));
  CALL("expire", footpath_expire(engine, json));
  CALL("visitor_id",
       footpath_visitor_id(engine, text(step, "address"), text(step, "user_agent"), &out->text));
  CALL("item_id", footpath_item_id(engine, text(step, "url"), &out->text));
  CALL("put_items", put_items(json_object_get(step, "items")));
  CALL("delete_items", footpath_delete_items(engine, items.values, items.count));
  CALL("put_items_json", footpath_put_items_json(engine, text(step, "text"), json));
  CALL("clear_vectors", footpath_clear_vectors(engine, json));
  CALL("texts_to_embed", footpath_texts_to_embed(engine, options, json));
  CALL("put_embeddings", footpath_put_embeddings(engine, json_dumps(step, 0), json));
  CALL("put_user", footpath_put_user(engine, user, text(step, "text")));
  CALL("merge_users", footpath_merge_users(engine, text(step, "visitor"), user));
  CALL("forget", footpath_forget(engine, users.values, users.count, json));
  CALL("profile", footpath_profile(engine, user, options, json));
  CALL("mute", footpath_mute(engine, user, options));
  CALL("train", footpath_train(engine, options, progress, NULL, json));
  CALL("models", footpath_models(engine, json));
  CALL("drop_model", footpath_drop_model(engine, text(step, "model")));
  CALL("clusters", footpath_clusters(engine, options, json));
  CALL("segment", footpath_segment(engine, query, json));
  CALL("evaluate", footpath_evaluate(engine, options, progress, NULL, json));
  CALL("report", footpath_report(engine, options, write_to, progress, out->stream, json));
  CALL("pack", footpath_pack(engine, options, write_parcel, progress, out->stream));
  CALL("unpack", footpath_unpack(engine, held, held_size, progress, NULL, json));
  CALL("count_shards",
       footpath_count_shards(engine, held, json_object_get(step, "earlier") ? held_size : 0,
                             options, write_parcel, progress, out->stream, json));
  CALL("sum_shard",
       footpath_sum_shard(engine, held, held_size, options, write_parcel, progress, out->stream));
  CALL("merge_shards",
       footpath_merge_shards(engine, held, held_size, options, progress, NULL, json));
  CALL("recommend", recommend(step, &out->value));
  CALL("recommend_json",
       footpath_recommend_json(engine, text(step, "text"), text(step, "defaults"), &out->text));
  CALL("recommend_all", footpath_recommend_all(engine, query, write_to, progress, out->stream));
  CALL("audience", footpath_audience(engine, text(step, "item"), options, progress, NULL, json));
  CALL("start_experiment",
       footpath_start_experiment(engine, text(step, "name"), dump(step, "definition"), json));
  CALL("stop_experiment", footpath_stop_experiment(engine, text(step, "name"), json));
  CALL("results", footpath_results(engine, options, json));
  fprintf(stderr, "no such call: %s\n", text(step, "call"));
  exit(1);
}

static json_t* reply_to(const json_t* step) {
  char* sent = NULL;
  size_t size = 0;
  outputs out = {.stream = open_memstream(&sent, &size)};
  parcel_sizes = json_array();
  footpath_error* error = play(step, &out);
  fclose(out.stream);
  if (out.json != NULL) out.value = json_loads(out.json, 0, NULL);
  if (out.text != NULL) out.value = json_string(out.text);
  if (error == NULL && json_array_size(parcel_sizes) > 0) {
    held = sent;
    held_size = size;
    out.value = json_pack("{sosO?}", "sizes", parcel_sizes, "report", out.value);
  } else if (size > 0) {
    json_t* page = json_stringn(sent, size);
    out.value = out.value ? json_pack("{soso}", "summary", out.value, "page", page) : page;
  }
  /* Of these, bindings give one key alone. */
  const char* call = text(step, "call");
  if (strcmp(call, "models") == 0 || strcmp(call, "segment") == 0) {
    out.value = json_object_get(out.value, call);
  }
  if (strcmp(call, "audience") == 0) out.value = json_object_get(out.value, "users");

  json_t* reply = error == NULL ? json_pack("{sO?}", "result", out.value)
                                : json_pack("{ssss}", "error", footpath_error_name(error),
                                            "message", footpath_error_message(error));
  footpath_error_free(error);
  footpath_free(out.json);
  footpath_free(out.text);
  return reply;
}

int main(void) {
  const json_t* step = NULL;
  while ((step = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL)) != NULL) {
    json_dumpf(reply_to(step), stdout, 0);
    putchar('\n');
  }
  return 0;
}
