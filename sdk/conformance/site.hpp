// A small made-up site, with enough structure for any method to find something in it.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/serving/item_mask.hpp"
#include "host/view.hpp"

namespace footpath::conformance {

// Item i is on topic i mod topic_count. The items fill more than one word of a mask.
inline constexpr std::uint32_t topic_count = 5;
inline constexpr std::uint32_t viewed_item_count = 75;
inline constexpr std::uint32_t site_item_count = 80;

struct Walk {
  std::uint32_t user = FP_NONE;
  std::int64_t start = 0;  // below FP_FIRST_TIME for a session without times
  std::vector<std::uint32_t> items;
  std::string search;
};

// Oldest first. Each user keeps to one topic, mostly. `scale` multiplies the sessions, the users
// and the items.
std::vector<Walk> site_walks(std::uint64_t seed = 0, std::uint32_t scale = 1);

// What follows those walks, by the same users and by new ones, and over new items too.
inline constexpr std::uint32_t later_item_count = 2 * viewed_item_count;
std::vector<Walk> later_walks();

// Most have a vector, by default of a size that fills no whole number of SIMD registers.
std::unique_ptr<host::ItemContent> site_item(std::uint32_t item, std::uint32_t vector_size = 19);
fp::SessionBuilder sessions_of(std::span<const Walk> walks);
// The walks' items are those of the site, and the view lacks its first `skipped_items`.
std::unique_ptr<host::View> view_of(std::vector<Walk> walks,
                                    std::uint32_t item_count = site_item_count,
                                    std::uint32_t skipped_items = 0);

// A query, with all that it points to.
class Probe {
 public:
  Probe(std::string about, std::span<const Walk> visits, std::uint32_t item_count);
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;
  ~Probe() = default;

  [[nodiscard]] fp_query under(const engine::ItemMask& mask) const;

  std::string about;  // completes "for ..."
  engine::ItemMask everything;
  fp_query query;  // it allows everything

 private:
  fp::SessionBuilder sessions_;
};

using Probes = std::vector<std::unique_ptr<Probe>>;

// Queries of every kind. Items from `item_count` on are left out of them.
Probes site_probes(std::uint32_t item_count = site_item_count);

}  // namespace footpath::conformance
