footpath_add_plugin(witness witness ${probes}/witness ${CMAKE_CURRENT_LIST_DIR}/serving/witness.cpp)
add_dependencies(test_engine witness)
footpath_add_plugin(labels labels ${probes}/labels ${CMAKE_CURRENT_LIST_DIR}/serving/labels.cpp)
add_dependencies(test_engine labels)
