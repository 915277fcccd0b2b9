add_executable(test_registering capi/registering.c)
target_link_libraries(test_registering PRIVATE footpath footpath_plugin)
add_dependencies(test_registering footpath_plugins)
add_test(NAME registering COMMAND test_registering ${CMAKE_CURRENT_BINARY_DIR}/registering.db)
