// Gathers events by user into batches of bounded size, without the store.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/events/harvest.hpp"
#include "ingest/events/name_table.hpp"
#include "store/import_writer.hpp"

namespace footpath::ingest {

// For its item, type and text, an event holds a place from 1 in these lists, or 0 for none and for
// a view. An event without a time holds first_untimed_stamp plus its place among those of the
// batch.
struct Batch {
  struct Owner {
    std::uint32_t name_size;
    std::uint32_t events;
  };

  std::vector<Owner> owners;         // sorted by name
  std::string owner_names;           // end to end, as in a harvest
  std::vector<store::Event> events;  // the first owner's, then the second's, and so on
  std::vector<store::CarriedRequest> requests;
  std::vector<std::string> items;  // sorted
  std::vector<std::string> types;
  std::vector<std::string> texts;
  std::vector<std::uint64_t> type_counts;  // the views, and then the events of each of the types
  std::uint64_t untimed_events = 0;
  std::vector<store::MissingPage> missing;
};

// Sets whose the block is, from an owner as a harvest names it.
void name_block(store::Block& block, std::string_view owner);

class Batcher {
 public:
  void add(const Harvest& harvest);
  [[nodiscard]] bool is_full() const;
  // All that was added since the last call.
  Batch take();

 private:
  void add_requests(const Harvest& harvest);
  void add_missing(const Harvest& harvest);
  void sort_by_owner(Batch& batch, const std::vector<store::ItemId>& item_places) const;

  NameTable owners_;
  // Events hold 1 + the numbers in these tables, or 0 for none.
  NameTable items_;
  NameTable types_;
  NameTable texts_;
  std::vector<store::Event> events_;
  std::vector<std::uint32_t> event_owners_;
  std::uint64_t untimed_events_ = 0;
  std::vector<store::CarriedRequest> requests_;
  NameTable missing_;
  std::vector<std::int64_t> missing_times_;
};

}  // namespace footpath::ingest
