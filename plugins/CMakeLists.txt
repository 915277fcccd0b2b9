# Each folder but kernels/ is one plugin, which sees the plugin headers and nothing else of the engine.

function(footpath_add_plugin target name folder)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE footpath_plugin)
  footpath_limit_exports(${target} ${PROJECT_SOURCE_DIR}/plugins/plugin.map)
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${folder} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# The hot loops. Highway includes each file by name, once for each instruction set.
file(GLOB sources CONFIGURE_DEPENDS kernels/*.cpp)
add_library(footpath_kernels STATIC ${sources})
set_target_properties(footpath_kernels PROPERTIES UNITY_BUILD OFF)
target_include_directories(footpath_kernels PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(footpath_kernels SYSTEM PRIVATE ${FOOTPATH_HIGHWAY})
target_link_libraries(footpath_kernels PUBLIC footpath_plugin)
target_compile_definitions(footpath_kernels PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

add_custom_target(footpath_plugins)
footpath_subfolders(names ${CMAKE_CURRENT_SOURCE_DIR})
list(REMOVE_ITEM names kernels)
foreach(name IN LISTS names)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  footpath_add_plugin(plugin_${name} ${name}
    ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${FOOTPATH_PLUGIN_FOLDER} ${sources})
  add_dependencies(footpath_plugins plugin_${name})
endforeach()

# These have settings that are maps or lists, which the host hands over as JSON.
target_link_libraries(plugin_interest PRIVATE nlohmann_json::nlohmann_json)
target_link_libraries(plugin_auto PRIVATE nlohmann_json::nlohmann_json)

foreach(name IN ITEMS auto markov rules transitions vectors walk)
  target_link_libraries(plugin_${name} PRIVATE footpath_kernels)
endforeach()
target_include_directories(plugin_vectors SYSTEM PRIVATE ${FOOTPATH_HNSWLIB})
