# Each folder is one plugin, which sees the plugin headers and nothing else of the engine.

function(footpath_add_plugin target name folder)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE footpath_plugin)
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/plugins/plugin.map)
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${folder} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

add_custom_target(footpath_plugins)
footpath_subfolders(names ${CMAKE_CURRENT_SOURCE_DIR})
foreach(name IN LISTS names)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/vectors/kernels\\.cpp$")
  footpath_add_plugin(plugin_${name} ${name}
    ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${FOOTPATH_PLUGIN_FOLDER} ${sources})
  add_dependencies(footpath_plugins plugin_${name})
endforeach()

# These have settings that are maps or lists, which the host hands over as JSON.
target_link_libraries(plugin_interest PRIVATE nlohmann_json::nlohmann_json)
target_link_libraries(plugin_auto PRIVATE nlohmann_json::nlohmann_json)

# Highway includes this file by name, once for each instruction set. The tests link it too.
add_library(vectors_kernels OBJECT vectors/kernels.cpp)
set_target_properties(vectors_kernels PROPERTIES UNITY_BUILD OFF)
target_include_directories(vectors_kernels PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(vectors_kernels SYSTEM PRIVATE ${FOOTPATH_HIGHWAY})
target_link_libraries(plugin_vectors PRIVATE vectors_kernels)
target_include_directories(plugin_vectors SYSTEM PRIVATE ${FOOTPATH_HNSWLIB})
