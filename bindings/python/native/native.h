/* The calls that are too hot for ctypes, observe and recommend, and the handle that they share with
 * the others. Unless it says otherwise, a function that fails has set a Python exception. */
#ifndef FOOTPATH_PYTHON_NATIVE_H
#define FOOTPATH_PYTHON_NATIVE_H

#include <Python.h>
#include <footpath.h>
#include <stdbool.h>

/* ---- handle.c */

/* The GIL guards the fields. A closed engine is freed when its last call ends. */
typedef struct Handle {
  PyObject base;
  footpath_engine* engine;
  Py_ssize_t calls;
  bool closed;
} Handle;

extern PyType_Spec handle_spec;
bool begin_call(Handle* handle);
/* Raises and frees `error`, unless it is NULL. */
bool end_call(Handle* handle, footpath_error* error);

/* ---- arguments.c */

/* None leaves `out` alone. What `out` points to lives as long as `value` and the list `kept`. */
bool read_text(PyObject* value, const char* name, PyObject* kept, const char** out);
bool read_list(PyObject* value, const char* name, PyObject* kept, footpath_list* out);
bool read_count(PyObject* value, const char* name, uint32_t least, uint32_t* out);
/* Zeroed memory that lives as long as `kept`. */
void* allocate(PyObject* kept, Py_ssize_t count, size_t size);
/* Raises footpath.InvalidArgumentError with `message`, whose reference it takes. Returns false. */
bool refuse(PyObject* message);
/* Raises what a function of footpath._errors makes of `arguments`, whose reference it takes. */
void raise_from(const char* function, PyObject* arguments);

/* ---- observe.c, recommend.c, hit.c */

PyObject* observe(Handle* handle, PyObject* const* columns, Py_ssize_t count);
PyObject* recommend(Handle* handle, PyObject* const* arguments, Py_ssize_t count);

extern PyType_Spec hit_spec;
/* A `list_type` of `type`, which derive from list and Hit. It takes the answer. */
PyObject* hits_of(footpath_answer* answer, PyObject* list_type, PyTypeObject* type);

#endif
