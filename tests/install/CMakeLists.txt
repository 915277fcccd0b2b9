# An application's project, as docs/guide/install.md shows it. tests/scripts/install.sh builds it.
cmake_minimum_required(VERSION 3.22)
project(Application LANGUAGES C)

if(FOOTPATH_CHECKOUT)
  include(FetchContent)
  FetchContent_Declare(Footpath SOURCE_DIR ${FOOTPATH_CHECKOUT})
  FetchContent_MakeAvailable(Footpath)
else()
  find_package(Footpath REQUIRED)
endif()

add_executable(quickstart quickstart.c)
target_link_libraries(quickstart PRIVATE Footpath::footpath)

add_library(old MODULE old_plugin.c)
target_link_libraries(old PRIVATE Footpath::plugin)
