// Headings for groups of pages or visitors, no two of which are the same.
#pragma once

#include <cstddef>
#include <map>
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

// Knows in how many groups each page is, since one that is in few says most about them.
class Overlap {
 public:
  void add_group(std::span<const ItemId> pages);
  // Pages that are in equally many groups keep their order.
  [[nodiscard]] std::vector<ItemId> rarest_first(std::vector<ItemId> pages) const;

 private:
  std::map<ItemId, std::size_t> groups_;
};

}  // namespace footpath::report
