# In a folder that the engine does not search by itself.
footpath_add_plugin(test_plugin_faulty faulty ${PROJECT_BINARY_DIR}/tests/conformance
  ${CMAKE_CURRENT_LIST_DIR}/faulty.c)
add_dependencies(test_conformance test_plugin_faulty footpath_cli)

# Plugins from outside the project: two that use the toolkit, and one built for 1.0.
set(outsiders ${PROJECT_BINARY_DIR}/tests/conformance/outsiders)
footpath_add_plugin(test_plugin_follows follows ${outsiders} ${CMAKE_CURRENT_LIST_DIR}/follows.cpp)
footpath_add_plugin(test_plugin_halves halves ${outsiders} ${CMAKE_CURRENT_LIST_DIR}/halves.cpp)
footpath_add_plugin(test_plugin_old old ${outsiders} ${PROJECT_SOURCE_DIR}/tests/abi/old_plugin.c)
target_include_directories(test_plugin_old BEFORE PRIVATE ${PROJECT_SOURCE_DIR}/tests/abi/frozen)
add_dependencies(test_conformance test_plugin_follows test_plugin_halves test_plugin_old)
