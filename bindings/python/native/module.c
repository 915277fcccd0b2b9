#include "native.h"

static int add_type(PyObject* module, PyType_Spec* spec) {
  PyObject* type = PyType_FromSpec(spec);
  const int status = type == NULL ? -1 : PyModule_AddType(module, (PyTypeObject*)type);
  Py_XDECREF(type);
  return status;
}

static int add_address(PyObject* module, const char* name, void* function) {
  PyObject* address = PyLong_FromVoidPtr(function);
  const int status = PyModule_AddObjectRef(module, name, address);
  Py_XDECREF(address);
  return status;
}

static int fill_module(PyObject* module) {
  const bool failed = add_type(module, &handle_spec) < 0 || add_type(module, &hit_spec) < 0 ||
                      add_type(module, &plugin_spec) < 0 || add_type(module, &fit_spec) < 0 ||
                      add_address(module, "ON_PROGRESS", on_progress) < 0 ||
                      add_address(module, "ON_OUTPUT", on_output) < 0;
  return failed ? -1 : 0;
}

static PyModuleDef_Slot module_slots[] = {{Py_mod_exec, fill_module}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "footpath._native",
                                 .m_slots = module_slots};

PyMODINIT_FUNC PyInit__native(void) { return PyModuleDef_Init(&definition); }
