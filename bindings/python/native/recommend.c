/* The arguments of Engine.recommend as a footpath_query. */
#include "native.h"

enum {
  LIST_TYPE,
  HIT_TYPE,
  MODEL,
  USER,
  SESSION,
  SIMILAR_TO,
  K,
  OFFSET,
  SEEN,
  FALLBACK,
  CATEGORIES,
  AMONG,
  EXCLUDE,
  BOOST,
  MAX_PER_CATEGORY,
  SESSION_ID,
  HALF_LIFE,
  JSON,
  ARGUMENTS
};

static bool is_word(PyObject* value, const char* word) {
  return PyUnicode_Check(value) && PyUnicode_CompareWithASCIIString(value, word) == 0;
}

static bool read_flags(PyObject* seen, PyObject* fallback, uint32_t* flags) {
  if (is_word(seen, "keep")) {
    *flags |= FOOTPATH_KEEP_SEEN;
  } else if (seen != Py_None && !is_word(seen, "drop")) {
    return refuse(PyUnicode_FromFormat("seen must be 'drop', 'keep' or a list, not %.80R", seen));
  }
  const int without = fallback == Py_None ? 0 : PyObject_Not(fallback);
  if (without > 0) *flags |= FOOTPATH_NO_FALLBACK;
  return without >= 0;
}

static bool read_boost(PyObject* boost, PyObject* kept, footpath_query* query) {
  if (boost == Py_None) return true;
  if (!read_list(boost, "boost", kept, &query->boost_categories)) return false;
  const Py_ssize_t count = (Py_ssize_t)query->boost_categories.count;
  double* factors = allocate(kept, count, sizeof(double));
  PyObject* values = factors == NULL ? NULL : PyMapping_Values(boost);
  if (values == NULL) return false;
  for (Py_ssize_t at = 0; at < count && !PyErr_Occurred(); ++at) {
    PyObject* value = PyList_GetItem(values, at);
    if (value != NULL) factors[at] = PyFloat_AsDouble(value);
  }
  Py_DECREF(values);
  query->boost_factors = factors;
  return !PyErr_Occurred();
}

static bool read_half_life(PyObject* value, double* out) {
  if (value == Py_None) return true;
  *out = PyFloat_AsDouble(value);
  if (*out == -1 && PyErr_Occurred()) {
    PyErr_Clear();
    PyErr_Format(PyExc_TypeError, "half_life must be a number of seconds, not %.80R", value);
    return false;
  }
  return *out > 0 || refuse(PyUnicode_FromFormat("half_life is out of range: %S", value));
}

static bool read_query(PyObject* const* given, PyObject* kept, footpath_query* query) {
  return read_count(given[K], "k", &query->k) &&
         read_count(given[OFFSET], "offset", &query->offset) &&
         read_count(given[MAX_PER_CATEGORY], "max_per_category", &query->max_per_category) &&
         read_text(given[MODEL], "model", kept, &query->model) &&
         read_text(given[USER], "user", kept, &query->user) &&
         read_text(given[SESSION_ID], "session_id", kept, &query->session_id) &&
         read_text(given[JSON], "the query", kept, &query->json) &&
         read_half_life(given[HALF_LIFE], &query->half_life) &&
         read_text(given[SIMILAR_TO], "similar_to", kept, &query->similar_to) &&
         read_list(given[SESSION], "session", kept, &query->session) &&
         read_list(given[CATEGORIES], "categories", kept, &query->categories) &&
         read_list(given[AMONG], "among", kept, &query->among) &&
         read_list(given[EXCLUDE], "exclude", kept, &query->exclude) &&
         read_flags(given[SEEN], given[FALLBACK], &query->flags) &&
         read_boost(given[BOOST], kept, query);
}

PyObject* recommend(Handle* handle, PyObject* const* arguments, Py_ssize_t count) {
  if (count != ARGUMENTS) return PyErr_Format(PyExc_TypeError, "expected %d arguments", ARGUMENTS);
  PyObject* kept = PyList_New(0);
  PyObject* hits = NULL;
  footpath_query query = {.size = sizeof(footpath_query)};
  if (kept != NULL && read_query(arguments, kept, &query) && begin_call(handle)) {
    footpath_answer* answer = NULL;
    PyThreadState* thread = PyEval_SaveThread();
    footpath_error* error = footpath_recommend(handle->engine, &query, &answer);
    PyEval_RestoreThread(thread);
    if (end_call(handle, error)) {
      hits = hits_of(answer, arguments[LIST_TYPE], (PyTypeObject*)arguments[HIT_TYPE]);
    }
  }
  Py_XDECREF(kept);
  return hits;
}
