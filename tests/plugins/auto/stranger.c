/* Strangers' recommenders, from plugin.h alone. "successor" offers the item after the last one
 * viewed, in order of id, or the one `step` after it. "idler" does the same at a huge cost, and
 * warns of that. "babbler" is sure of items by lot, and "broken" cannot be fitted. */
#include <footpath/plugin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static fp_status fit(const fp_host* host, const fp_view* view, const fp_job* job, fp_error* error) {
  (void)host;
  (void)view;
  if (strcmp(NAME, "idler") == 0) job->warn(job->context, "this will take a while");
  if (strcmp(NAME, "broken") != 0) return FP_OK;
  (void)snprintf(error->message, sizeof error->message, "out of order");
  return FP_FAILED;
}

static fp_status load(const fp_host* host, fp_bytes bytes, void** model, fp_error* error) {
  (void)bytes;
  (void)error;
  uint32_t* const step = malloc(sizeof *step);
  if (step == NULL) return FP_FAILED;
  *step = (uint32_t)host->setting_number(host, "step");
  *model = step;
  return FP_OK;
}

static void unload(void* model) { free(model); }

static fp_status recommend(const void* model, const fp_query* query, fp_hits* hits,
                           fp_error* error) {
  const uint64_t events = query->visits->starts[query->visits->count];
  (void)error;
  hits->count = 0;
  hits->work = strcmp(NAME, "idler") == 0 ? 1000000 : 1;
  if (events > 0 && hits->capacity > 0) {
    const uint32_t last = query->visits->items[events - 1];
    const uint32_t by_lot =
        (uint32_t)((last + 1000 * events) * 2654435761U >> 8) % query->item_count;
    const uint32_t next = strcmp(NAME, "babbler") == 0 ? by_lot : last + *(const uint32_t*)model;
    if (next < query->item_count && ((query->allowed[next / 64] >> (next % 64)) & 1U) != 0) {
      const fp_hit hit = {next, 1, last, FP_NONE, NULL};
      hits->hits[hits->count++] = hit;
    }
  }
  return FP_OK;
}

FP_EXPORT const fp_plugin* footpath_plugin_entry(void) {
  static const fp_recommender table = {sizeof table, fit, load, unload, recommend, NULL};
  static const fp_offer offers[] = {{FP_RECOMMENDER, &table}, {NULL, NULL}};
  static const char settings[] =
      "[{\"name\": \"step\", \"type\": \"integer\", \"default\": 1, \"min\": 1, \"max\": 9,"
      " \"tune\": [2, 3], \"help\": \"How far on\"}]";
  static const fp_plugin plugin = {sizeof plugin, FP_ABI_VERSION, NAME, "A test", settings, offers};
  return &plugin;
}
