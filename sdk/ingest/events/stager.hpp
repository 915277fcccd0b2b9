// Takes the harvests of an import in order, and hands them to the store in batches.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ingest/events/batcher.hpp"
#include "ingest/events/findings.hpp"
#include "ingest/events/harvest.hpp"
#include "store/events.hpp"
#include "store/import_writer.hpp"

namespace footpath::ingest {

// Part of a batch, on its way into the store. Its memory can serve another part.
struct Portion {
  std::vector<store::Block> blocks;  // the last of them may be left from earlier
  std::vector<store::PackedBlock> rows;
};

class Stager {
 public:
  explicit Stager(store::ImportWriter& writer) : writer_(writer) {}

  // Returns its number, as ImportWriter::begin_source() does.
  std::int64_t begin_source(std::int64_t order, std::int64_t continues);

  // Events pass through these steps in order. Each step takes one thread at a time. They may run
  // side by side, but for admit(), which may run only beside gathering.
  std::optional<Batch> gather(const Harvest& harvest);
  Batch gather_rest() { return batcher_.take(); }
  void admit(Batch batch);
  // Packs the next part of the admitted batch, and returns whether more is left.
  bool pack(Portion& portion);
  void insert(const Portion& portion) { writer_.insert(portion.rows); }

  // Stages the rest. Moves the events that were not stored out of the report's count of those kept.
  void end_source(FileReport& report);

  [[nodiscard]] const std::vector<store::CarriedRequest>& requests() const { return requests_; }
  [[nodiscard]] const Findings& findings() const { return findings_; }
  [[nodiscard]] const std::vector<store::ItemSighting>& sightings() const {
    return sightings_.all();
  }
  [[nodiscard]] const HostCensus& hosts() const { return hosts_; }

 private:
  // A batch, with what the store calls its items, types and events without times.
  struct Admitted {
    void give_ids(store::Event& event) const;
    void take_block(store::Block& block);

    Batch batch;
    std::vector<store::ItemId> items;
    std::vector<store::TypeId> types;
    std::int64_t earlier_stamps = 0;
    // How much of it has been taken.
    std::size_t owners = 0;
    std::size_t name_bytes = 0;
    std::size_t events = 0;
  };

  Findings findings_;  // gathering fills its sample, and the later steps its counts
  // For gathering.
  Batcher batcher_;
  HostCensus hosts_;
  // For the later steps.
  store::ImportWriter& writer_;
  std::int64_t source_order_ = 0;
  Admitted admitted_;
  std::vector<store::CarriedRequest> requests_;
  store::Sightings sightings_;
  store::Omitted omitted_;
};

}  // namespace footpath::ingest
