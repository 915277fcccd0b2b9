// The groups of pages that a stored model proposes as index pages.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "report/sections.hpp"

namespace footpath::report {

struct IndexPage {
  std::size_t number;  // as in footpath_clusters()
  std::string title;
  std::vector<ItemId> items;
  double similarity;
};

struct IndexPages {
  std::string model;
  std::vector<IndexPage> pages;  // large and tight ones first, as pairs make poor pages
};

bool makes_index_pages(const host::Plugin& plugin);

// From the last fitted of the models that make them, if there is one.
std::optional<IndexPages> read_index_pages(const Sources& sources);

}  // namespace footpath::report
