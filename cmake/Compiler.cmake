# Flags and output folders for everything that this project builds.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

# Headers take most of the compile time, and a unity build reads them once for each folder.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_C_STANDARD 99)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# The build tree has the shape of an installed one, so that plugins are found the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(FOOTPATH_PLUGIN_FOLDER footpath-plugins)

# Fused multiply-add rounds differently, and models must not depend on the processor.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)
if(FOOTPATH_WERROR)
  add_compile_options(-Werror)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC 12 warns falsely of overlap when it inlines std::string's operators.
  add_compile_options(-Wno-restrict -fvect-cost-model=dynamic)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # Clang 19 warns of a call inside libstdc++ 12's own std::stable_sort.
  add_compile_options(-Wno-deprecated-declarations)
endif()
if(FOOTPATH_SANITIZE)
  add_compile_options(-fsanitize=${FOOTPATH_SANITIZE} -fno-sanitize-recover=all
    -fno-omit-frame-pointer)
  # These instrument every pointer, which is slow to compile, and most of what they find ends in a
  # crash or in a report from AddressSanitizer anyway.
  add_compile_options(-fno-sanitize=null,object-size,pointer-overflow,vptr)
  add_link_options(-fsanitize=${FOOTPATH_SANITIZE})
endif()

# Sets `out` to the folders directly under `parent` that hold C++ or a test.cmake, at any depth.
function(footpath_subfolders out parent)
  file(GLOB_RECURSE entries CONFIGURE_DEPENDS RELATIVE ${parent} ${parent}/*.cpp ${parent}/test.cmake)
  list(FILTER entries INCLUDE REGEX /)
  list(TRANSFORM entries REPLACE "/.*" "")
  list(REMOVE_DUPLICATES entries)
  set(${out} ${entries} PARENT_SCOPE)
endfunction()
