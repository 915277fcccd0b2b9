// Headings for groups of pages or visitors, no two of which are the same.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "report/sheet.hpp"

namespace footpath::report {

struct HeadingChoices {
  std::size_t number;                 // the group's, for when no words tell it from another
  std::vector<std::string> headings;  // the shortest first; there is at least one
};

// "A", "A and B" and "A, B and C", from the first of the pages.
std::vector<std::string> headings_from(std::span<const ItemId> pages, const Sheet& sheet);

// Groups that would share a heading all go on to their next.
std::vector<std::string> distinct_headings(std::span<const HeadingChoices> groups);

}  // namespace footpath::report
