# `footpath serve`. Boost's Asio and Beast are headers alone, so the command needs no more libraries.

# HTTP knows nothing of Footpath. Every query passes through it, so it is optimized.
file(GLOB http_sources CONFIGURE_DEPENDS http/*.cpp)
add_library(footpath_http STATIC ${http_sources})
target_include_directories(footpath_http INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(footpath_http PRIVATE
  Boost::headers nlohmann_json::nlohmann_json fmt::fmt Threads::Threads)
# In Boost 1.74, Asio's coroutines do not compile with later standard libraries, and Beast wrongly
# asserts that an empty chunked body is never split between packets.
target_compile_definitions(footpath_http PRIVATE
  BOOST_ASIO_DISABLE_CO_AWAIT BOOST_DISABLE_ASSERTS BOOST_ASIO_NO_DEPRECATED)
set_target_properties(footpath_http PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

file(READ openapi.json openapi)
configure_file(openapi.hpp.in openapi.hpp @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS openapi.json)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(footpath_cli PRIVATE ${sources})
target_include_directories(footpath_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(footpath_cli PRIVATE footpath_http)
target_compile_definitions(footpath_cli PRIVATE FOOTPATH_HAS_SERVER)
