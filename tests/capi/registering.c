/* An application with a plugin of its own, in plain C. It ranks items by their numbers, upwards or
 * downwards as its context says. */
#include <footpath.h>
#include <footpath/plugin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(holds) expect(holds, __LINE__, #holds)

typedef struct Ranker {
  fp_plugin entry;
  int downwards;
  int loaded_models;
} Ranker;

static void expect(int holds, int line, const char* claim) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\n", line, claim);
  exit(1);
}

static int succeeds(footpath_error* error) {
  if (error != NULL) fprintf(stderr, "%s\n", footpath_error_message(error));
  return error == NULL;
}

static int fails(footpath_error* error, int32_t code, const char* words) {
  const int is_so =
      footpath_error_code(error) == code && strstr(footpath_error_message(error), words) != NULL;
  if (!is_so) fprintf(stderr, "%s\n", footpath_error_message(error));
  footpath_error_free(error);
  return is_so;
}

static fp_status fit(const fp_host* host, const fp_view* view, const fp_job* job, fp_error* error) {
  (void)host, (void)error;
  job->model.write(job->model.context, &view->item_count, sizeof view->item_count);
  return job->progress(job->context, "ranking", 0, 0) == 0 ? FP_OK : FP_CANCELLED;
}

static fp_status load(const fp_host* host, fp_bytes bytes, void** model, fp_error* error) {
  (void)bytes, (void)error;
  Ranker* ranker = (Ranker*)host->plugin;
  ++ranker->loaded_models;
  *model = ranker;
  return FP_OK;
}

static void unload(void* model) { --((Ranker*)model)->loaded_models; }

static fp_status recommend(const void* model, const fp_query* query, fp_hits* hits,
                           fp_error* error) {
  (void)error;
  for (uint32_t place = 0; place < query->item_count && hits->count < hits->capacity; ++place) {
    const uint32_t item = ((const Ranker*)model)->downwards ? query->item_count - 1 - place : place;
    if (((query->allowed[item / 64] >> (item % 64)) & 1U) == 0) continue;
    fp_hit* hit = (fp_hit*)((char*)hits->hits + ((size_t)hits->count++ * hits->stride));
    hit->item = item;
    hit->score = 1.0F / (float)(place + 1);
  }
  return FP_OK;
}

/* On the heap, so that a sanitizer sees any use after its end. */
static Ranker* new_ranker(const char* name, int downwards) {
  static const fp_recommender table = {sizeof table, fit, load, unload, recommend, NULL};
  static const fp_offer offers[] = {{FP_RECOMMENDER, &table}, {NULL, NULL}};
  Ranker* ranker = malloc(sizeof(Ranker));
  EXPECT(ranker != NULL);
  *ranker = (Ranker){{sizeof(fp_plugin), FP_ABI_VERSION, name, "", NULL, offers}, downwards, 0};
  return ranker;
}

static int is_first(footpath_engine* engine, const char* model, const char* item) {
  const footpath_query query = {.size = sizeof query, .model = model};
  footpath_answer* answer = NULL;
  EXPECT(succeeds(footpath_recommend(engine, &query, &answer)));
  const int is_so = strcmp(footpath_answer_item(answer, 0), item) == 0;
  footpath_answer_free(answer);
  return is_so;
}

static footpath_engine* open_engine(const char* path) {
  footpath_engine* engine = NULL;
  EXPECT(succeeds(footpath_open(path, "{\"threads\": 1}", &engine)));
  return engine;
}

static void it_serves_until_replaced_and_is_let_go_at_close(const char* path) {
  footpath_engine* engine = open_engine(path);
  const footpath_event events[] = {{.size = sizeof(footpath_event), .user = "u", .item = "a"},
                                   {.size = sizeof(footpath_event), .user = "u", .item = "z"}};
  EXPECT(succeeds(footpath_observe(engine, events, 2)));
  Ranker* upwards = new_ranker("own", 0);
  Ranker* downwards = new_ranker("own", 1);
  EXPECT(succeeds(footpath_register_plugin(engine, &upwards->entry)));
  EXPECT(succeeds(footpath_train(engine, "{\"model\": \"own\"}", NULL, NULL, NULL)));
  EXPECT(is_first(engine, "own", "a") && upwards->loaded_models == 1);

  EXPECT(succeeds(footpath_register_plugin(engine, &downwards->entry)));
  EXPECT(is_first(engine, "own", "z"));
  EXPECT(upwards->loaded_models == 0 && downwards->loaded_models == 1);
  footpath_close(engine);
  EXPECT(downwards->loaded_models == 0);
  free(upwards);
  free(downwards);
}

static void it_belongs_to_one_engine(const char* path) {
  footpath_engine* with = open_engine(path);
  footpath_engine* without = open_engine(path);
  Ranker* ranker = new_ranker("own", 1);
  const char* query = "{\"model\": \"own\"}";
  const char* lack = "needs the plugin \"own\"";
  EXPECT(fails(footpath_recommend_json(with, query, NULL, NULL), FOOTPATH_NOT_FOUND, lack));
  EXPECT(succeeds(footpath_register_plugin(with, &ranker->entry)));
  EXPECT(is_first(with, "own", "z"));
  EXPECT(fails(footpath_recommend_json(without, query, NULL, NULL), FOOTPATH_NOT_FOUND, lack));
  footpath_close(with);
  footpath_close(without);
  free(ranker);
}

static void a_refused_one_is_not_kept(const char* path) {
  footpath_engine* engine = open_engine(path);
  Ranker* ranker = new_ranker("popular", 0);
  fp_plugin* entry = &ranker->entry;
  EXPECT(fails(footpath_register_plugin(engine, entry), FOOTPATH_INVALID_ARGUMENT, "has the name"));
  entry->name = "Own";
  EXPECT(fails(footpath_register_plugin(engine, entry), FOOTPATH_PLUGIN, "lower-case"));
  entry->name = "own";
  entry->settings = "[{}]";
  EXPECT(fails(footpath_register_plugin(engine, entry), FOOTPATH_PLUGIN, "must be declared"));
  entry->abi_version = FP_ABI_VERSION + 1;
  EXPECT(fails(footpath_register_plugin(engine, entry), FOOTPATH_TOO_NEW, "upgrade"));
  EXPECT(fails(footpath_register_plugin(NULL, entry), FOOTPATH_INVALID_ARGUMENT, "engine"));
  EXPECT(fails(footpath_register_plugin(engine, NULL), FOOTPATH_INVALID_ARGUMENT, "plugin"));
  free(ranker);
  EXPECT(fails(footpath_train(engine, "{\"model\": \"own\"}", NULL, NULL, NULL), FOOTPATH_NOT_FOUND,
               "no plugin named \"own\""));
  footpath_close(engine);
}

static int report_has(const Ranker* ranker, const char* words) {
  char* report = NULL;
  EXPECT(succeeds(footpath_check_plugin_entry(&ranker->entry, NULL, NULL, NULL, &report)));
  const int has = strstr(report, words) != NULL;
  footpath_free(report);
  return has;
}

static void it_can_be_checked(void) {
  Ranker* ranker = new_ranker("own", 0);
  EXPECT(report_has(ranker, "concurrent queries") && !report_has(ranker, "\"passed\":false"));
  EXPECT(ranker->loaded_models == 0);
  ranker->entry.offers = NULL;
  EXPECT(report_has(ranker, "no list of offers"));
  free(ranker);
}

int main(int count, char** arguments) {
  EXPECT(count == 2);
  const char* path = arguments[1];
  remove(path);
  it_serves_until_replaced_and_is_let_go_at_close(path);
  it_belongs_to_one_engine(path);
  a_refused_one_is_not_kept(path);
  it_can_be_checked();
  return 0;
}
