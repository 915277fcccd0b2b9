// Events in and out: import, imports, observe, export.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "event_batch.hpp"
#include "import_report.hpp"
#include "options.hpp"
#include "output.hpp"
#include "results.hpp"
#include "system.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

Flags import_flags() {
  Flags flags{{"--items", "FILE",
               "Read items: item, title, text, category, hidden, published, expires, vector; other "
               "columns are attributes",
               Flag::Kind::repeated},
              {"--users", "FILE", "Read users: user, and any text columns", Flag::Kind::repeated},
              {"--pages", "FOLDER", "Read items' text from HTML, Markdown and text files",
               Flag::Kind::repeated},
              {"--set", "KEY=VALUE", "Change a setting by name", Flag::Kind::repeated}};
  add_declared_flags(flags, "import", "Options", {"kind", "settings", "items", "users", "pages"});
  add_declared_flags(flags, "settings", "Settings, which are stored and apply to later imports");
  return flags;
}

void run_import(const Arguments& arguments) {
  Json options = declared_options(arguments, "import");
  const std::vector<std::string> paths = arguments.after_database();
  std::string first_kind = paths.empty() ? "" : "events";
  for (const std::string kind : {"items", "pages", "users"}) {
    options[kind] = arguments.values("--" + kind);
    if (first_kind.empty() && !options[kind].empty()) first_kind = kind;
  }
  if (first_kind.empty()) {
    throw UsageError(
        "nothing to import: name the database and then files (- is standard input), or give "
        "--items, --users or --pages");
  }
  options["settings"] = declared_options(arguments, "settings");
  options["settings"].update(pairs_of(arguments, "--set"));

  using enum Database::IfMissing;
  const Database database(arguments, arguments.is_on("--dry-run") ? pretend : create);
  print_result(arguments,
               call_with_progress(footpath_import, database.get(), pointers_to(paths).data(),
                                  paths.size(), to_text(options).c_str()),
               [&](const Json& report) { print_import(first_kind, report); });
}

Flags imports_flags() {
  return {{"--undo", "ID", "Take back this import, and what models learned from it"}};
}

void print_imports(const Json& result) {
  if (result.at("imports").empty()) return print_line("Nothing is imported.");
  std::vector<Row> rows{{"Import", "Time", "Events", "Items", "Users", "Files"}};
  for (const Json& import : result.at("imports")) {
    const Json& files = import.at("files");
    const Json& time = import.at("time");
    rows.push_back({brief(import.at("import")),
                    time.is_null() ? "" : time.get<std::string>().substr(0, 19) + "Z",
                    with_commas(import.at("events")), with_commas(import.at("items")),
                    with_commas(import.at("users")), files.empty() ? "" : brief(files[0])});
    if (files.size() > 1) rows.back().back() += fmt::format(" and {} more", files.size() - 1);
  }
  print_table(rows);
}

void print_undone(const Json& report) {
  std::vector<std::string> parts{counted(report.at("events"), "event")};
  if (report.at("items") != 0)
    parts.push_back("what it said of " + counted(report.at("items"), "item"));
  if (report.at("users") != 0)
    parts.push_back("what it said of " + counted(report.at("users"), "user"));
  print_line(fmt::format("Undid import {}: {}.", brief(report.at("import")), joined(parts, ", ")));
  const Json& others = report.at("shared_with");
  if (others.empty()) return;
  print_line(fmt::format("What import{} {} brought too stays.", others.size() > 1 ? "s" : "",
                         brief(others)));
}

void run_imports(const Arguments& arguments) {
  const Database database(arguments);
  const auto text = arguments.value("--undo");
  if (!text) return print_result(arguments, call(footpath_imports, database.get()), print_imports);
  std::int64_t id = 0;
  const char* end = text->data() + text->size();
  if (const auto read = std::from_chars(text->data(), end, id);
      read.ec != std::errc() || read.ptr != end) {
    throw UsageError("--undo takes the number of an import, as `footpath imports DB` lists it");
  }
  print_result(arguments, call_with_progress(footpath_undo_import, database.get(), id),
               print_undone);
}

Flags observe_flags() {
  return {{"--user", "USER", "Who did it"},
          {"--session", "ID", "The session's id; needed if there is no user"},
          {"--type", "TYPE", "Such as view or purchase"},
          {"--weight", "N", "Instead of the type's weight; 0 is no interest, less a dislike"},
          {"--rating", "N", "On any scale; a low one counts against the item"},
          {"--quantity", "N", "How many were bought; below 0 is a return"},
          {"--search", "TEXT", "What the user searched for"},
          {"--request", "ID", "That of the answer which led to this, if it had a placement"},
          {"--time", "TIME", "When, if not now; as in an event file, such as ISO 8601"},
          {"--batch", "",
           "Store one JSON event per line of standard input, with the keys that export writes",
           Flag::Kind::boolean}};
}

void run_observe_batch(const Arguments& arguments) {
  for (const Flag& flag : observe_flags()) {
    if (flag.name == "--batch" || !arguments.has(flag.name)) continue;
    throw UsageError(flag.name + " cannot be used with --batch; give it as a key on each line");
  }
  if (arguments.operands.size() > 1)
    throw UsageError("--batch takes no items or files; it reads standard input");
  const Database database(arguments, Database::IfMissing::create);
  const std::uint64_t events = observe_batch(database);
  print_result(arguments, {{"events", events}},
               fmt::format("Stored {}.", counted(events, "event")));
}

void run_observe(const Arguments& arguments) {
  if (arguments.is_on("--batch")) return run_observe_batch(arguments);
  const auto text_of = [&](const std::string& flag) {
    return arguments.has(flag) ? arguments.flags.at(flag).back().c_str() : nullptr;
  };
  footpath_event event{.size = sizeof(footpath_event),
                       .user = text_of("--user"),
                       .session = text_of("--session"),
                       .type = text_of("--type"),
                       .text = text_of("--search"),
                       .time_text = text_of("--time"),
                       .request = text_of("--request")};
  if (const auto weight = arguments.value("--weight"))
    event.weight = to_number(*weight, "--weight");
  if (const auto quantity = arguments.value("--quantity"))
    event.quantity = to_number(*quantity, "--quantity");
  if (const auto rating = arguments.value("--rating")) {
    event.rating = to_number(*rating, "--rating");
    event.has_rating = 1;
  }
  // As in a file, these zeros mean no interest. To the library, a weight of 0 is the type's.
  const bool is_none_bought = arguments.has("--quantity") && event.quantity == 0 &&
                              event.type == nullptr && event.has_rating == 0;
  if (event.weight == 0 && (arguments.has("--weight") || is_none_bought)) {
    event.weight = std::numeric_limits<double>::min();
  }
  const std::vector<std::string> items = arguments.after_database();
  std::vector<footpath_event> events(std::max<std::size_t>(items.size(), 1), event);
  for (std::size_t i = 0; i < items.size(); ++i) events[i].item = items[i].c_str();

  const Database database(arguments, Database::IfMissing::create);
  check(footpath_observe(database.get(), events.data(), events.size()));
  print_result(arguments, {{"events", events.size()}},
               fmt::format("Stored {}.", counted(events.size(), "event")));
}

Flags export_flags() {
  return {{"--user", "USER", "Only this user, with all that is held on them"}, output_flag()};
}

void run_export(const Arguments& arguments) {
  Json options = Json::object();
  copy_text(arguments, "--user", options, "user");
  const Database database(arguments);
  if (const auto user = arguments.value("--user")) database.warn_if_unknown(*user);
  Output output(arguments, Output::Content::personal);
  output.finish(
      footpath_export(database.get(), to_text(options).c_str(), Output::json_sink, &output));
}

}  // namespace

Commands import_commands() {
  return {
      {.name = "import",
       .operands = "DB [FILE...]",
       .most = any_number,
       .summary = "Read access logs, event files, items or users",
       .details = "Files may be compressed, - is standard input, and the format is worked out. "
                  "Content that was read before is passed over, so the same command can run every "
                  "night. Creates DB.",
       .examples = {"footpath import site.db /var/log/nginx/access.log*",
                    "footpath import shop.db events.csv --items products.csv --dry-run",
                    R"(echo '{"item": "a", "price": 4.5}' | footpath import shop.db --items -)",
                    "journalctl -u caddy -o cat | footpath import site.db -"},
       .flags = import_flags,
       .run = run_import},
      {.name = "imports",
       .operands = "DB",
       .summary = "List the imports, or take one back",
       .details = "After an undo, the same files can be read with other options. Live events, and "
                  "what other imports brought too, stay.",
       .examples = {"footpath imports shop.db", "footpath imports shop.db --undo 3"},
       .flags = imports_flags,
       .run = run_imports},
      {.name = "observe",
       .operands = "DB [ITEM...]",
       .most = any_number,
       .summary = "Store what a user just did",
       .details = "Everyone's next recommendation reflects it, with no training. Creates DB.",
       .examples = {"footpath observe site.db --user u1 /docs/install",
                    "footpath observe shop.db --user u1 --type purchase sku-17 sku-40",
                    "footpath observe films.db --user u1 --rating 4.5 casablanca",
                    "footpath observe news.db --user u1 --search 'solar power'",
                    R"(echo '{"user": "u1", "item": "/a"}' | footpath observe site.db --batch)"},
       .flags = observe_flags,
       .run = run_observe},
      {.name = "export",
       .operands = "DB",
       .summary = "Print events as JSON lines that import reads back",
       .examples = {"footpath export site.db -o events.jsonl", "footpath export site.db --user u1"},
       .flags = export_flags,
       .run = run_export}};
}

}  // namespace cli
