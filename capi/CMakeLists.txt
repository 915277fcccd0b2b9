file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(footpath SHARED ${sources})
add_library(Footpath::footpath ALIAS footpath)
target_include_directories(footpath PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(footpath PRIVATE footpath_sdk)
target_compile_definitions(footpath PRIVATE FOOTPATH_VERSION="${PROJECT_VERSION}")
footpath_limit_exports(footpath ${CMAKE_CURRENT_SOURCE_DIR}/footpath.map)
# Plugins are never unloaded, so the library that they call back into must not be either.
footpath_never_unload(footpath)
set_target_properties(footpath PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 1 DEFINE_SYMBOL FOOTPATH_BUILDING UNITY_BUILD_BATCH_SIZE 0)
