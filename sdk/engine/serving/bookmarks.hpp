// Keeps pages from repeating or skipping items while the ranking moves. A bookmark is an offset
// that the reader of a query has reached, with the items that they had on the way. The page at that
// offset is the best of the others, as things are now.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/serving/query.hpp"
#include "engine/serving/slot_file.hpp"
#include "engine/site/rules.hpp"
#include "store/models.hpp"

namespace footpath::engine {

// Item ids hold within one epoch of one database.
inline std::uint64_t bookmark_seal(const Rules& rules, const store::Revisions& revisions) {
  return (std::uint64_t{rules.identity} << 32U) ^ static_cast<std::uint64_t>(revisions.epoch);
}

// Erases the bookmarks that no page can use any more. Otherwise they stay until a slot is written.
void drop_old_bookmarks(SlotFile& file, std::uint64_t seal);

// The turning of one page.
class PageTurn {
 public:
  // `time` is that of the wall clock, in milliseconds.
  PageTurn(SlotFile& file, std::uint64_t seal, const Query& query, const store::ModelRow& model,
           std::int64_t time);

  // What was served before the query's offset. Empty if that is not known.
  [[nodiscard]] std::span<const store::ItemId> earlier() const { return earlier_; }
  // `items` are those up to the page's end, less the earlier ones.
  void finish(std::span<const store::ItemId> items);

 private:
  SlotFile& file_;
  std::uint64_t seal_;
  std::uint64_t key_;
  std::uint32_t offset_;
  std::uint32_t minute_;
  std::vector<store::ItemId> earlier_;
};

}  // namespace footpath::engine
