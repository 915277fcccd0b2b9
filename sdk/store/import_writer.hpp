// Stores an import in short stages that no reader sees, and publishes them in one step.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "error/progress.hpp"
#include "store/impressions.hpp"
#include "store/records.hpp"
#include "store/sightings.hpp"

namespace footpath::store {

class Store;
struct PackedBlock;

// Content that was consumed from a source. The importer gives the fields their meaning.
struct LedgerEntry {
  std::int64_t id = 0;    // 0 for a new entry; else it replaces that one
  std::int64_t head = 0;  // a hash of the content's start, to find it by
  std::int64_t length = 0;
  std::string digest;
  std::int64_t source = 0;  // as ImportWriter::begin_source() gave it
};

// The newest 404 or 410 for a URL, which need not be an item yet.
struct MissingPage {
  std::string item;
  std::int64_t time = 0;
};

struct ImportResult {
  std::vector<ItemSighting> items;
  std::vector<LedgerEntry> ledger;
  std::string report;  // JSON, kept as the record of this import
  std::vector<CarriedRequest> requests;
};

// Events that were given and not stored.
struct Omitted {
  std::uint64_t repeated = 0;
  std::uint64_t erased = 0;
};

// One import runs at a time on a file. One thread at a time may use a writer, but for pack() and
// insert().
class ImportWriter {
 public:
  // A dry run only reads the store, and stages into a temporary file. It cannot be published.
  enum class Mode : std::uint8_t { real, dry_run };

  // Waits for another import to end, and clears away what a killed one left.
  ImportWriter(Store& store, Progress& progress, Mode mode = Mode::real);
  ImportWriter(const ImportWriter&) = delete;
  ImportWriter& operator=(const ImportWriter&) = delete;
  ~ImportWriter();  // discards what was not published

  [[nodiscard]] std::int64_t id() const;
  [[nodiscard]] std::vector<LedgerEntry> ledger(std::int64_t head);

  // Begins a file or a parcel, and returns its number. `continues` is that of the source whose
  // content it begins with and does not stage again, or 0.
  std::int64_t begin_source(std::int64_t continues = 0);

  // Stored ids for these names, fastest if they are sorted. An item stays unlisted until it is
  // published as sighted.
  [[nodiscard]] std::vector<ItemId> item_ids(std::span<const std::string_view> items);
  // ItemId::none if the name has none yet.
  [[nodiscard]] std::vector<ItemId> find_items(std::span<const std::string_view> items);
  [[nodiscard]] TypeId type_id(std::string_view type);

  // The first of `count` stamps in a row, for events without times.
  [[nodiscard]] std::int64_t reserve_stamps(std::uint64_t count);

  // First takes out the events that are stored already, and those of erased users. Fastest with
  // many blocks at once, sorted by user.
  Omitted stage(std::span<Block> blocks);
  // The same in two steps, so that one thread may pack while another inserts what was packed
  // before. The rows are replaced, and point to their blocks.
  Omitted pack(std::span<Block> blocks, std::vector<PackedBlock>& rows);
  void insert(std::span<const PackedBlock> rows);
  void stage(std::span<const MissingPage> pages);

  // `also` runs in the same transaction.
  void publish(const ImportResult& result, const std::function<void(Connection&)>& also);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace footpath::store
