// Requests to the server's routes, as a JSON list of [path, body], or of [path, query string] for a
// GET. Each list gets a fresh copy of a small database, and must cause no fault of the server's
// own.
#include "../../cli/serve/routes.hpp"

#include "fuzz/database.hpp"
#include "fuzz/mutate_json.hpp"

namespace {

using namespace footpath::fuzz;
using Json = nlohmann::json;

Database& shop() {
  static Database database;
  return database;
}

void send(const cli::http::Route& route, const Json& arguments) {
  cli::http::Request request{.method = std::string(route.method), .path = std::string(route.path)};
  (route.method == "GET" ? request.query_string : request.body) =
      arguments.is_string() ? arguments.get<std::string>() : arguments.dump();
  cli::http::Response response;
  try {
    response = route.handle(request);
  } catch (const cli::http::Refusal& refusal) {
    response = refusal.response();
  }
  require(response.status < 500, response.body);
  require(
      response.content_type != std::string_view("application/json") || Json::accept(response.body),
      response.body);
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  succeeds(shop().open());
  fill_shop(shop());
  // `forget` fits the models again, and this one would take most of the time.
  succeeds(footpath_drop_model(shop().engine(), "auto"));
  shop().close();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::size_t most_requests = 12;
  const Json requests = Json::parse(data, data + size, nullptr, false);
  if (!requests.is_array() || requests.size() > most_requests) return -1;
  Database copy;
  std::filesystem::copy_file(shop().path(), copy.path());
  succeeds(copy.open());
  const cli::http::Metrics metrics;
  const std::vector<cli::http::Route> routes = cli::routes_for(copy.engine(), metrics);
  for (const Json& request : requests) {
    if (!request.is_array() || request.size() != 2) continue;
    for (const cli::http::Route& route : routes) {
      if (request[0] == std::string(route.path)) send(route, request[1]);
    }
  }
  return 0;
}
