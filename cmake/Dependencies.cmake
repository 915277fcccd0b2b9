# The libraries that Footpath uses. All that are missing are named at once, with their packages.

set(missing_names "")
set(missing_packages "")
macro(footpath_require found name debian_package)
  if(NOT ${found})
    list(APPEND missing_names "${name}")
    list(APPEND missing_packages ${debian_package})
  endif()
endmacro()

# footpath_require_package(DEBIAN_PACKAGE NAME [ARGUMENT_OF_FIND_PACKAGE...])
macro(footpath_require_package debian_package name)
  find_package(${name} ${ARGN} QUIET)
  string(REGEX MATCH "^[^;]*(;[0-9.]+)?" wanted "${name};${ARGN}")
  string(REPLACE ";" " " wanted "${wanted}")
  footpath_require(${name}_FOUND "${wanted}" ${debian_package})
endmacro()

find_package(Threads REQUIRED)
footpath_require_package(libboost-dev Boost 1.74 CONFIG)
footpath_require_package(libsqlite3-dev SQLite3 3.37)
footpath_require_package(nlohmann-json3-dev nlohmann_json 3.10)
footpath_require_package(libicu-dev ICU COMPONENTS uc i18n)
footpath_require_package(libfmt-dev fmt)
footpath_require_package(libsimdjson-dev simdjson)
footpath_require_package(robin-map-dev tsl-robin-map)
footpath_require_package(libcli11-dev CLI11 2.1)
footpath_require_package(pkg-config PkgConfig)
if(SKBUILD)
  footpath_require_package(python3-dev Python 3.10 COMPONENTS Interpreter Development.Module)
endif()

set(modules libarchive re2 libxxhash libsodium md4c-html zlib libzstd yaml-0.1 tomlplusplus)
set(module_packages libarchive-dev libre2-dev libxxhash-dev libsodium-dev
  "libmd4c-dev libmd4c-html0-dev" zlib1g-dev libzstd-dev libyaml-dev libtomlplusplus-dev)
foreach(module package IN ZIP_LISTS modules module_packages)
  if(PkgConfig_FOUND)
    pkg_check_modules(FOOTPATH_${module} QUIET ${module})
  endif()
  footpath_require(FOOTPATH_${module}_FOUND ${module} "${package}")
endforeach()

find_library(FOOTPATH_STEMMER stemmer)
footpath_require(FOOTPATH_STEMMER libstemmer libstemmer-dev)
# Only their headers are used, by the plugins.
find_path(FOOTPATH_HIGHWAY hwy/highway.h)
footpath_require(FOOTPATH_HIGHWAY Highway libhwy-dev)
find_path(FOOTPATH_HNSWLIB hnswlib/hnswlib.h)
footpath_require(FOOTPATH_HNSWLIB hnswlib libhnswlib-dev)
find_file(FOOTPATH_CHART_JS chart.min.js
  PATHS /usr/share/javascript/chart.js DOC "The bundle of Chart.js 3")
footpath_require(FOOTPATH_CHART_JS "Chart.js 3 (or -DFOOTPATH_CHART_JS=FILE)" libjs-chart.js)

if(missing_names)
  list(JOIN missing_names ", " missing_names)
  list(JOIN missing_packages " " missing_packages)
  # CMake does not wrap a line that starts with a space.
  message(FATAL_ERROR "Footpath cannot be built without: ${missing_names}\n"
    "On Debian or Ubuntu, run:\n sudo apt-get install ${missing_packages}\n")
endif()

pkg_check_modules(FOOTPATH_LIBS REQUIRED IMPORTED_TARGET ${modules})
add_library(footpath_dependencies INTERFACE)
if(FOOTPATH_STATIC_LIBARCHIVE)
  # The linker then leaves out the formats that we never read, with libxml2 and libacl, and the one
  # call that needs glibc 2.36.
  target_link_libraries(footpath_dependencies INTERFACE
    -l:libarchive.a -l:libnettle.so.8 -l:liblzma.so.5 -l:libbz2.so.1.0)
endif()
target_compile_definitions(footpath_dependencies INTERFACE BOOST_DLL_USE_STD_FS)
target_link_libraries(footpath_dependencies INTERFACE
  Threads::Threads Boost::headers SQLite::SQLite3 nlohmann_json::nlohmann_json ICU::uc ICU::i18n
  fmt::fmt simdjson::simdjson tsl::robin_map PkgConfig::FOOTPATH_LIBS ${FOOTPATH_STEMMER}
  ${CMAKE_DL_LIBS})
