// The sections on traffic and on what was imported.
#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "report/markup.hpp"
#include "report/period.hpp"
#include "report/sections.hpp"
#include "store/imports.hpp"

namespace footpath::report {
namespace {

constexpr std::int64_t most_points = 200;
constexpr std::int64_t first_monday = 4 * day;
constexpr std::size_t most_problems = 10;

// The minutes that one point of the chart covers.
std::int64_t step_for(std::int64_t span) {
  for (const std::int64_t step : {std::int64_t{1}, std::int64_t{10}, hour, 6 * hour, day}) {
    if (span < most_points * step) return step;
  }
  return (span / (most_points * week) + 1) * week;
}

Json over_time(const Traffic& traffic) {
  const std::optional<Period> period = main_period(traffic);
  if (!period) return {};
  const auto [first, last] = *period;
  const std::int64_t step = step_for(last - first);
  const std::int64_t start = first - ((first - first_monday) % step + step) % step;
  std::vector<std::uint64_t> events(static_cast<std::size_t>((last - start) / step + 1));
  std::vector<std::uint64_t> sessions(events.size());
  std::uint64_t earlier = 0;
  std::uint64_t later = 0;
  for (const auto& [minute, counts] : traffic.minutes) {
    if (minute < first || minute > last) {
      (minute < first ? earlier : later) += counts.events;
      continue;
    }
    const auto point = static_cast<std::size_t>((minute - start) / step);
    events[point] += counts.events;
    sessions[point] += counts.sessions;
  }
  return {{"first", first},
          {"last", last},
          {"start", start},
          {"step", step},
          {"events", events},
          {"sessions", sessions},
          {"earlier", {earlier, traffic.minutes.begin()->first}},
          {"later", {later, traffic.minutes.rbegin()->first}}};
}

// Each bar is [the least length, sessions], and ends where the next begins. Widths double, as one
// sudden widening would show as a peak.
Json length_bars(const std::map<std::uint64_t, std::uint64_t>& lengths) {
  std::map<std::uint64_t, std::uint64_t> bars{{1, 0}, {2, 0},  {3, 0},  {5, 0},
                                              {9, 0}, {17, 0}, {33, 0}, {65, 0}};
  for (const auto& [length, count] : lengths) std::prev(bars.upper_bound(length))->second += count;
  return bars;
}

std::uint64_t median_length(const Traffic& traffic) {
  std::uint64_t passed = 0;
  for (const auto& [length, count] : traffic.lengths) {
    passed += count;
    if (2 * passed >= traffic.sessions) return length;
  }
  return 0;
}

// A file goes by its name alone: its folder is nothing to the report's readers.
void add_problems(const Json& file, Json& problems) {
  const Json& lines = array_in(file, "malformed_lines");
  const Json& causes = array_in(file, "malformed_causes");
  const std::string name = std::filesystem::path(text_in(file, "path")).filename();
  for (std::size_t at = 0; at < std::min(lines.size(), causes.size()); ++at) {
    if (problems.size() < most_problems) problems.push_back({shown(name), lines[at], causes[at]});
  }
}

}  // namespace

Json traffic_section(Sources& sources) {
  const Traffic& traffic = sources.traffic;
  if (traffic.events == 0) return missing("There are no events yet.", "footpath import DB FILE");
  return {{"events", traffic.events},
          {"sessions", traffic.sessions},
          {"users", traffic.users + traffic.silent_users},
          {"silent_users", traffic.silent_users},
          {"anonymous_sessions", traffic.anonymous_sessions},
          {"pages", traffic.items},
          {"over_time", over_time(traffic)},
          {"lengths", length_bars(traffic.lengths)},
          {"median_length", median_length(traffic)}};
}

Json imports_section(Sources& sources) {
  std::map<std::string, double> skipped;
  double kept = 0;
  std::size_t imports = 0;
  Json problems = Json::array();
  const auto reports = store::read_imports(sources.snapshot.db());
  for (std::size_t at = reports.size(); at-- > 0;) {
    const Json report = parse_json(reports[at].report, "a stored import's report");
    if (!report.contains("events")) continue;
    ++imports;
    kept += number_in(report, "events");
    const Json reasons = report.value("skipped", Json::object());
    for (const auto& reason : reasons.items()) {
      skipped[shown(reason.key())] += number_in(reasons, reason.key().c_str());
    }
    for (const Json& file : array_in(report, "files")) add_problems(file, problems);
  }
  if (imports == 0) return missing("No file of events was imported.", "footpath import DB FILE");
  return {{"imports", imports}, {"kept", kept}, {"skipped", skipped}, {"problems", problems}};
}

}  // namespace footpath::report
