/* The calls that are too hot for ctypes, observe and recommend, the handle that they share with the
 * others, and the library's calls into Python. Unless it says otherwise, a function that fails has
 * set a Python exception. */
#ifndef FOOTPATH_PYTHON_NATIVE_H
#define FOOTPATH_PYTHON_NATIVE_H

#include <Python.h>
#include <footpath.h>
#include <footpath/plugin.h>
#include <stdbool.h>
#include <stddef.h>

/* ---- handle.c */

/* The GIL guards the fields. A closed engine is freed when its last call ends. */
typedef struct Handle {
  PyObject base;
  footpath_engine* engine;
  PyObject* plugins; /* NULL, or a list of those that must outlive the engine */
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
bool read_count(PyObject* value, const char* name, uint32_t* out);
/* Zeroed memory that lives as long as `kept`. */
void* allocate(PyObject* kept, Py_ssize_t count, size_t size);
/* Moves `value`, which may be NULL, into `list`. On failure it drops the list, and gives NULL. */
PyObject* appended(PyObject* list, PyObject* value);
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

/* ---- callbacks.c */

/* From any thread. It returns false, with no exception, if Python is exiting. */
bool with_gil(void (*body)(void*), void* context);
PyObject* bytes_of(const void* data, uint64_t size);
/* A footpath_progress and a footpath_sink, whose context is a footpath._long_calls.LongCall. */
int32_t on_progress(void* long_call, const char* stage, uint64_t done, uint64_t total);
int32_t on_output(void* long_call, const char* data, size_t size);

/* ---- plugin.c, fit.c */

/* A blend that was built for an earlier version passes on shorter structs. */
#define HAS_FIELD(value, type, field) ((value)->size > offsetof(type, field))

extern PyType_Spec plugin_spec;
extern PyType_Spec fit_spec;
PyObject* new_fit(PyObject* type, const fp_view* view, const fp_job* job);

#endif
