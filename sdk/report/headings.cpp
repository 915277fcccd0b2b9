#include "report/headings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace footpath::report {

std::vector<std::string> headings_from(std::span<const ItemId> pages, const Sheet& sheet) {
  constexpr std::size_t most_named = 3;
  std::vector<std::string> headings;
  std::string earlier;
  for (const ItemId page : pages.first(std::min(pages.size(), most_named))) {
    const std::string label = sheet.label_of(page);
    headings.push_back(earlier.empty() ? label : fmt::format("{} and {}", earlier, label));
    earlier.append(earlier.empty() ? "" : ", ").append(label);
  }
  return headings;
}

std::vector<std::string> distinct_headings(std::span<const HeadingChoices> groups) {
  std::vector<std::size_t> choices(groups.size());
  const auto heading = [&](std::size_t at) { return groups[at].headings[choices[at]]; };
  std::map<std::string, std::size_t> uses;
  for (bool changed = true; changed;) {
    changed = false;
    uses.clear();
    for (std::size_t at = 0; at < groups.size(); ++at) ++uses[heading(at)];
    for (std::size_t at = 0; at < groups.size(); ++at) {
      if (uses[heading(at)] == 1 || choices[at] + 1 == groups[at].headings.size()) continue;
      ++choices[at];
      changed = true;
    }
  }
  std::vector<std::string> headings;
  headings.reserve(groups.size());
  for (std::size_t at = 0; at < groups.size(); ++at) {
    headings.push_back(uses[heading(at)] == 1
                           ? heading(at)
                           : fmt::format("{} ({})", groups[at].headings[0], groups[at].number));
  }
  return headings;
}

}  // namespace footpath::report
