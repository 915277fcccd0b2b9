/* How the library's threads get into Python. */
#include "native.h"

/* These need Python.h first. */
#include <pthread.h>
#include <unistd.h>

static void wait_for_exit(void* Py_UNUSED(nothing)) {
  for (;;) pause();
}

bool with_gil(void (*body)(void*), void* context) {
  if (!Py_IsInitialized()) return false;
  /* A Python that is exiting ends each thread that asks for the GIL. Unwinding the library's frames
   * would abort the process, so the thread stops here. */
  pthread_cleanup_push(wait_for_exit, NULL);
  const PyGILState_STATE state = PyGILState_Ensure();
  body(context);
  PyGILState_Release(state);
  pthread_cleanup_pop(0);
  return true;
}

PyObject* bytes_of(const void* data, uint64_t size) {
  return PyBytes_FromStringAndSize(data, (Py_ssize_t)size);
}

typedef struct Callback {
  PyObject* long_call;
  const char* text;
  unsigned long long count, total;
  bool cancels;
} Callback;

static void take_verdict(Callback* callback, PyObject* verdict) {
  if (verdict == NULL) PyErr_WriteUnraisable(callback->long_call);
  callback->cancels = verdict != Py_False;
  Py_XDECREF(verdict);
}

static void call_on_progress(void* context) {
  Callback* callback = context;
  take_verdict(callback, PyObject_CallMethod(callback->long_call, "on_progress", "yKK",
                                             callback->text, callback->count, callback->total));
}

static void call_on_output(void* context) {
  Callback* callback = context;
  take_verdict(callback, PyObject_CallMethod(callback->long_call, "on_output", "N",
                                             bytes_of(callback->text, callback->count)));
}

int32_t on_progress(void* long_call, const char* stage, uint64_t done, uint64_t total) {
  Callback callback = {long_call, stage, done, total, true};
  with_gil(call_on_progress, &callback);
  return callback.cancels;
}

int32_t on_output(void* long_call, const char* data, size_t size) {
  Callback callback = {long_call, data, size, 0, true};
  with_gil(call_on_output, &callback);
  return callback.cancels;
}
