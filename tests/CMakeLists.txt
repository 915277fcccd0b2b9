# The folders mirror the source. Each one here and under plugins/ is one program, test_<folder>, made
# of its *_test.cpp files. A folder that needs more than that says so in a test.cmake of its own.

find_package(GTest REQUIRED)

# Test code is mostly macros, which take far longer to optimize than to run.
add_compile_options(-O0)
if(FOOTPATH_SANITIZE)
  # Alignment matters where the engine and the plugins cast bytes, and is slow to instrument.
  add_compile_options(-fno-sanitize=alignment)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

add_library(test_support INTERFACE)
target_include_directories(test_support INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support INTERFACE footpath footpath_sdk GTest::gmock GTest::gtest_main)
target_compile_definitions(test_support INTERFACE
  TEST_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}"
  TEST_BUILD_DIR="${PROJECT_BINARY_DIR}"
  TEST_PLUGIN_DIR="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${FOOTPATH_PLUGIN_FOLDER}")

# Plugins that tell what the host does to them, in folders that the engine does not search.
set(probes ${CMAKE_CURRENT_BINARY_DIR}/probes)
footpath_add_plugin(probe probe ${probes}/sound support/probe.c)
footpath_add_plugin(probe_too_new too_new ${probes}/too_new support/probe.c)
target_compile_definitions(probe_too_new PRIVATE PROBE_ABI=99)
target_compile_definitions(test_support INTERFACE PROBE_DIR="${probes}")

footpath_subfolders(folders ${CMAKE_CURRENT_SOURCE_DIR})
footpath_subfolders(plugin_folders ${CMAKE_CURRENT_SOURCE_DIR}/plugins)
list(TRANSFORM plugin_folders PREPEND plugins/)
list(REMOVE_ITEM folders plugins)
foreach(folder IN LISTS folders plugin_folders)
  get_filename_component(name ${folder} NAME)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  if(sources)
    add_executable(test_${name} ${sources})
    target_link_libraries(test_${name} PRIVATE test_support)
    add_dependencies(test_${name} footpath_plugins probe probe_too_new)
    add_test(NAME ${name} COMMAND test_${name} --gtest_brief=1)
  endif()
  include(${folder}/test.cmake OPTIONAL)
endforeach()
