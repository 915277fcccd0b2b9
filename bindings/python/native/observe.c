/* Columns of Python values as an array of footpath_event. */
#include "native.h"

/* The order of footpath._tables.EVENT_COLUMNS. */
enum {
  USERS,
  SESSIONS,
  ITEMS,
  TYPES,
  TEXTS,
  TIMES,
  WEIGHTS,
  BYTES,
  RATINGS,
  QUANTITIES,
  REQUESTS,
  COLUMNS
};

static bool read_number(PyObject* value, double* out) {
  if (value != Py_None) *out = PyFloat_AsDouble(value);
  return *out != -1 || !PyErr_Occurred();
}

static bool read_event(PyObject* const* columns, Py_ssize_t at, PyObject* kept,
                       footpath_event* event) {
  PyObject* row[COLUMNS];
  for (int column = 0; column < COLUMNS; ++column) {
    row[column] = columns[column] == Py_None ? Py_None : PyTuple_GetItem(columns[column], at);
    if (row[column] == NULL) return false;
  }
  event->size = sizeof(footpath_event);
  if (row[TIMES] != Py_None) event->time = PyLong_AsLongLong(row[TIMES]);
  if (event->time == -1 && PyErr_Occurred()) return false;
  event->has_rating = row[RATINGS] != Py_None;
  return read_number(row[WEIGHTS], &event->weight) && read_number(row[RATINGS], &event->rating) &&
         read_number(row[QUANTITIES], &event->quantity) &&
         read_text(row[USERS], "user", kept, &event->user) &&
         read_text(row[SESSIONS], "session", kept, &event->session) &&
         read_text(row[ITEMS], "item", kept, &event->item) &&
         read_text(row[TYPES], "type", kept, &event->type) &&
         read_text(row[TEXTS], "text", kept, &event->text) &&
         read_text(row[REQUESTS], "request", kept, &event->request) &&
         read_count(row[BYTES], "bytes", &event->bytes);
}

static bool store_rows(Handle* handle, PyObject* const* columns, Py_ssize_t rows, PyObject* kept) {
  footpath_event* events = allocate(kept, rows, sizeof(footpath_event));
  if (events == NULL) return false;
  for (Py_ssize_t at = 0; at < rows; ++at) {
    if (!read_event(columns, at, kept, &events[at])) return false;
  }
  if (!begin_call(handle)) return false;
  PyThreadState* thread = PyEval_SaveThread();
  footpath_error* error = footpath_observe(handle->engine, events, (size_t)rows);
  PyEval_RestoreThread(thread);
  return end_call(handle, error);
}

/* Each column is a tuple, or None. */
PyObject* observe(Handle* handle, PyObject* const* columns, Py_ssize_t count) {
  if (count != COLUMNS) return PyErr_Format(PyExc_TypeError, "expected %d columns", COLUMNS);
  Py_ssize_t rows = 0;
  for (int column = 0; column < COLUMNS; ++column) {
    const Py_ssize_t size = columns[column] == Py_None ? 0 : PyTuple_Size(columns[column]);
    if (size < 0) return NULL;
    if (size > rows) rows = size;
  }
  PyObject* kept = PyList_New(0);
  const bool stored = kept != NULL && store_rows(handle, columns, rows, kept);
  Py_XDECREF(kept);
  return stored ? Py_NewRef(Py_None) : NULL;
}
