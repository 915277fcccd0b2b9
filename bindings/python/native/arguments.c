/* Python values as the fields of footpath.h's structs. */
#include <string.h>

#include "native.h"

void raise_from(const char* function, PyObject* arguments) {
  if (arguments == NULL) return;
  PyObject* errors = PyImport_ImportModule("footpath._errors");
  /* A format of one tuple spreads it. */
  PyObject* error = errors == NULL ? NULL : PyObject_CallMethod(errors, function, "O", arguments);
  if (error != NULL) PyErr_SetObject((PyObject*)Py_TYPE(error), error);
  Py_XDECREF(error);
  Py_XDECREF(errors);
  Py_DECREF(arguments);
}

bool refuse(PyObject* message) {
  raise_from("invalid", Py_BuildValue("(N)", message));
  return false;
}

static bool wrong_type(PyObject* value, const char* name, const char* wanted) {
  PyErr_Format(PyExc_TypeError, "%s must be %s, not %.80R", name, wanted, value);
  return false;
}

/* Moves a new reference, which may be NULL, into `kept`. */
static PyObject* keep(PyObject* kept, PyObject* value) {
  if (value == NULL) return NULL;
  const int status = PyList_Append(kept, value);
  Py_DECREF(value);
  return status < 0 ? NULL : value;
}

PyObject* appended(PyObject* list, PyObject* value) {
  if (keep(list, value) == NULL) Py_CLEAR(list);
  return list;
}

void* allocate(PyObject* kept, Py_ssize_t count, size_t size) {
  const size_t total = (size_t)count * size;
  PyObject* block = keep(kept, PyBytes_FromStringAndSize(NULL, (Py_ssize_t)total));
  return block == NULL ? NULL : memset(PyBytes_AsString(block), 0, total);
}

bool read_text(PyObject* value, const char* name, PyObject* kept, const char** out) {
  if (value == Py_None) return true;
  if (!PyUnicode_Check(value)) {
    if (!PyIndex_Check(value) || PyBool_Check(value)) {
      return wrong_type(value, name, "a str or an int");
    }
    value = keep(kept, PyNumber_ToBase(value, 10));
    if (value == NULL) return false;
  }
  Py_ssize_t size = 0;
  *out = PyUnicode_AsUTF8AndSize(value, &size);
  if (*out == NULL) return false;
  return strlen(*out) == (size_t)size ||
         refuse(PyUnicode_FromFormat("%s must not hold a zero character", name));
}

bool read_list(PyObject* value, const char* name, PyObject* kept, footpath_list* out) {
  if (value == Py_None) return true;
  if (PyUnicode_Check(value) || PyBytes_Check(value)) return wrong_type(value, name, "a list");
  /* A copy, as another thread may change a list while the GIL is released. */
  PyObject* members = keep(kept, PySequence_Tuple(value));
  if (members == NULL) return false;
  const Py_ssize_t count = PyTuple_Size(members);
  const char** values = (const char**)allocate(kept, count, sizeof(char*));
  if (values == NULL) return false;
  for (Py_ssize_t at = 0; at < count; ++at) {
    if (!read_text(PyTuple_GetItem(members, at), name, kept, &values[at])) return false;
  }
  *out = (footpath_list){values, (size_t)count};
  return true;
}

bool read_count(PyObject* value, const char* name, uint32_t* out) {
  if (value == Py_None) return true;
  if (!PyIndex_Check(value)) return wrong_type(value, name, "an int");
  int overflow = 0;
  const long long count = PyLong_AsLongLongAndOverflow(value, &overflow);
  if (count == -1 && PyErr_Occurred()) return false;
  if (count < 0 || count > UINT32_MAX) {
    return refuse(PyUnicode_FromFormat("%s is out of range: %S", name, value));
  }
  *out = (uint32_t)count;
  return true;
}
