// Drives the library as a site would, for live.py. It uses only what release 1.0 has, so that it
// runs against that library too.
//
//   bench_feed DATABASE MODEL < steps
//
// Each line is a step, with tabs between its fields:
//   ask USER            prints the answer, on one line
//   view USER ITEM TIME observes
//   item ITEM TITLE     declares
// The last line printed has the processor's seconds in the library, and the peak of memory in KiB.
#include <footpath.h>
#include <sys/resource.h>

#include <cstdlib>
#include <ctime>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <vector>

namespace {

double spent = 0;

template <class Call>
void timed(const Call& call) {
  const std::clock_t start = std::clock();
  const footpath_error* error = call();
  spent += static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  if (error == nullptr) return;
  std::cerr << footpath_error_message(error) << '\n';
  std::_Exit(1);
}

void take_step(footpath_engine* engine, const std::string& model, const std::string& line) {
  std::vector<std::string> fields;
  std::istringstream rest(line);
  for (std::string field; std::getline(rest, field, '\t');) fields.push_back(field);
  fields.resize(4);
  if (fields[0] == "ask") {
    const std::string query = nlohmann::json{{"model", model}, {"user", fields[1]}}.dump();
    char* answer = nullptr;
    timed([&] { return footpath_recommend_json(engine, query.c_str(), nullptr, &answer); });
    std::cout << answer << '\n' << std::flush;
    footpath_free(answer);
  } else if (fields[0] == "view") {
    const footpath_event event{.size = sizeof event,
                               .user = fields[1].c_str(),
                               .item = fields[2].c_str(),
                               .time = std::stoll(fields[3])};
    timed([&] { return footpath_observe(engine, &event, 1); });
  } else {
    const footpath_item item{.size = offsetof(footpath_item, category_count) + sizeof(std::size_t),
                             .item = fields[1].c_str(),
                             .title = fields[2].c_str()};
    timed([&] { return footpath_put_items(engine, &item, 1); });
  }
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 3) return 2;
  footpath_engine* engine = nullptr;
  timed([&] { return footpath_open(arguments[1], nullptr, &engine); });
  for (std::string line; std::getline(std::cin, line);) take_step(engine, arguments[2], line);
  footpath_close(engine);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::cout << spent << ' ' << usage.ru_maxrss << '\n';
  return 0;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
