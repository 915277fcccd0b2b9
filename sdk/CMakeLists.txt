add_library(footpath_plugin INTERFACE)
add_library(Footpath::plugin ALIAS footpath_plugin)
target_include_directories(footpath_plugin INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

# The engine, as an archive that libfootpath and the tests link.
add_library(footpath_sdk STATIC)
target_include_directories(footpath_sdk PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(footpath_sdk PUBLIC footpath_plugin footpath_dependencies)
target_compile_definitions(footpath_sdk PRIVATE FOOTPATH_PLUGIN_FOLDER="${FOOTPATH_PLUGIN_FOLDER}")

# A unity build compiles each folder here, with those under it, as one unit.
set_target_properties(footpath_sdk PROPERTIES UNITY_BUILD_MODE GROUP)
footpath_subfolders(folders ${CMAKE_CURRENT_SOURCE_DIR})
foreach(folder IN LISTS folders)
  if(folder STREQUAL platform)
    list(TRANSFORM FOOTPATH_PLATFORM_FOLDERS REPLACE ".+" "platform/\\0/*.cpp" OUTPUT_VARIABLE own)
    file(GLOB sources CONFIGURE_DEPENDS platform/*.cpp ${own})
  else()
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  endif()
  target_sources(footpath_sdk PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
endforeach()

include(report/assets.cmake)
