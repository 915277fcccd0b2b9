# Plugins from outside the project, each in a folder that the engine does not search by itself.
set(strangers ${CMAKE_CURRENT_BINARY_DIR}/strangers)
foreach(kind IN ITEMS successor idler babbler broken)
  footpath_add_plugin(stranger_${kind} ${kind} ${strangers}/${kind} ${CMAKE_CURRENT_LIST_DIR}/stranger.c)
  target_compile_definitions(stranger_${kind} PRIVATE NAME="${kind}")
  add_dependencies(test_auto stranger_${kind})
endforeach()
target_compile_definitions(test_auto PRIVATE STRANGERS_DIR="${strangers}")
file(GLOB encoder_sources ${PROJECT_SOURCE_DIR}/plugins/auto/encoder/*.cpp)
target_sources(test_auto PRIVATE
  ${PROJECT_SOURCE_DIR}/plugins/auto/statistics.cpp ${encoder_sources}
  ${PROJECT_SOURCE_DIR}/plugins/auto/holdout.cpp ${PROJECT_SOURCE_DIR}/plugins/auto/tallies.cpp)
target_link_libraries(test_auto PRIVATE footpath_kernels)
