/* The items that anyone viewed last, as a Footpath plugin with a tail written by hand, in C99.
 *
 *   cc -O2 -shared -fPIC $(pkg-config --cflags footpath) lately.c -o lately.so
 *
 * The model and the tail are the same list, so a fit is the same as following its views. */
#include <footpath/plugin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A tail must have a bound. */
enum { LENGTH = 100 };

/* The latest first, each item once. Unused places hold FP_NONE. */
typedef struct {
  uint32_t items[LENGTH];
} list;

typedef struct {
  list fitted, live;
} model;

static fp_status fail(fp_error* error, const char* message) {
  snprintf(error->message, sizeof error->message, "%s", message);
  return FP_FAILED;
}

static void move_to_front(list* latest, uint32_t item) {
  size_t at = 0;
  while (at < LENGTH - 1 && latest->items[at] != item) ++at;
  memmove(latest->items + 1, latest->items, at * sizeof item);
  latest->items[0] = item;
}

/* Sessions are taken one after another, which is near enough to the order of time. */
static fp_status fit(const fp_host* host, const fp_view* view, const fp_job* job, fp_error* error) {
  const fp_sessions* sessions = view->sessions;
  const uint64_t views = sessions->starts[sessions->count];
  list latest;
  (void)host, (void)error;
  memset(&latest, 0xff, sizeof latest);
  for (uint64_t at = 0; at < views; ++at) {
    if (at % 65536 == 0 && job->progress(job->context, "listing", at, views)) return FP_CANCELLED;
    move_to_front(&latest, sessions->items[at]);
  }
  job->model.write(job->model.context, &latest, sizeof latest);
  return FP_OK;
}

static fp_status load(const fp_host* host, fp_bytes bytes, void** loaded, fp_error* error) {
  (void)host;
  if (bytes.size != sizeof(list)) return fail(error, "the model is damaged");
  model* self = malloc(sizeof *self);
  if (!self) return fail(error, "out of memory");
  self->fitted = self->live = *(const list*)bytes.data;
  *loaded = self;
  return FP_OK;
}

/* Each number is checked here, so one from damaged bytes does no harm. */
static fp_status recommend(const void* loaded, const fp_query* query, fp_hits* hits,
                           fp_error* error) {
  const model* self = loaded;
  (void)error;
  for (uint32_t at = 0; at < LENGTH && hits->count < hits->capacity; ++at) {
    const uint32_t item = self->live.items[at];
    if (item >= query->item_count || !((query->allowed[item / 64] >> (item % 64)) & 1)) continue;
    fp_hit* hit = (fp_hit*)((char*)hits->hits + (size_t)hits->count++ * hits->stride);
    hit->item = item;
    hit->score = 1.0F / (float)(at + 1);
  }
  return FP_OK;
}

/* ---- The tail ------------------------------------------------------------------------------ */

static fp_status start(void* loaded, uint32_t fitted_count, uint32_t item_count, fp_bytes saved,
                       fp_error* error) {
  model* self = loaded;
  (void)fitted_count, (void)item_count;
  if (saved.size != 0 && saved.size != sizeof(list)) return fail(error, "the tail is damaged");
  self->live = saved.size == 0 ? self->fitted : *(const list*)saved.data;
  return FP_OK;
}

static fp_status follow(void* loaded, const fp_event* event, fp_error* error) {
  (void)error;
  move_to_front(&((model*)loaded)->live, event->item);
  return FP_OK;
}

static fp_status save(const void* loaded, fp_writer saved, fp_error* error) {
  (void)error;
  saved.write(saved.context, &((const model*)loaded)->live, sizeof(list));
  return FP_OK;
}

const fp_plugin* footpath_plugin_entry(void) {
  static const fp_recommender recommender = {sizeof recommender, fit, load, free, recommend, NULL};
  /* Older events than these would hardly be in the list, so the host may pass over them. */
  static const fp_tail tail = {sizeof tail, FP_TAIL_STANDS_ALONE, 10000, start, follow, save};
  static const fp_offer offers[] = {{FP_RECOMMENDER, &recommender}, {FP_TAIL, &tail}, {NULL, NULL}};
  static const fp_plugin plugin = {
      sizeof plugin, FP_ABI_VERSION, "lately", "The items that anyone viewed last", NULL, offers};
  return &plugin;
}
