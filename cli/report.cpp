// The page for a site's owner: report.
#include <fmt/core.h>

#include "options.hpp"
#include "output.hpp"
#include "results.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

Flags report_flags() {
  Flags flags{
      {"--output", "FILE", "The file to write; - is standard output", Flag::Kind::single, "-o"},
      {"--user", "ID", "Show this user's profile; no one else is named", Flag::Kind::repeated}};
  add_declared_flags(flags, "report", "Options", {"users"});
  return flags;
}

void print_report_summary(const Arguments& arguments, const Json& summary) {
  print_line(fmt::format("Wrote {} ({} kB).", arguments.value("--output").value_or(""),
                         with_commas(summary.at("bytes").get<std::uint64_t>() / 1000)));
  if (const auto folder = arguments.value("--index-pages")) {
    print_line(
        fmt::format("Wrote {} to {}.", counted(summary.at("index_pages"), "index page"), *folder));
  }
  std::vector<Row> rows;
  for (const auto& [section, cure] : summary.at("missing").items()) {
    rows.push_back({section, brief(cure.at("command"))});
  }
  if (rows.empty()) return;
  print_line("These sections are empty, and these commands would fill them:");
  print_table(rows, 2);
}

// The library has one context for both of its callbacks.
struct Reporting {
  Output& output;
  ProgressBar bar;

  static std::int32_t write(void* self, const char* data, std::size_t size) {
    return Output::sink(&static_cast<Reporting*>(self)->output, data, size);
  }
  static std::int32_t step(void* self, const char* stage, std::uint64_t done, std::uint64_t total) {
    return ProgressBar::step(&static_cast<Reporting*>(self)->bar, stage, done, total);
  }
};

Json send_report(const Database& database, const Json& options, Output& output) {
  Reporting reporting{output, {}};
  char* text = nullptr;
  footpath_error* error = footpath_report(database.get(), to_text(options).c_str(),
                                          Reporting::write, Reporting::step, &reporting, &text);
  const OwnedText summary(text, footpath_free);
  output.finish(error);
  return Json::parse(summary.get());
}

void run_report(const Arguments& arguments) {
  if (!arguments.has("--output")) throw UsageError("name the page to write, as in -o report.html");
  Json options = declared_options(arguments, "report");
  copy_list(arguments, "--user", options, "users");
  const Database database(arguments);
  Output output(arguments,
                arguments.has("--user") ? Output::Content::personal : Output::Content::publishable);
  const Json summary = send_report(database, options, output);
  if (arguments.value("--output") == "-") {
    for (const Json& warning : summary.at("warnings")) warn(brief(warning));
  } else {
    print_result(arguments, summary,
                 [&](const Json& made) { print_report_summary(arguments, made); });
  }
}

}  // namespace

Commands report_commands() {
  return {{.name = "report",
           .operands = "DB",
           .summary = "Write one HTML page on the traffic, paths and models",
           .details =
               "The page needs no network, and names no user unless asked to. Comparing the "
               "stored models takes about as long as training them; --compare none skips it.",
           .examples = {"footpath report site.db -o report.html",
                        "footpath report site.db -o report.html --site https://example.com "
                        "--index-pages public/related"},
           .flags = report_flags,
           .run = run_report}};
}

}  // namespace cli
