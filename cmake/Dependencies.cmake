# The libraries that the engine uses. `dev` installs them.

find_package(Threads REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(SQLite3 3.37 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
find_package(tsl-robin-map REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(FOOTPATH_LIBS REQUIRED IMPORTED_TARGET
  libarchive re2 libxxhash libsodium md4c-html zlib libzstd yaml-0.1 tomlplusplus)
find_library(FOOTPATH_STEMMER stemmer REQUIRED)
# Only their headers are used, by the plugins.
find_path(FOOTPATH_HIGHWAY hwy/highway.h REQUIRED)
find_path(FOOTPATH_HNSWLIB hnswlib/hnswlib.h REQUIRED)

add_library(footpath_dependencies INTERFACE)
target_compile_definitions(footpath_dependencies INTERFACE BOOST_DLL_USE_STD_FS)
target_link_libraries(footpath_dependencies INTERFACE
  Threads::Threads Boost::headers SQLite::SQLite3 nlohmann_json::nlohmann_json ICU::uc ICU::i18n
  fmt::fmt simdjson::simdjson tsl::robin_map PkgConfig::FOOTPATH_LIBS ${FOOTPATH_STEMMER}
  ${CMAKE_DL_LIBS})
