// Recognizes content that was imported before, under any name and any compression.
//
// An entry's digest is a 128-bit hash of all that was consumed, which a grown file is matched
// against, and then 32-bit hashes of the content up to certain line ends, its marks, by which an
// older and shorter copy is known. Each of the first lines has a mark; later they are 0.2% apart.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/bytes/source.hpp"
#include "store/import_writer.hpp"

struct XXH3_state_s;

namespace footpath::ingest {

class Fingerprint {
 public:
  Fingerprint();

  void add(std::string_view bytes);

  [[nodiscard]] std::uint64_t length() const { return length_; }
  [[nodiscard]] std::string hash() const;
  [[nodiscard]] const std::string& marks() const { return marks_; }
  [[nodiscard]] bool ends_at_mark() const { return length_ == marked_length_; }

 private:
  std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s*)> state_;
  std::uint64_t length_ = 0;
  std::uint64_t next_mark_ = 0;
  std::uint64_t marked_length_ = 0;  // up to the last mark, with its line end
  std::string marks_;
};

// The part of a source that need not be read again. A record that starts within it is known.
struct KnownPart {
  std::uint64_t bytes = 0;
  std::uint64_t lines = 0;
  bool is_all = false;
  std::string hash;         // of the entry that the source continues, if it does
  std::int64_t source = 0;  // that entry's
  // These two matter for rows without times, which cannot be recognized one by one.
  std::uint64_t copied_lines = 0;  // all, if it is a shorter copy as far as its marks tell
  bool diverges = false;           // further lines agree with an entry, but not all of them
};

bool same_source(const store::LedgerEntry& one, const store::LedgerEntry& other);
// False only if neither source can be the start of the other.
bool may_overlap(const store::LedgerEntry& one, const store::LedgerEntry& other);

// The stored entries, and those of the import under way.
class Ledger {
 public:
  explicit Ledger(store::ImportWriter& writer) : writer_(writer) {}

  // Unless all of it is known, leaves the source at its beginning.
  KnownPart recognize(Source& source);
  void record(const Source& source, const KnownPart& known, const Fingerprint& consumed,
              std::int64_t number);
  [[nodiscard]] std::vector<store::LedgerEntry> changes() const;

 private:
  struct Entry {
    store::LedgerEntry stored;
    bool changed = false;
  };

  std::vector<Entry>& entries(std::int64_t head);

  store::ImportWriter& writer_;
  std::map<std::int64_t, std::vector<Entry>> by_head_;
};

}  // namespace footpath::ingest
