/* Owns an engine, so that closing it is safe while other threads are calling it. */
#include "native.h"

static void free_if_idle(Handle* handle) {
  if (!handle->closed || handle->calls > 0) return;
  footpath_engine* engine = handle->engine;
  PyObject* plugins = handle->plugins;
  handle->engine = NULL;
  handle->plugins = NULL;
  PyThreadState* thread = PyEval_SaveThread();
  footpath_close(engine);
  PyEval_RestoreThread(thread);
  Py_XDECREF(plugins);
}

bool begin_call(Handle* handle) {
  if (handle->closed) {
    raise_from("closed", PyTuple_New(0));
    return false;
  }
  ++handle->calls;
  return true;
}

bool end_call(Handle* handle, footpath_error* error) {
  --handle->calls;
  free_if_idle(handle);
  if (error == NULL) return true;
  raise_from("error_for", Py_BuildValue("iss", footpath_error_code(error),
                                        footpath_error_name(error), footpath_error_message(error)));
  footpath_error_free(error);
  return false;
}

static PyObject* handle_new(PyTypeObject* type, PyObject* arguments,
                            PyObject* Py_UNUSED(keywords)) {
  PyObject* address = NULL;
  if (!PyArg_ParseTuple(arguments, "O!", &PyLong_Type, &address)) return NULL;
  Handle* handle = (Handle*)PyType_GenericAlloc(type, 0);
  if (handle != NULL) handle->engine = PyLong_AsVoidPtr(address);
  return (PyObject*)handle;
}

/* Unloading a model may run Python code, which must not meet an exception that is on its way. */
static void handle_finalize(Handle* handle) {
  PyObject* exception[3];
  PyErr_Fetch(&exception[0], &exception[1], &exception[2]);
  handle->closed = true;
  free_if_idle(handle);
  PyErr_Restore(exception[0], exception[1], exception[2]);
}

/* A registered class often leads back to its engine, through the globals of a script. */
static int handle_traverse(Handle* handle, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(&handle->base));
  Py_VISIT(handle->plugins);
  return 0;
}

static void handle_dealloc(Handle* handle) {
  PyTypeObject* type = Py_TYPE(&handle->base);
  PyObject_GC_UnTrack(handle);
  handle_finalize(handle);
  PyObject_GC_Del(handle);
  Py_DECREF(type);
}

static PyObject* handle_enter(Handle* handle, PyObject* Py_UNUSED(none)) {
  return begin_call(handle) ? PyLong_FromVoidPtr(handle->engine) : NULL;
}

static PyObject* handle_exit(Handle* handle, PyObject* Py_UNUSED(exception)) {
  end_call(handle, NULL);
  Py_RETURN_NONE;
}

static PyObject* handle_close(Handle* handle, PyObject* Py_UNUSED(none)) {
  handle->closed = true;
  free_if_idle(handle);
  Py_RETURN_NONE;
}

static PyObject* handle_keep(Handle* handle, PyObject* plugin) {
  if (handle->plugins == NULL) handle->plugins = PyList_New(0);
  if (handle->plugins == NULL || PyList_Append(handle->plugins, plugin) < 0) return NULL;
  Py_RETURN_NONE;
}

static PyMethodDef handle_methods[] = {
    {"__enter__", (PyCFunction)handle_enter, METH_NOARGS},
    {"__exit__", (PyCFunction)handle_exit, METH_VARARGS},
    {"close", (PyCFunction)handle_close, METH_NOARGS},
    {"keep", (PyCFunction)handle_keep, METH_O},
    {"observe", (PyCFunction)(void (*)(void))observe, METH_FASTCALL},
    {"recommend", (PyCFunction)(void (*)(void))recommend, METH_FASTCALL},
    {0}};

static PyType_Slot handle_slots[] = {
    {Py_tp_new, handle_new},           {Py_tp_finalize, handle_finalize},
    {Py_tp_traverse, handle_traverse}, {Py_tp_dealloc, handle_dealloc},
    {Py_tp_methods, handle_methods},   {0}};

PyType_Spec handle_spec = {"footpath._native.Handle", sizeof(Handle), 0,
                           Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC, handle_slots};
