# The command is a client of footpath.h, and sees nothing else of the engine.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(footpath_cli ${sources})
add_executable(Footpath::cli ALIAS footpath_cli)
target_link_libraries(footpath_cli PRIVATE
  footpath CLI11::CLI11 nlohmann_json::nlohmann_json fmt::fmt Threads::Threads)

# The library does the work. Here, compiling JSON once and optimizing little costs no speed.
set_target_properties(footpath_cli PROPERTIES
  OUTPUT_NAME footpath UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(footpath_cli PRIVATE -O0)
set_source_files_properties(parser.cpp terminal.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(terminal.cpp PROPERTIES COMPILE_OPTIONS -O2)

if(FOOTPATH_BUILD_SERVER)
  add_subdirectory(serve)
endif()
