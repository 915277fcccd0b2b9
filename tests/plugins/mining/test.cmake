# A clusterer from outside the project, in a folder that the engine does not search by itself.
footpath_add_plugin(test_plugin_by_column by_column ${PROJECT_BINARY_DIR}/tests/mining
  ${CMAKE_CURRENT_LIST_DIR}/by_column.c)
add_dependencies(test_mining test_plugin_by_column)
