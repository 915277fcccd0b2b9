// Looking after the file: stats, settings, maintain, expire, backup, restore, check.
#include <fmt/core.h>

#include "options.hpp"
#include "results.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

void run_stats(const Arguments& arguments) {
  const Database database(arguments);
  print_result(arguments, call(footpath_stats, database.get()),
               [](const Json& stats) { print_outline(stats); });
}

Flags settings_flags() {
  Flags flags{{"--set", "KEY=VALUE", "Change a setting by name", Flag::Kind::repeated},
              {"--reset", "KEY", "Restore a setting's default", Flag::Kind::repeated}};
  add_declared_flags(flags, "settings", "Settings");
  return flags;
}

// After a change, only what was changed.
void print_settings(const Json& settings, const Json& changes) {
  for (const auto& [name, value] : settings.items()) {
    if (changes.empty() || changes.contains(name)) print_line(as_setting(name, value));
  }
}

void run_settings(const Arguments& arguments) {
  Json changes = declared_options(arguments, "settings");
  changes.update(pairs_of(arguments, "--set"));
  for (const std::string& name : arguments.values("--reset")) changes[name] = nullptr;
  // Only looking at a mistyped path must not leave a database there.
  const Database database(
      arguments, changes.empty() ? Database::IfMissing::fail : Database::IfMissing::create);
  const std::string text = to_text(changes);
  print_result(arguments,
               call(footpath_configure, database.get(), changes.empty() ? nullptr : text.c_str()),
               [&](const Json& settings) { print_settings(settings, changes); });
}

std::string task_in_words(const Json& done) {
  const Json& task = done.at("task");
  const std::string model = brief(done.value("model", Json()));
  if (task == "expire") return fmt::format("Dropped {}.", counted(done.at("events"), "event"));
  if (task == "erase") return "Erased what dropped events left behind.";
  if (task == "fit") return fmt::format("Fitted {}.", model);
  if (task == "update") return fmt::format("Updated {}.", model);
  if (task == "checkpoint") return fmt::format("Stored a checkpoint of {}.", model);
  if (task == "shrink") return "Gave back free space.";
  return task == "empty_log" ? "Emptied the write-ahead log." : brief(done);
}

void run_maintain(const Arguments& arguments) {
  const Database database(arguments);
  print_result(arguments, call_with_progress(footpath_maintain, database.get()),
               [](const Json& report) {
                 if (report.at("done").empty()) print_line("Nothing to do.");
                 for (const Json& done : report.at("done")) print_line(task_in_words(done));
               });
}

void run_expire(const Arguments& arguments) {
  const Database database(arguments);
  const Json report = call(footpath_expire, database.get());
  print_result(arguments, report,
               fmt::format("Dropped {}.", counted(report.at("events"), "event")));
}

void run_backup(const Arguments& arguments) {
  const std::string& copy = arguments.operands[1];
  // Opening for writing would migrate the file, and a backup is what one makes before that.
  const Database database(arguments, Database::IfMissing::fail, {{"read_only", true}});
  {
    ProgressBar progress;
    check(footpath_backup(database.get(), copy.c_str(), ProgressBar::step, &progress));
  }
  print_result(arguments, {{"file", copy}}, fmt::format("Copied to {}.", copy));
}

// These two open no engine, and of its options only this one means anything to them.
std::string file_options(const Arguments& arguments, const std::string& call) {
  return to_text(declared_options(arguments, call));
}

void run_restore(const Arguments& arguments) {
  if (arguments.is_on("--read-only")) throw UsageError("restore cannot be --read-only");
  const std::string& path = arguments.database();
  const std::string& backup = arguments.operands[1];
  const Json report = call_with_progress(footpath_restore, path.c_str(), backup.c_str(),
                                         file_options(arguments, "restore").c_str());
  print_result(arguments, report, fmt::format("Restored {} from {}.", path, backup));
}

void run_check_database(const Arguments& arguments) {
  const std::string& path = arguments.database();
  const Json report =
      call_with_progress(footpath_check, path.c_str(), file_options(arguments, "check").c_str());
  const bool sound = report.at("sound") == true;
  print_result(arguments, report, [&](const Json&) {
    for (const Json& problem : report.at("problems")) print_line(brief(problem));
    if (sound) print_line(fmt::format("{} is sound.", path));
  });
  flush_output();
  if (!sound) throw std::runtime_error(path + " is damaged");
}

}  // namespace

Commands database_commands() {
  return {
      {.name = "stats",
       .operands = "DB",
       .summary = "Count events, users, items and sessions",
       .examples = {"footpath stats site.db"},
       .run = run_stats},
      {.name = "settings",
       .operands = "DB",
       .summary = "Show or change the stored settings",
       .details = "A change creates DB. A list is A,B and a map A=1,B=2; both may be JSON.",
       .examples = {"footpath settings site.db",
                    "footpath settings site.db --set retention_days=90",
                    "footpath settings site.db --reset retention_days"},
       .flags = settings_flags,
       .run = run_settings},
      {.name = "maintain",
       .operands = "DB",
       .summary = "Do what is due: a fit, a checkpoint, retention, giving back space",
       .details = "It is next to free when nothing is due, so run it as often as you like, also "
                  "while DB is in use.",
       .examples = {"footpath maintain site.db"},
       .run = run_maintain},
      {.name = "expire",
       .operands = "DB",
       .summary = "Drop the events that retention_days no longer covers",
       .details = "Importing, training and `footpath maintain` do this too.",
       .examples = {"footpath expire site.db"},
       .run = run_expire},
      {.name = "backup",
       .operands = "DB FILE",
       .least = 2,
       .most = 2,
       .summary = "Copy the database, which may be in use, to a new file",
       .examples = {"footpath backup site.db site-monday.db"},
       .run = run_backup},
      {.name = "restore",
       .operands = "DB BACKUP",
       .least = 2,
       .most = 2,
       .summary = "Replace the database's content with a backup's, in one step",
       .details = "DB may be in use, damaged or missing. BACKUP is any Footpath database; it is "
                  "verified first, and is not changed.",
       .examples = {"footpath restore site.db site-monday.db"},
       .run = run_restore},
      {.name = "check",
       .operands = "DB",
       .summary = "Verify all that is stored",
       .details = "It changes nothing. The exit status is 1 if anything is damaged.",
       .examples = {"footpath check site.db"},
       .run = run_check_database}};
}

}  // namespace cli
