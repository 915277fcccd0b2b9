// serve: the library over HTTP.
#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <list>

#include "../options.hpp"
#include "../results.hpp"
#include "../system.hpp"
#include "../terminal.hpp"
#include "follower.hpp"
#include "http/guard.hpp"
#include "http/server.hpp"
#include "routes.hpp"

namespace cli {
namespace {

constexpr Seconds usual_maintenance_pause(10);

Flags serve_flags() {
  const http::ServerOptions usual;
  Flags flags{
      {"--port", "N", fmt::format("The port; 0 is any that is free [default: {}]", usual.port)},
      {"--host", "ADDRESS",
       fmt::format("Where to listen; any but loopback needs a token [default: {}]", usual.host)},
      {"--token-file", "FILE",
       "Holds the token that clients must send; or set FOOTPATH_TOKEN to it"},
      {"--follow", "LOG", "Learn from this file as it grows and rotates; may be repeated",
       Flag::Kind::repeated},
      {"--maintain-every", "SECONDS",
       fmt::format("The pause between calls of maintain; 0 is no calls [default: {}]",
                   usual_maintenance_pause.count())},
      {"--max-connections", "N",
       fmt::format(
           "Past it, the one that has waited longest for its client is closed [default: {}]",
           usual.max_connections)},
      {"--timeout", "SECONDS",
       fmt::format("How long a client may idle, send a request or take a response [default: {}]",
                   usual.timeout.count())}};
  std::vector<std::string> unfit{
      "kind",       "items",  "users",      "pages",        "dry_run",      "growing", "settings",
      "file_names", "prefix", "page_paths", "item_columns", "user_columns", "ended"};
  add_declared_flags(flags, "import", "Reading a followed file", unfit);
  return flags;
}

// Never from a flag, which every user of the machine can read.
std::string read_token(const Arguments& arguments) {
  constexpr std::size_t shortest = 16;
  constexpr std::size_t longest = 1024;
  std::string token;
  if (const auto path = arguments.value("--token-file")) {
    std::ifstream file(*path);
    if (!file) throw std::system_error(errno, std::generic_category(), *path);
    token.resize(2 * longest);
    token.resize(static_cast<std::size_t>(file.read(token.data(), 2 * longest).gcount()));
    token.erase(token.find_last_not_of(" \t\r\n") + 1);
  } else if (const char* variable = std::getenv("FOOTPATH_TOKEN")) {
    token = variable;
  } else {
    return "";
  }
  const auto is_visible = [](char c) { return c > ' ' && c <= '~'; };
  if (token.size() < shortest || token.size() > longest ||
      !std::ranges::all_of(token, is_visible)) {
    throw UsageError(
        "a token has 16 to 1,024 ASCII characters and no spaces; `openssl rand -hex 16` makes one");
  }
  return token;
}

Seconds seconds_of(const Arguments& arguments, const std::string& flag, Seconds usual) {
  const auto text = arguments.value(flag);
  const double seconds = text ? to_number(*text, flag) : usual.count();
  if (seconds >= 0 && seconds <= 1e6) return Seconds(seconds);
  throw UsageError(flag + " takes from 0 to a million seconds");
}

std::size_t connection_limit(std::size_t wanted) {
  // For the database's connections, the event loops, logs, and clients that are being turned away.
  const std::size_t spare = 256 + (16 * std::thread::hardware_concurrency());
  const std::size_t files = allow_open_files(wanted + spare);
  if (files >= wanted + spare) return wanted;
  const std::size_t limit = std::min(wanted, std::max(files - std::min(files, spare), files / 4));
  warn(
      fmt::format("this process may open only {} files, so it takes {} connections", files, limit));
  return limit;
}

http::ServerOptions server_options(const Arguments& arguments) {
  http::ServerOptions options;
  options.host = arguments.value("--host").value_or(options.host);
  if (!http::is_address(options.host)) throw UsageError("--host takes an IP address, or localhost");
  options.token = read_token(arguments);
  if (options.token.empty() && !http::is_loopback(options.host)) {
    throw UsageError(fmt::format(
        "{} is not a loopback address, so clients need a token; set FOOTPATH_TOKEN or give "
        "--token-file",
        options.host));
  }
  if (const auto text = arguments.value("--port")) {
    const std::uint32_t port = to_count(*text, "--port");
    if (port > UINT16_MAX) throw UsageError("--port takes a number from 0 to 65535");
    options.port = static_cast<std::uint16_t>(port);
  }
  if (const auto text = arguments.value("--max-connections"))
    options.max_connections = to_count(*text, "--max-connections");
  options.timeout = seconds_of(arguments, "--timeout", options.timeout);
  if (options.max_connections == 0 || options.timeout == Seconds(0))
    throw UsageError("--max-connections and --timeout must be above 0");
  options.max_connections = connection_limit(options.max_connections);
  return options;
}

void check_followed(const std::filesystem::path& log) {
  if (version_of(log)) return;
  if (std::filesystem::exists(log) || log == "-")
    throw UsageError(fmt::format("--follow takes a regular file, which {} is not", log.string()));
  if (!std::filesystem::is_directory(std::filesystem::absolute(log).parent_path()))
    throw std::runtime_error(fmt::format("cannot follow {}: its folder is missing", log.string()));
  warn(fmt::format("{} is not there yet; it will be read once it is", log.string()));
}

// With a wrong one the server would run, and never learn from its log.
void check_follow_options(const Database& database, Json options) {
  if (options.empty()) return;
  options["dry_run"] = true;
  const char* empty_file = "/dev/null";
  OwnedError error(footpath_import(database.get(), &empty_file, 1, to_text(options).c_str(),
                                   nullptr, nullptr, nullptr),
                   footpath_error_free);
  if (footpath_error_code(error.get()) == FOOTPATH_INVALID_ARGUMENT) check(error.release());
}

Round maintenance(footpath_engine* engine, Seconds pause, Notices& notices,
                  http::Metrics& metrics) {
  return [=, &notices, &metrics](std::stop_token& stop) {
    const auto start = std::chrono::steady_clock::now();
    try {
      const Json report = call(footpath_maintain, engine, cancel_on_stop, &stop);
      metrics.maintenance_tasks += report.at("done").size();
      notices.add_all(report.at("warnings"));
      return pause;
    } catch (const std::runtime_error& error) {
      if (cancel_on_stop(&stop, "", 0, 0) != 0) return pause;
      ++metrics.maintenance_failures;
      notices.add(fmt::format("maintain: {}", error.what()));
      // A fit that fails at its end would otherwise run without cease.
      return std::max<Seconds>(pause, 9 * (std::chrono::steady_clock::now() - start));
    }
  };
}

void run_serve(const Arguments& arguments) {
  const http::ServerOptions options = server_options(arguments);
  const Seconds pause = seconds_of(arguments, "--maintain-every", usual_maintenance_pause);
  const std::vector<std::string> logs = arguments.values("--follow");
  const bool is_read_only = arguments.is_on("--read-only");
  if (is_read_only && !logs.empty()) throw UsageError("--follow cannot be used with --read-only");
  const Json follow_options = declared_options(arguments, "import");
  if (logs.empty() && !follow_options.empty())
    throw UsageError("the options for reading a followed file need --follow");
  std::ranges::for_each(logs, check_followed);

  const Database database(arguments, Database::IfMissing::create);
  check_follow_options(database, follow_options);
  // Catching a model up holds its lock, so upkeep has an engine of its own, like another process.
  const Database upkeep(arguments);
  // Both have the same to say of plugins.
  static_cast<void>(call(footpath_warnings, upkeep.get()));
  http::Metrics metrics;
  http::Server server(options, routes_for(database.get(), metrics), metrics);
  catch_interrupts();
  print_result(arguments, {{"url", server.url()}}, fmt::format("Listening on {}", server.url()));
  flush_output();
  survive_closed_pipes();

  Notices notices;
  std::list<Follower> followers;
  std::vector<std::jthread> threads;
  const auto show_warnings = [&](std::stop_token&) {
    for (const Database* one : {&database, &upkeep})
      notices.add_all(call(footpath_warnings, one->get()));
    return Seconds(1);
  };
  threads.push_back(repeat(show_warnings, notices));
  if (!is_read_only && pause > Seconds(0))
    threads.push_back(repeat(maintenance(upkeep.get(), pause, notices, metrics), notices));
  for (const std::string& log : logs) {
    Follower& follower =
        followers.emplace_back(upkeep.get(), log, follow_options, notices, metrics);
    threads.push_back(repeat(std::bind_front(&Follower::round, &follower), notices));
  }
  server.run(interrupted);
}

}  // namespace

Commands serve_commands() {
  return {{.name = "serve",
           .operands = "DB",
           .summary = "Answer queries and take events over HTTP",
           .details =
               "POST /recommend takes a query, POST /events a list of events, and POST /items "
               "a list of items; GET /openapi.json describes every path. It calls maintain "
               "itself, and SIGTERM finishes what is in flight. Creates DB.",
           .examples = {"footpath serve shop.db --port 7380",
                        "footpath serve site.db --follow /var/log/nginx/access.log",
                        "footpath serve shop.db --host 0.0.0.0 --token-file token.txt"},
           .flags = serve_flags,
           .run = run_serve}};
}

}  // namespace cli
