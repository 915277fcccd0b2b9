add_executable(bench_calls calls.cpp)
target_link_libraries(bench_calls PRIVATE Footpath::footpath fmt::fmt)
add_executable(bench_feed feed.cpp)
target_link_libraries(bench_feed PRIVATE Footpath::footpath nlohmann_json::nlohmann_json)
