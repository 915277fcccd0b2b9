/* A recommended item, whose reason and fields stay in the answer until someone asks for them. */
#include "native.h"

/* It needs Python.h first. */
#include <structmember.h>

typedef struct Hit {
  PyObject base;
  PyObject* item;
  PyObject*
      details; /* (why, fields) as JSON, or a capsule of the answer that has them at `index` */
  size_t index;
  double score;
} Hit;

/* Takes the reference to `item`, which may be NULL. */
static PyObject* make_hit(PyTypeObject* type, PyObject* item, double score, PyObject* details,
                          size_t index) {
  Hit* hit = item == NULL ? NULL : (Hit*)PyType_GenericAlloc(type, 0);
  if (hit == NULL) {
    Py_XDECREF(item);
    return NULL;
  }
  *hit = (Hit){hit->base, item, Py_NewRef(details), index, score};
  return &hit->base;
}

static void free_answer(PyObject* capsule) {
  footpath_answer_free(PyCapsule_GetPointer(capsule, NULL));
}

/* NULL leaves the class's default. */
static bool set_text(PyObject* hits, const char* name, const char* text) {
  if (text == NULL) return true;
  PyObject* value = PyUnicode_FromString(text);
  const bool is_set = value != NULL && PyObject_SetAttrString(hits, name, value) == 0;
  Py_XDECREF(value);
  return is_set;
}

PyObject* hits_of(footpath_answer* answer, PyObject* list_type, PyTypeObject* type) {
  PyObject* capsule = PyCapsule_New(answer, NULL, free_answer);
  if (capsule == NULL) {
    footpath_answer_free(answer);
    return NULL;
  }
  const size_t count = footpath_answer_count(answer);
  PyObject* hits = PyObject_CallNoArgs(list_type);
  for (size_t at = 0; hits != NULL && at < count; ++at) {
    PyObject* hit = make_hit(type, PyUnicode_FromString(footpath_answer_item(answer, at)),
                             footpath_answer_score(answer, at), capsule, at);
    if (hit == NULL || PyList_Append(hits, hit) < 0) Py_CLEAR(hits);
    Py_XDECREF(hit);
  }
  if (hits != NULL && !(set_text(hits, "_empty_json", footpath_answer_empty(answer)) &&
                        set_text(hits, "request", footpath_answer_request(answer)) &&
                        set_text(hits, "arm", footpath_answer_arm(answer)))) {
    Py_CLEAR(hits);
  }
  Py_DECREF(capsule);
  return hits;
}

static PyObject* hit_new(PyTypeObject* type, PyObject* arguments, PyObject* Py_UNUSED(keywords)) {
  PyObject* item = NULL;
  PyObject* why = NULL;
  PyObject* fields = Py_None;
  double score = 0;
  if (!PyArg_ParseTuple(arguments, "UdU|O", &item, &score, &why, &fields)) return NULL;
  PyObject* details = PyTuple_Pack(2, why, fields);
  PyObject* hit = details == NULL ? NULL : make_hit(type, Py_NewRef(item), score, details, 0);
  Py_XDECREF(details);
  return hit;
}

static void hit_dealloc(Hit* hit) {
  PyTypeObject* type = Py_TYPE(&hit->base);
  Py_DECREF(hit->item);
  Py_DECREF(hit->details);
  ((freefunc)PyType_GetSlot(type, Py_tp_free))(hit);
  Py_DECREF(type);
}

static PyObject* hit_details(Hit* hit, void* Py_UNUSED(closure)) {
  if (PyTuple_Check(hit->details)) return Py_NewRef(hit->details);
  const footpath_answer* answer = PyCapsule_GetPointer(hit->details, NULL);
  return Py_BuildValue("(sz)", footpath_answer_why(answer, hit->index),
                       footpath_answer_fields(answer, hit->index));
}

static PyMemberDef hit_members[] = {{"item", T_OBJECT_EX, offsetof(Hit, item), READONLY},
                                    {"score", T_DOUBLE, offsetof(Hit, score), READONLY},
                                    {0}};
static PyGetSetDef hit_getters[] = {{"_details", (getter)hit_details}, {0}};
static PyType_Slot hit_slots[] = {{Py_tp_new, hit_new},
                                  {Py_tp_dealloc, hit_dealloc},
                                  {Py_tp_members, hit_members},
                                  {Py_tp_getset, hit_getters},
                                  {0}};

PyType_Spec hit_spec = {"footpath._native.Hit", sizeof(Hit), 0,
                        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, hit_slots};
