// Gathers events by user, and hands them to the store in batches of bounded size.
#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <memory_resource>
#include <string_view>
#include <vector>

#include "ingest/events/findings.hpp"
#include "ingest/events/harvest.hpp"
#include "store/import_writer.hpp"

namespace footpath::ingest {

// Numbers names from 0 as they first appear.
class NameTable {
 public:
  std::uint32_t number(std::string_view name);
  [[nodiscard]] const std::vector<std::string_view>& names() const { return names_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  void clear();

 private:
  struct Hash {
    std::size_t operator()(std::string_view name) const;
  };

  std::pmr::monotonic_buffer_resource copies_;
  tsl::robin_map<std::string_view, std::uint32_t, Hash, std::equal_to<>,
                 std::allocator<std::pair<std::string_view, std::uint32_t>>, true>
      numbers_;
  std::vector<std::string_view> names_;
  std::size_t bytes_ = 0;
};

class Stager {
 public:
  explicit Stager(store::ImportWriter& writer) : writer_(writer) {}

  // Returns its number, as ImportWriter::begin_source() does.
  std::int64_t begin_source(std::int64_t order, std::int64_t continues);
  void add(const Harvest& harvest);
  // Moves the events that were not stored out of the report's count of those kept.
  void end_source(FileReport& report);

  [[nodiscard]] const std::vector<store::CarriedRequest>& requests() const { return requests_; }
  [[nodiscard]] const Findings& findings() const { return findings_; }
  [[nodiscard]] const std::vector<store::ItemSighting>& sightings() const {
    return sightings_.all();
  }
  [[nodiscard]] const HostCensus& hosts() const { return hosts_; }

 private:
  void flush();
  std::vector<store::ItemId> stored_item_ids();
  std::vector<store::Block> make_blocks();
  void flush_missing();

  store::ImportWriter& writer_;
  std::int64_t source_order_ = 0;
  // Until they are flushed, events hold 1 + the numbers in these tables, or 0 for none.
  NameTable owners_;
  NameTable items_;
  NameTable types_;
  NameTable texts_;
  std::vector<store::Event> events_;
  std::vector<std::uint32_t> event_owners_;
  std::vector<std::pair<std::size_t, std::int64_t>> event_requests_;  // by place in events_
  std::vector<store::CarriedRequest> requests_;
  NameTable missing_;
  std::vector<std::int64_t> missing_times_;
  store::Sightings sightings_;
  store::Omitted omitted_;
  Findings findings_;
  HostCensus hosts_;
};

}  // namespace footpath::ingest
