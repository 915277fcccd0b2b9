/* What Python can ask of the host while it fits. These release the GIL, since the host may wait for
 * a thread that needs it. */
#include "native.h"

/* Python makes sure that it is not used after the fit. */
typedef struct Fit {
  PyObject base;
  const fp_view* view;
  const fp_job* job;
} Fit;

static PyObject* fit_progress(Fit* fit, PyObject* arguments) {
  const char* stage = NULL;
  unsigned long long done = 0;
  unsigned long long total = 0;
  if (!PyArg_ParseTuple(arguments, "sKK", &stage, &done, &total)) return NULL;
  PyThreadState* thread = PyEval_SaveThread();
  const int32_t cancels = fit->job->progress(fit->job->context, stage, done, total);
  PyEval_RestoreThread(thread);
  return PyBool_FromLong(cancels);
}

static PyObject* categories_of(const fp_item* item) {
  PyObject* all = PyList_New(0);
  for (uint32_t at = 0; all != NULL && at < item->category_count; ++at) {
    all = appended(all, PyUnicode_FromString(item->categories[at]));
  }
  return all;
}

static PyObject* attributes_of(const fp_item* item) {
  const uint32_t count = HAS_FIELD(item, fp_item, attributes) ? item->attribute_count : 0;
  PyObject* all = PyList_New(0);
  for (uint32_t at = 0; all != NULL && at < count; ++at) {
    const fp_attribute* one = &item->attributes[at];
    all = appended(all, Py_BuildValue("sIds", one->name, one->kind, one->number, one->text));
  }
  return all;
}

static PyObject* vector_of(const fp_item* item) {
  if (!HAS_FIELD(item, fp_item, vector_size) || item->vector == NULL) Py_RETURN_NONE;
  PyObject* vector = PyByteArray_FromStringAndSize(NULL, item->vector_size * sizeof(float));
  if (vector == NULL) return NULL;
  float* numbers = (float*)PyByteArray_AsString(vector);
  fp_error error = {""};
  PyThreadState* thread = PyEval_SaveThread();
  const fp_status status = item->vector(item, numbers, &error);
  PyEval_RestoreThread(thread);
  if (status == FP_OK) return vector;
  Py_DECREF(vector);
  return PyErr_Format(PyExc_OSError, "an item's vector cannot be read: %.500s", error.message);
}

static PyObject* fit_item(Fit* fit, PyObject* given) {
  const Py_ssize_t number = PyNumber_AsSsize_t(given, PyExc_IndexError);
  if (number == -1 && PyErr_Occurred()) return NULL;
  if (number < 0 || (size_t)number >= fit->view->item_count) {
    return PyErr_Format(PyExc_IndexError, "there is no item %zd among %u", number,
                        fit->view->item_count);
  }
  PyThreadState* thread = PyEval_SaveThread();
  const fp_item* item = fit->view->item(fit->view, (uint32_t)number);
  PyEval_RestoreThread(thread);
  if (item == NULL) return PyErr_Format(PyExc_OSError, "the item %zd cannot be read", number);
  PyObject* fields = Py_BuildValue("[ssL]", item->title, item->text,
                                   HAS_FIELD(item, fp_item, published) ? item->published : 0LL);
  if (fields != NULL) fields = appended(fields, categories_of(item));
  if (fields != NULL) fields = appended(fields, attributes_of(item));
  return fields == NULL ? NULL : appended(fields, vector_of(item));
}

PyObject* new_fit(PyObject* type, const fp_view* view, const fp_job* job) {
  Fit* fit = (Fit*)PyType_GenericAlloc((PyTypeObject*)type, 0);
  if (fit != NULL) *fit = (Fit){fit->base, view, job};
  return (PyObject*)fit;
}

static PyMethodDef fit_methods[] = {{"progress", (PyCFunction)fit_progress, METH_VARARGS},
                                    {"item", (PyCFunction)fit_item, METH_O},
                                    {0}};
static PyType_Slot fit_slots[] = {{Py_tp_methods, fit_methods}, {0}};

PyType_Spec fit_spec = {"footpath._native.Fit", sizeof(Fit), 0,
                        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, fit_slots};
