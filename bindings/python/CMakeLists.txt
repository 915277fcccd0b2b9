# The extension module. In a wheel it sits beside lib/ and bin/. In a build folder, the target
# footpath_python makes a package that runs in place with PYTHONPATH=build/python.

find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/python/footpath)
file(GLOB sources CONFIGURE_DEPENDS native/*.c)
Python_add_library(footpath_python MODULE ${sources})
target_link_libraries(footpath_python PRIVATE footpath footpath_plugin)
target_compile_definitions(footpath_python PRIVATE Py_LIMITED_API=0x030A0000)
set_target_properties(footpath_python PROPERTIES OUTPUT_NAME _native SUFFIX .abi3.so
  LIBRARY_OUTPUT_DIRECTORY ${package})
footpath_find_libraries_in(footpath_python lib)
add_dependencies(footpath_python footpath_plugins)

if(SKBUILD)
  # A wheel holds no links, so the library's file takes the name that programs ask for.
  get_target_property(soversion footpath SOVERSION)
  set_target_properties(footpath PROPERTIES VERSION ${soversion})
  install(TARGETS footpath_python LIBRARY DESTINATION . COMPONENT python)
else()
  file(MAKE_DIRECTORY ${package})
  file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${package}/bin SYMBOLIC)
  file(GLOB modules CONFIGURE_DEPENDS src/footpath/*)
  foreach(module IN LISTS modules)
    cmake_path(GET module FILENAME name)
    if(NOT name STREQUAL __pycache__)
      file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
    endif()
  endforeach()
endif()
