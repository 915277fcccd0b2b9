/* Offers the most viewed items, with every ability that plugin.h has. It keeps the whole contract,
 * but for the one fault that its setting "fault" names. */
#include <footpath/plugin.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOST_ITEMS 1024
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* The form of a model, a state and a shard alike. */
typedef struct table {
  uint32_t item_count;
  uint32_t shard;
  uint32_t views[MOST_ITEMS];
} table;

typedef struct model {
  const fp_host* host;
  table counts;
  fp_clue clues[MOST_ITEMS];
  uint32_t queries;
  table fitted;
  uint32_t followed; /* since the tail was started */
  int is_spoilt;
} model;

static const model* loaded_last;

static int has(const fp_host* host, const char* fault) {
  return strcmp(host->setting_text(host, "fault"), fault) == 0;
}

static fp_status fail(fp_error* error, const char* why) {
  snprintf(error->message, sizeof error->message, "%s", why);
  return FP_FAILED;
}

static fp_status write_text(fp_writer writer, const char* text) {
  writer.write(writer.context, text, strlen(text));
  return FP_OK;
}

static fp_status write_table(const fp_job* job, const table* counts) {
  job->model.write(job->model.context, counts, sizeof *counts);
  return FP_OK;
}

static int read_table(fp_bytes bytes, table* counts) {
  if (bytes.size != sizeof *counts) return 0;
  memcpy(counts, bytes.data, sizeof *counts);
  return counts->item_count <= MOST_ITEMS;
}

static void tally(const fp_sessions* sessions, uint32_t amount, table* counts) {
  for (uint64_t at = 0; at < sessions->starts[sessions->count]; ++at) {
    counts->views[sessions->items[at]] += amount;
  }
}

static fp_status fit(const fp_host* host, const fp_view* view, const fp_job* job, fp_error* error) {
  static uint32_t fits;
  const fp_sessions* sessions = view->sessions;
  if (has(host, "crash") && sessions->count == 0) raise(SIGSEGV);
  if (has(host, "exit") && sessions->count == 0) _exit(0);
  if (has(host, "chatter")) printf("fitting\n");
  if (has(host, "chatter")) fflush(stdout);
  while (has(host, "hang")) job->progress(job->context, "fitting", 0, 0);
  if (has(host, "needs data") && sessions->count == 0) return fail(error, "no data");
  if (has(host, "needs no vectors") && view->item_count > 0 &&
      view->item(view, 0)->vector != NULL) {
    return fail(error, "it has vectors");
  }
  if (has(host, "needs two") && sessions->count == 1) return fail(error, "one session");
  if (has(host, "needs times") && sessions->count > 0 && sessions->times[0] < FP_FIRST_TIME) {
    return fail(error, "no times");
  }
  if (has(host, "needs short") && sessions->count > 0 && sessions->starts[1] > 100) {
    return fail(error, "too long");
  }
  if (view->item_count > MOST_ITEMS) return fail(error, "too many items");
  for (int step = 0; step < 3 && !has(host, "silent"); ++step) {
    const int heeded = !has(host, "deaf") || step < 2;
    if (job->progress(job->context, "fitting", 0, 0) && heeded) return FP_CANCELLED;
  }
  table counts = {.item_count = view->item_count};
  tally(sessions, 1, &counts);
  if (has(host, "typo")) host->setting_number(host, "fualt");
  for (uint32_t item = 0; item < view->item_count && has(host, "short vector"); ++item) {
    const fp_item* content = view->item(view, item);
    if (content->vector == NULL) continue;
    float* numbers = malloc(content->vector_size * sizeof *numbers);
    content->vector(content, numbers, error);
    /* Only a sanitizer sees this, since the allocator rounds up. */
    const volatile float past_the_end = numbers[content->vector_size];
    (void)past_the_end;
    free(numbers);
  }
  if (has(host, "threads")) counts.views[MOST_ITEMS - 1] = host->thread_count - 1;
  if (has(host, "unsteady")) counts.views[MOST_ITEMS - 1] = ++fits;
  return write_table(job, &counts);
}

static fp_status load(const fp_host* host, fp_bytes bytes, void** out, fp_error* error) {
  table counts;
  if (!read_table(bytes, &counts)) {
    if (has(host, "trusting")) abort();
    return fail(error, "the bytes are damaged");
  }
  model* self = calloc(1, sizeof *self);
  if (self == NULL) return fail(error, "out of memory");
  self->host = host;
  self->counts = self->fitted = counts;
  for (uint32_t item = 0; item < counts.item_count; ++item) {
    const float signal = (float)counts.views[item] * (has(host, "signal") ? 2.0F : 1.0F);
    self->clues[item] = (fp_clue){item, FP_NONE, {signal}};
  }
  loaded_last = *out = self;
  return FP_OK;
}

static void unload(void* self) {
  if (loaded_last == self) loaded_last = NULL;
  free(self);
}

/* The most viewed item that is not yet `taken`, or FP_NONE. */
static uint32_t best_item(const table* counts, const char* taken, int last_of_ties) {
  uint32_t best = FP_NONE;
  for (uint32_t item = 0; item < counts->item_count; ++item) {
    const uint32_t views = taken[item] ? 0 : counts->views[item];
    if (views == 0) continue;
    if (best == FP_NONE || views + last_of_ties > counts->views[best]) best = item;
  }
  return best;
}

static fp_status recommend(const void* opaque, const fp_query* query, fp_hits* hits,
                           fp_error* error) {
  const model* self = opaque;
  const fp_host* host = self->host;
  const table* counts = has(host, "global") && loaded_last ? &loaded_last->counts : &self->counts;
  const fp_sessions* visits = query->visits;
  if (counts->item_count != query->item_count) return fail(error, "the items are others");
  if (has(host, "unknown") && visits->starts[1] > 0 && counts->views[visits->items[0]] == 0) {
    return fail(error, "no one has viewed that");
  }
  const int masks_late = has(host, "late mask");
  const int masks_never = has(host, "no mask");
  char taken[MOST_ITEMS];
  for (uint32_t item = 0; item < counts->item_count; ++item) {
    taken[item] = !masks_late && !masks_never && !((query->allowed[item / 64] >> (item % 64)) & 1);
  }
  float scale = has(host, "prefix") ? (float)hits->capacity : 1;
  if (has(host, "live prefix") && self->followed > 0) scale = (float)hits->capacity;
  if (has(host, "profile") && query->profile.size > 0) scale = 2;
  if (has(host, "stateful")) scale = (float)__sync_add_and_fetch(&((model*)opaque)->queries, 1);
  const uint32_t stride = has(host, "stride") ? sizeof(fp_hit) : hits->stride;
  const uint32_t room = hits->capacity == 0 && has(host, "overrun") ? 1 : hits->capacity;
  const int last_of_ties = has(host, "ties") || (has(host, "live ties") && self->followed > 0);
  hits->count = 0;
  for (uint32_t round = 0; round < room; ++round) {
    const uint32_t item = best_item(counts, taken, last_of_ties);
    if (item == FP_NONE) break;
    taken[item] = 1;
    if (!masks_never && !((query->allowed[item / 64] >> (item % 64)) & 1)) continue;
    fp_hit* hit = (fp_hit*)((char*)hits->hits + ((size_t)hits->count++ * stride));
    *hit = (fp_hit){item, (float)counts->views[item] * scale, FP_NONE, 0, NULL};
  }
  return FP_OK;
}

static fp_status score(const void* opaque, const fp_query* query, const uint32_t* candidates,
                       uint32_t count, float* scores, fp_error* error) {
  const model* self = opaque;
  (void)query, (void)error;
  for (uint32_t at = 0; at < count; ++at) {
    scores[at] = (float)self->counts.views[has(self->host, "score") ? at : candidates[at]];
  }
  return FP_OK;
}

static fp_status count_shard(const fp_host* host, fp_bytes earlier, const fp_change* change,
                             uint32_t shard, uint32_t shard_count, const fp_job* job,
                             fp_error* error) {
  table old = {.shard = shard};
  table counts = {.item_count = change->added->item_count, .shard = shard};
  if (earlier.size > 0 && !read_table(earlier, &old)) return fail(error, "damaged counts");
  for (uint32_t item = 0; item < change->old_item_count; ++item) {
    counts.views[change->renumber[item]] = old.views[item];
  }
  if (old.shard == shard) {
    tally(change->added->sessions, 1, &counts);
    if (!has(host, "no removal")) tally(change->removed, UINT32_MAX, &counts);
  }
  for (uint32_t item = 0; item < counts.item_count && !has(host, "every row"); ++item) {
    if (item % shard_count != shard) counts.views[item] = 0;
  }
  return write_table(job, &counts);
}

static fp_status update(const fp_host* host, fp_bytes old, fp_bytes state, const fp_change* change,
                        const fp_job* job, fp_error* error) {
  (void)state;
  if (has(host, "stale")) return write_table(job, (const table*)old.data);
  return count_shard(host, old, change, 0, 1, job, error);
}

static fp_status sum(const fp_host* host, const fp_bytes* parts, uint32_t count, const fp_job* job,
                     fp_error* error) {
  table total = {0};
  (void)host;
  for (uint32_t at = 0; at < count; ++at) {
    table part;
    if (!read_table(parts[at], &part)) return fail(error, "damaged counts");
    total.item_count = part.item_count;
    for (uint32_t item = 0; item < part.item_count; ++item) total.views[item] += part.views[item];
  }
  return write_table(job, &total);
}

static fp_status prune(const fp_host* host, fp_bytes counts, const fp_job* job, fp_error* error) {
  return sum(host, &counts, 1, job, error);
}

static fp_status explain(const void* opaque, const fp_query* query, const fp_hits* hits,
                         fp_writer json, fp_error* error) {
  (void)query, (void)error;
  write_text(json, "[{}");
  for (uint32_t at = 1; at < hits->count && !has(((const model*)opaque)->host, "why"); ++at) {
    write_text(json, ",{}");
  }
  return write_text(json, "]");
}

static fp_status gather(const void* opaque, const fp_query* query, fp_clues* clues,
                        fp_error* error) {
  (void)error;
  clues->clues = ((const model*)opaque)->clues;
  clues->count = query->item_count;
  return FP_OK;
}

static fp_status put_item(void* opaque, uint32_t item, const fp_item* content, fp_error* error) {
  model* self = opaque;
  (void)content;
  if (item >= MOST_ITEMS) return fail(error, "too many items");
  if (item == self->counts.item_count && !has(self->host, "closed")) ++self->counts.item_count;
  return FP_OK;
}

static fp_status start(void* opaque, uint32_t fitted_count, uint32_t item_count, fp_bytes saved,
                       fp_error* error) {
  model* self = opaque;
  table counts = has(self->host, "sticky") ? self->counts : self->fitted;
  (void)fitted_count, (void)item_count;
  if (saved.size > 0 && !has(self->host, "amnesia") && !read_table(saved, &counts)) {
    if (has(self->host, "trusting tail")) abort();
    self->is_spoilt = has(self->host, "spoilt");
    return fail(error, "the tail is damaged");
  }
  if (!self->is_spoilt) memcpy(self->counts.views, counts.views, sizeof counts.views);
  self->followed = 0;
  return FP_OK;
}

static fp_status follow(void* opaque, const fp_event* event, fp_error* error) {
  model* self = opaque;
  const fp_host* host = self->host;
  if (event->item >= (has(host, "fitted items") ? self->fitted.item_count : MOST_ITEMS)) {
    return fail(error, "that item is new");
  }
  if (has(host, "hurried") && (event->flags & FP_EVENT_HURRIED)) return FP_OK;
  if (has(host, "needs a fit") && self->fitted.item_count == 0) return FP_OK;
  ++self->followed;
  self->counts.views[event->item] += has(host, "unsaved") ? self->followed : 1;
  return FP_OK;
}

static fp_status save(const void* opaque, fp_writer saved, fp_error* error) {
  const model* self = opaque;
  (void)error;
  saved.write(saved.context, &self->counts, sizeof self->counts);
  for (uint32_t at = has(self->host, "hoard") ? self->followed : 0; at > 0; --at) {
    saved.write(saved.context, &at, sizeof at);
  }
  return FP_OK;
}

static fp_status list(const void* opaque, fp_group_sink sink, void* context, fp_writer quality,
                      fp_error* error) {
  static const uint32_t members[] = {0, 1};
  const fp_group group = {sizeof group, COUNT_OF(members), 0, members, NULL, NULL};
  (void)quality, (void)error;
  if (!has(((const model*)opaque)->host, "unlisted")) sink(context, &group);
  return FP_OK;
}

static fp_status fold(const void* opaque, const fp_query* query, fp_writer profile,
                      fp_error* error) {
  (void)opaque, (void)query, (void)error;
  return write_text(profile, "anyone");
}

static fp_status describe(const void* opaque, const fp_query* query, fp_writer json,
                          fp_error* error) {
  (void)query, (void)error;
  const int nameless = has(((const model*)opaque)->host, "nameless");
  return write_text(json, nameless ? "{\"classes\": [{}]}" : "{\"classes\": []}");
}

static fp_status cluster(const fp_host* host, const fp_vectors* vectors, const fp_job* job,
                         uint32_t* labels, fp_error* error) {
  if (job->progress(job->context, "clustering", 0, 0) && !has(host, "deaf clusterer")) {
    return FP_CANCELLED;
  }
  if (has(host, "needs rows") && vectors->row_count == 0) return fail(error, "no rows");
  for (uint32_t row = 0; row < vectors->row_count; ++row) {
    labels[row] = (row % 2) * (has(host, "gaps") ? 2 : 1);
  }
  return FP_OK;
}

const fp_plugin* footpath_plugin_entry(void) {
  static const fp_recommender recommender = {sizeof recommender, fit,  load, unload,
                                             recommend,          score};
  static const fp_updater updater = {sizeof updater, update};
  static const fp_sharder sharder = {sizeof sharder, count_shard, sum, prune, sum};
  static const fp_explainer explainer = {sizeof explainer, explain};
  static const fp_signals signals = {sizeof signals, gather};
  static const fp_catalogue catalogue = {sizeof catalogue, put_item};
  static const fp_groups groups = {sizeof groups, FP_GROUPS_OF_ITEMS, list, NULL};
  static const fp_profiler profiler = {sizeof profiler, fold, describe};
  static const fp_tail tail = {sizeof tail, FP_TAIL_STANDS_ALONE, 0, start, follow, save};
  static const fp_clusterer clusterer = {sizeof clusterer, cluster};
  static const fp_offer offers[] = {{FP_RECOMMENDER, &recommender},
                                    {FP_UPDATER, &updater},
                                    {FP_SHARDER, &sharder},
                                    {FP_EXPLAINER, &explainer},
                                    {FP_SIGNALS, &signals},
                                    {FP_CATALOGUE, &catalogue},
                                    {FP_GROUPS, &groups},
                                    {FP_PROFILER, &profiler},
                                    {FP_CLUSTERER, &clusterer},
                                    {FP_TAIL, &tail},
                                    {NULL, NULL}};
  static fp_plugin plugin = {
      sizeof plugin,
      FP_ABI_VERSION,
      "faulty",
      "Breaks the contract as it is told to",
      "[{\"name\": \"fault\", \"type\": \"text\", \"default\": \"\", \"help\": \"Which one\"}]",
      offers};
  /* The entry is read before there are settings, so its faults come from the environment. */
  const char* fault = getenv("FAULTY_ENTRY");
  if (fault == NULL) return &plugin;
  if (strcmp(fault, "crash") == 0) abort();
  if (strcmp(fault, "future") == 0) plugin.abi_version += 1;
  if (strcmp(fault, "no recommender") == 0) plugin.offers += 1;
  if (strcmp(fault, "bad try") == 0) {
    plugin.settings =
        "[{\"name\": \"k\", \"type\": \"integer\", \"default\": 1, \"max\": 5, \"tune\": [2, 9]}]";
  }
  if (strcmp(fault, "no help") == 0) {
    plugin.settings = "[{\"name\": \"fault\", \"type\": \"text\", \"default\": \"\"}]";
  }
  return &plugin;
}
