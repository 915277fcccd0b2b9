/* A plugin that ranks items in the order of their numbers, and misbehaves on request. */
#include <footpath/plugin.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#ifndef PROBE_ABI
#define PROBE_ABI FP_ABI_VERSION
#endif

static int has_fault(const fp_host* host, const char* fault) {
  return strcmp(host->setting_text(host, "fault"), fault) == 0;
}

static fp_status fail(fp_error* error) {
  snprintf(error->message, sizeof error->message, "asked to fail");
  return FP_FAILED;
}

static fp_status fit(const fp_host* host, const fp_view* view, const fp_job* job, fp_error* error) {
  job->model.write(job->model.context, &view->item_count, sizeof view->item_count);
  if (job->progress(job->context, "probing", 0, 1) != 0) return FP_CANCELLED;
  return has_fault(host, "fit") ? fail(error) : FP_OK;
}

static fp_status load(const fp_host* host, fp_bytes bytes, void** model, fp_error* error) {
  *model = (void*)host;
  return bytes.size == 0 || has_fault(host, "load") ? fail(error) : FP_OK;
}

static void unload(void* model) { (void)model; }

/* Faults show only when the live session is not empty. */
static fp_status recommend(const void* model, const fp_query* query, fp_hits* hits,
                           fp_error* error) {
  const fp_host* host = model;
  const double known = host->setting_number(host, "known");
  for (uint32_t item = 0; item < query->item_count && item < known && hits->count < hits->capacity;
       ++item) {
    if (((query->allowed[item / 64] >> (item % 64)) & 1U) == 0) continue;
    hits->hits[hits->count].item = item;
    hits->hits[hits->count++].score = 1.0F / (float)(item + 1);
  }
  if (query->visits->starts[query->visits->count] == 0) return FP_OK;
  if (has_fault(host, "range")) hits->hits[0].item = query->item_count;
  if (has_fault(host, "seen")) hits->hits[0].item = query->visits->items[0];
  if (has_fault(host, "nan")) hits->hits[0].score = NAN;
  if (has_fault(host, "twice")) hits->hits[1].item = hits->hits[0].item;
  if (has_fault(host, "order")) hits->hits[1].score = 2;
  if (has_fault(host, "cause")) hits->hits[0].cause = query->item_count;
  if (has_fault(host, "count")) hits->count = hits->capacity + 1;
  return has_fault(host, "recommend") ? fail(error) : FP_OK;
}

const fp_plugin* footpath_plugin_entry(void) {
  static const fp_recommender table = {sizeof table, fit, load, unload, recommend, NULL};
  static const fp_offer offers[] = {{"future/7", &table}, {FP_RECOMMENDER, &table}, {NULL, NULL}};
  static const fp_plugin plugin = {
      sizeof plugin,
      PROBE_ABI,
      "probe",
      "Ranks items by number",
      "[{\"name\": \"fault\", \"type\": \"text\", \"default\": \"\", \"help\": \"What goes "
      "wrong\"},"
      " {\"name\": \"known\", \"type\": \"integer\", \"default\": 1000000, \"min\": 0,"
      "  \"help\": \"How many items it has an opinion on\"}]",
      offers};
  return &plugin;
}
