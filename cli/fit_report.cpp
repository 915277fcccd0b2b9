#include "fit_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "results.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

void print_fit_summary(const Json& report) {
  std::string name = brief(report.at("model"));
  if (report.at("plugin") != name) name += fmt::format(" ({})", brief(report.at("plugin")));
  const auto seconds = report.at("seconds").get<double>();
  const std::string time = fmt::format("{:.{}f} s", seconds, seconds < 1 ? 2 : 1);
  if (report.contains("left_to_tail")) {
    print_line(fmt::format("Updated {} in {}: its tail has learned from {}, too few to fit for.",
                           name, time, counted(report.at("left_to_tail"), "new event")));
    return;
  }
  if (report.at("updated") == true) {
    print_line(fmt::format("Updated {} in {}: {} added, {} removed.", name, time,
                           counted(report.at("sessions_added"), "session"),
                           brief(report.at("sessions_removed"))));
    return;
  }
  print_line(fmt::format("Fitted {} in {}, on {} in {} ({}, {}).", name, time,
                         counted(report.at("views"), "view"),
                         counted(report.at("sessions"), "session"),
                         counted(report.at("users"), "user"), counted(report.at("items"), "item")));
  if (report.contains("refit_reason")) {
    print_line(fmt::format("It was fitted in full: {}.", brief(report.at("refit_reason"))));
  }
}

std::string figure_in(const Json& object, const char* key) {
  return object.contains(key) ? fmt::format("{:.3f}", object.at(key).get<double>()) : "";
}

// The members that serve come first, the best alone at the top.
void print_members(const Json& members) {
  std::vector<Json> ranked(members.begin(), members.end());
  std::ranges::sort(ranked, {}, [](const Json& member) {
    return std::tuple(member.value("role", "") != "blended", -member.value("mrr_alone", 0.0),
                      member.value("name", ""));
  });
  std::vector<Row> rows{{"member", "MRR alone", "role"}};
  for (const Json& member : ranked) {
    std::string role = member.value("role", "");
    if (member.contains("failure")) role += ": " + brief(member.at("failure"));
    const Json settings = member.value("settings", Json::object());
    for (const auto& setting : settings.items()) {
      role += fmt::format(", {}={}", setting.key(), brief(setting.value()));
    }
    rows.push_back({member.value("name", ""), figure_in(member, "mrr_alone"), role});
  }
  if (std::ranges::none_of(ranked, [](const Json& one) { return one.contains("mrr_alone"); })) {
    for (Row& row : rows) row.erase(row.begin() + 1);
  }
  print_line("");
  print_table(rows, 2);
}

void print_blend(const Json& report) {
  const std::string ranker = brief(report.at("ranker"));
  if (ranker == "learned") {
    print_line("A learned ranker blends its members.");
  } else if (ranker == "best member") {
    print_line("Its best member ranks alone, as no blend did as well.");
  } else if (ranker == "kept") {
    print_line("It keeps the ranker of its last full fit.");
  } else {
    print_line("It blends its members with fixed weights.");
  }
  if (report.contains("mrr")) {
    print_line(fmt::format("Its mean reciprocal rank (MRR) is {}, on {} held-out queries.",
                           figure_in(report, "mrr"), brief(report.at("held_out_queries"))));
  }
  print_members(report.at("members"));
}

}  // namespace

void print_fit_report(const Json& report) {
  print_fit_summary(report);
  if (report.at("plugin") == "auto") {
    print_blend(report);
    return;
  }
  print_outline(
      without(report, {"model", "plugin", "seconds", "updated", "refit_reason", "views", "sessions",
                       "sessions_added", "sessions_removed", "left_to_tail", "users", "items"}),
      2);
}

}  // namespace cli
