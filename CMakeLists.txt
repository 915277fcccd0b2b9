cmake_minimum_required(VERSION 3.22)
project(Footpath VERSION 1.1.0 LANGUAGES C CXX
  DESCRIPTION "An embeddable personalization engine")

option(FOOTPATH_BUILD_TESTS "Build the tests, samples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(FOOTPATH_BUILD_SERVER "Give the command its HTTP server" ON)
option(FOOTPATH_WERROR "Treat warnings as errors" OFF)
option(FOOTPATH_STATIC_LIBARCHIVE "Link Debian's libarchive.a, as the packages do" OFF)
set(FOOTPATH_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(GNUInstallDirs)
include(cmake/System.cmake)
include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(sdk)
add_subdirectory(capi)
add_subdirectory(plugins)
add_subdirectory(cli)
if(NOT PROJECT_IS_TOP_LEVEL)
  # An application that builds only its own target still needs the algorithms.
  add_dependencies(footpath footpath_plugins)
endif()
if(SKBUILD OR FOOTPATH_BUILD_TESTS)
  add_subdirectory(bindings/python)
endif()
include(cmake/Install.cmake)

if(FOOTPATH_BUILD_TESTS)
  enable_testing()
  add_subdirectory(samples)
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
