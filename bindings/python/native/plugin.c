/* A plugin whose functions call footpath.recommender's Adapter. Python is given only copies, so it
 * may keep them. */
#include "native.h"

/* These need Python.h first. */
#include <stdio.h>
#include <stdlib.h>

typedef struct Plugin {
  PyObject base;
  fp_plugin entry;
  PyObject* arguments; /* they own the entry's text, and the next two */
  PyObject* adapter;
  PyObject* setting_names;
} Plugin;

typedef struct Model {
  const Plugin* plugin;
  PyObject* loaded; /* the adapter's key for it */
} Model;

/* The arguments of any function of fp_recommender, and the step that does its work. */
typedef struct Call {
  bool (*step)(struct Call* call);
  const Plugin* plugin;
  const fp_host* host;
  const fp_view* view;
  const fp_job* job;
  fp_bytes bytes;
  PyObject* loaded;
  const fp_query* query;
  fp_hits* hits;
  fp_error* error;
  fp_status status;
} Call;

static const Plugin* plugin_of(const fp_host* host) {
  return (const Plugin*)((const char*)host->plugin - offsetof(Plugin, entry));
}

static fp_status fail(fp_error* error, fp_status status, const char* message) {
  snprintf(error->message, sizeof error->message, "%s", message);
  return status;
}

static PyObject* take_exception(void) {
  PyObject* type = NULL;
  PyObject* exception = NULL;
  PyObject* traceback = NULL;
  PyErr_Fetch(&type, &exception, &traceback);
  PyErr_NormalizeException(&type, &exception, &traceback);
  if (traceback != NULL) PyException_SetTraceback(exception, traceback);
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  return exception;
}

/* Ctrl-C may land while an exception is being noted, and then takes its place. */
static void note_failure(Call* call) {
  for (int attempt = 0; attempt < 2; ++attempt) {
    PyObject* noted = PyObject_CallMethod(call->plugin->adapter, "failed", "N", take_exception());
    int stops = 0;
    const char* message = NULL;
    const bool is_noted = noted != NULL && PyArg_ParseTuple(noted, "py", &stops, &message);
    if (is_noted) call->status = fail(call->error, stops ? FP_CANCELLED : FP_FAILED, message);
    Py_XDECREF(noted);
    if (is_noted) return;
  }
  PyErr_WriteUnraisable(call->plugin->adapter);
  call->status = fail(call->error, FP_FAILED, "it raised an exception");
}

static void take_step(void* context) {
  Call* call = context;
  if (!call->step(call)) note_failure(call);
}

/* A blend would go on without a member that failed, and store a model that lacks it. */
static fp_status run(Call* call) {
  return with_gil(take_step, call) ? call->status
                                   : fail(call->error, FP_CANCELLED, "Python is exiting");
}

/* Each as a number and as text, since only the adapter knows its type. */
static PyObject* settings_of(const Call* call) {
  const fp_host* host = call->host;
  PyObject* names = call->plugin->setting_names;
  PyObject* all = PyList_New(0);
  for (Py_ssize_t at = 0; all != NULL && at < PyTuple_Size(names); ++at) {
    const char* name = PyUnicode_AsUTF8AndSize(PyTuple_GetItem(names, at), NULL);
    all = appended(all, name == NULL ? NULL
                                     : Py_BuildValue("ds", host->setting_number(host, name),
                                                     host->setting_text(host, name)));
  }
  return all;
}

/* The order of footpath.recommender._data.Columns. */
static PyObject* columns_of(const fp_sessions* sessions) {
  const uint64_t count = sessions->count;
  const uint64_t events = sessions->starts[count];
  const bool has_types = HAS_FIELD(sessions, fp_sessions, types) && sessions->types != NULL;
  const fp_bytes columns[] = {{(const uint8_t*)sessions->starts, (count + 1) * sizeof(uint64_t)},
                              {(const uint8_t*)sessions->users, count * sizeof(uint32_t)},
                              {(const uint8_t*)sessions->items, events * sizeof(uint32_t)},
                              {(const uint8_t*)sessions->times, events * sizeof(int64_t)},
                              {(const uint8_t*)sessions->weights, events * sizeof(float)},
                              {has_types ? (const uint8_t*)sessions->types : NULL,
                               has_types ? events * sizeof(uint32_t) : 0}};
  PyObject* all = PyList_New(0);
  for (size_t at = 0; all != NULL && at < sizeof columns / sizeof *columns; ++at) {
    all = appended(all, bytes_of(columns[at].data, columns[at].size));
  }
  return all;
}

static bool fit_step(Call* call) {
  PyObject* module = PyImport_ImportModule("footpath._native");
  PyObject* type = module == NULL ? NULL : PyObject_GetAttrString(module, "Fit");
  PyObject* fit = type == NULL ? NULL : new_fit(type, call->view, call->job);
  PyObject* settings = fit == NULL ? NULL : settings_of(call);
  PyObject* model =
      settings == NULL
          ? NULL
          : PyObject_CallMethod(call->plugin->adapter, "run", "sOONIII", "fit", settings, fit,
                                columns_of(call->view->sessions), call->view->item_count,
                                call->view->user_count, call->host->thread_count);
  char* data = NULL;
  Py_ssize_t size = 0;
  const bool succeeded =
      model == Py_None || (model != NULL && PyBytes_AsStringAndSize(model, &data, &size) == 0);
  if (model == Py_None) call->status = fail(call->error, FP_CANCELLED, "cancelled");
  if (data != NULL) call->job->model.write(call->job->model.context, data, (uint64_t)size);
  Py_XDECREF(model);
  Py_XDECREF(settings);
  Py_XDECREF(fit);
  Py_XDECREF(type);
  Py_XDECREF(module);
  return succeeded;
}

static bool load_step(Call* call) {
  PyObject* settings = settings_of(call);
  if (settings == NULL) return false;
  call->loaded = PyObject_CallMethod(
      call->plugin->adapter, "run", "sNN", "load", settings,
      PyByteArray_FromStringAndSize((const char*)call->bytes.data, (Py_ssize_t)call->bytes.size));
  return call->loaded != NULL;
}

static bool unload_step(Call* call) {
  PyObject* nothing =
      PyObject_CallMethod(call->plugin->adapter, "run", "sN", "unload", call->loaded);
  Py_XDECREF(nothing);
  return nothing != NULL;
}

static bool recommend_step(Call* call) {
  const fp_query* query = call->query;
  PyObject* columns = columns_of(query->visits);
  if (columns == NULL) return false;
  const uint64_t words = ((uint64_t)query->item_count + 63) / 64;
  PyObject* answer = PyObject_CallMethod(
      call->plugin->adapter, "run", "sONINIIL", "recommend", call->loaded, columns,
      query->item_count, bytes_of(query->allowed, words * sizeof(uint64_t)), call->hits->capacity,
      query->flags, HAS_FIELD(query, fp_query, now) ? query->now : 0LL);
  PyObject* items = NULL;
  PyObject* scores = NULL;
  unsigned long long work = 0;
  const bool succeeded = answer != NULL && PyArg_ParseTuple(answer, "SSK", &items, &scores, &work);
  if (succeeded) {
    fp_hits* hits = call->hits;
    const size_t count = (size_t)PyBytes_Size(items) / sizeof(uint32_t);
    for (; hits->count < count && hits->count < hits->capacity; ++hits->count) {
      fp_hit* hit = (fp_hit*)((char*)hits->hits + ((size_t)hits->count * hits->stride));
      hit->item = ((const uint32_t*)PyBytes_AsString(items))[hits->count];
      hit->score = ((const float*)PyBytes_AsString(scores))[hits->count];
    }
    hits->work = work;
  }
  Py_XDECREF(answer);
  return succeeded;
}

static fp_status fit_model(const fp_host* host, const fp_view* view, const fp_job* job,
                           fp_error* error) {
  return run(&(Call){fit_step, plugin_of(host), host, view, job, .error = error});
}

static fp_status load_model(const fp_host* host, fp_bytes bytes, void** out, fp_error* error) {
  Model* model = malloc(sizeof(Model));
  if (model == NULL) return fail(error, FP_FAILED, "out of memory");
  Call call = {load_step, plugin_of(host), host, .bytes = bytes, .error = error};
  const fp_status status = run(&call);
  if (status != FP_OK) {
    free(model);
    return status;
  }
  *model = (Model){call.plugin, call.loaded};
  *out = model;
  return FP_OK;
}

static void unload_model(void* given) {
  Model* model = given;
  fp_error ignored;
  run(&(Call){unload_step, model->plugin, .loaded = model->loaded, .error = &ignored});
  free(model);
}

static fp_status ask_model(const void* given, const fp_query* query, fp_hits* hits,
                           fp_error* error) {
  const Model* model = given;
  if (hits->capacity == 0) return FP_OK;
  return run(&(Call){recommend_step, model->plugin, .loaded = model->loaded, .query = query,
                     .hits = hits, .error = error});
}

static const fp_recommender recommender = {sizeof recommender, fit_model, load_model, unload_model,
                                           ask_model};
static const fp_offer offers[] = {{FP_RECOMMENDER, &recommender}, {0}};

static PyObject* plugin_new(PyTypeObject* type, PyObject* arguments,
                            PyObject* Py_UNUSED(keywords)) {
  fp_plugin entry = {sizeof entry, FP_ABI_VERSION, .offers = offers};
  PyObject* names = NULL;
  PyObject* adapter = NULL;
  if (!PyArg_ParseTuple(arguments, "sssO!O", &entry.name, &entry.description, &entry.settings,
                        &PyTuple_Type, &names, &adapter)) {
    return NULL;
  }
  Plugin* plugin = (Plugin*)PyType_GenericAlloc(type, 0);
  if (plugin != NULL) *plugin = (Plugin){plugin->base, entry, Py_NewRef(arguments), adapter, names};
  return (PyObject*)plugin;
}

static int plugin_traverse(Plugin* plugin, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(&plugin->base));
  Py_VISIT(plugin->arguments);
  return 0;
}

static void plugin_dealloc(Plugin* plugin) {
  PyTypeObject* type = Py_TYPE(&plugin->base);
  PyObject_GC_UnTrack(plugin);
  Py_DECREF(plugin->arguments);
  PyObject_GC_Del(plugin);
  Py_DECREF(type);
}

static PyObject* plugin_address(Plugin* plugin, void* Py_UNUSED(closure)) {
  return PyLong_FromVoidPtr(&plugin->entry);
}

static PyGetSetDef plugin_getters[] = {{"address", (getter)plugin_address}, {0}};
static PyType_Slot plugin_slots[] = {{Py_tp_new, plugin_new},
                                     {Py_tp_traverse, plugin_traverse},
                                     {Py_tp_dealloc, plugin_dealloc},
                                     {Py_tp_getset, plugin_getters},
                                     {0}};

PyType_Spec plugin_spec = {"footpath._native.Plugin", sizeof(Plugin), 0,
                           Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC, plugin_slots};
