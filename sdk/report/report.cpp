#include "report/report.hpp"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "error/limits.hpp"
#include "report/document.hpp"
#include "report/index_files.hpp"
#include "report/markup.hpp"
#include "report/sections.hpp"

namespace footpath::report {
namespace {

constexpr std::size_t max_users = 20;

struct Section {
  const char* name;
  Json (*build)(Sources& sources);
  std::size_t kilobytes;  // it takes no more rows once it has used this much
};

// With the chart library and each section's last row, these add up to less than 5 MB. A section
// without room has few rows, and takes them all.
constexpr auto sections = std::to_array<Section>({
    {"traffic", traffic_section, 0},
    {"imports", imports_section, 0},
    {"rising", rising_section, 0},
    {"paths", paths_section, 0},
    {"index_pages", index_pages_section, 400},
    {"segments", segments_section, 150},
    {"interests", interests_section, 150},
    {"users", users_section, 400},
    {"blend", blend_section, 50},
    {"placements", placements_section, 200},
    {"experiments", experiments_section, 100},
    {"busiest", busiest_section, 1300},
    {"recommendations", recommendations_section, 1200},
    {"comparison", comparison_section, 50},
});

void check_options(engine::Engine& engine, const Settings& options) {
  const auto users = options.list("users");
  if (users.size() > max_users) {
    throw Error(Code::limit,
                fmt::format("a report shows at most {} users, not {}", max_users, users.size()));
  }
  for (const std::string& user : users) check_id(user, "a user");
  if (const std::string& site = options.text("site"); !site.empty() && !is_site_address(site)) {
    throw Error(Code::invalid_argument,
                "site must be an address such as https://example.com, with no ? or #");
  }
  if (const std::string& model = options.text("model"); !model.empty()) {
    std::ignore = engine::Serving::Lease(engine.serving).model(model);
  }
}

bool is_fault_of_model(const Error& error) {
  return error.code() == Code::plugin || error.code() == Code::not_found ||
         error.code() == Code::damaged || error.code() == Code::too_new;
}

// A model that cannot be used costs its own section, and not the report.
Json build_section(const Section& section, Sources& sources) {
  sources.progress.step("reporting", 0, 0);
  sources.sheet.allow(section.kilobytes * 1000);
  try {
    return section.build(sources);
  } catch (const Error& error) {
    if (!is_fault_of_model(error)) throw;
    sources.warnings.push_back(fmt::format("{}: {}", section.name, error.what()));
    return missing(shown(error.what(), 600), "footpath models DB");
  }
}

}  // namespace

std::string_view option_declarations() {
  return R"json([
{"name": "title", "type": "text", "default": "Footpath report", "help": "The page's heading"},
{"name": "site", "type": "text", "default": "",
 "help": "The site's address, such as https://example.com, which makes paths into links"},
{"name": "model", "type": "text", "default": "",
 "help": "The stored model whose recommendations are shown; if empty, as for a query"},
{"name": "users", "type": "list", "default": [],
 "help": "Users whose profiles are shown; no one else is named"},
{"name": "compare", "type": "text", "default": "stored", "choices": ["stored", "all", "none"],
 "help": "The models to fit again and compare: those stored, every plugin as well, or none"},
{"name": "index_pages", "type": "text", "default": "",
 "help": "A folder to write the proposed index pages to, as plain HTML files"}
])json";
}

std::string write_report(engine::Engine& engine, const Settings& options,
                         const std::function<void(std::string_view)>& sink, Progress& progress) {
  check_options(engine, options);
  engine::Snapshot snapshot(engine.store, &progress);
  const Traffic traffic(snapshot, progress);
  snapshot.done_reading();

  Sheet sheet(snapshot, traffic, options.text("site"));
  Sources sources{engine, options, snapshot, traffic, sheet, progress, {}};
  std::optional<IndexFiles> files;
  if (!options.text("index_pages").empty()) files.emplace(sources);

  Json data{{"title", shown(options.text("title"))}, {"only_views", traffic.only_views}};
  Json summary{{"missing", Json::object()}};
  for (const Section& section : sections) {
    const Json& built = data[section.name] = build_section(section, sources);
    if (built.contains("command")) summary["missing"][section.name] = built;
  }
  data["pages"] = sheet.take_pages();
  data["sentences"] = sheet.take_sentences();
  const std::string page = document(data);
  sink(page);
  summary["bytes"] = page.size();
  summary["index_pages"] = files ? files->publish() : 0;
  summary["warnings"] = sources.warnings;
  return to_text(summary);
}

}  // namespace footpath::report
