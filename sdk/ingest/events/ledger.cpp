#include "ingest/events/ledger.hpp"

#include <xxhash.h>
// Where xxHash is built to choose its instructions at run time, that is three times as fast.
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#define XXH_DISPATCH_DISABLE_REPLACE
#include <xxh_x86dispatch.h>
#define FOOTPATH_HASH_MORE XXH3_128bits_update_dispatch
#else
#define FOOTPATH_HASH_MORE XXH3_128bits_update
#endif

#include <bit>

#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

constexpr std::size_t content_hash_bytes = 16;
constexpr std::size_t mark_bytes = 4;
constexpr std::uint64_t mark_spacing = 512;  // marks are this fraction of the length apart

// Where the first line begins that is neither blank nor a directive, which files often share.
std::size_t first_content(std::string_view start) {
  std::string_view rest = start;
  while (rest.starts_with('#') || rest.starts_with('\r') || rest.starts_with('\n')) {
    take_until(rest, '\n');
  }
  return start.size() - rest.size();
}

// Covers so little that the shortest file with a readable record has all of it.
std::int64_t head_of(std::string_view start) {
  constexpr std::size_t line_bytes = 40;
  const std::size_t at = first_content(start);
  const std::string_view line = start.substr(at, line_bytes);
  const std::size_t size = at + std::min(line.size(), line.find_first_of("\r\n"));
  return std::bit_cast<std::int64_t>(XXH3_64bits(start.data(), size));
}

std::string_view marks_of(const store::LedgerEntry& entry) {
  return std::string_view(entry.digest).substr(std::min(content_hash_bytes, entry.digest.size()));
}

// Reads a source for as long as it may still agree with one of the entries.
class Comparison {
 public:
  explicit Comparison(std::vector<const store::LedgerEntry*> entries) : open_(std::move(entries)) {
    std::ranges::sort(open_, std::greater(), &store::LedgerEntry::length);
  }

  KnownPart run(Source& source) {
    constexpr std::size_t telling_lines = 5;  // more than a title and a header
    KnownPart known = known_part(source);
    known.diverges = shared_marks_ >= known_marks_ + telling_lines;
    return known;
  }

 private:
  KnownPart known_part(Source& source) {
    constexpr std::size_t step = 256 << 10;
    for (std::string text; source.read(text, step) > 0; text.clear()) {
      for (std::string_view rest = text; !rest.empty();) {
        if (open_.empty()) return known_;
        const std::string_view piece =
            rest.substr(0, static_cast<std::uint64_t>(open_.back()->length) - seen_.length());
        rest.remove_prefix(piece.size());
        compare(piece);
      }
    }
    known_.is_all = known_.bytes == seen_.length();
    std::erase_if(open_, [](const auto* entry) { return marks_of(*entry).empty(); });
    if (known_.is_all || open_.empty()) return known_;

    // This seems to be an older copy of a longer file, but may differ after its last mark. If it
    // ends inside a line, and little comes before that, it may only have the same header.
    constexpr std::uint64_t convincing_bytes = 128;
    KnownPart all{seen_.length(), lines(), true};
    const bool is_ended = line_start_ == seen_.length();
    if (is_ended ? seen_.ends_at_mark() : last_line_agrees()) return all;
    if (is_ended || line_start_ >= first_content(source.start()) + convincing_bytes) {
      known_.copied_lines = all.lines;
    }
    return known_;
  }

  void compare(std::string_view piece) {
    ended_lines_ += static_cast<std::uint64_t>(std::ranges::count(piece, '\n'));
    if (const std::size_t end = piece.rfind('\n'); end != npos)
      line_start_ = seen_.length() + end + 1;
    seen_.add(piece);
    std::erase_if(open_, [&](const store::LedgerEntry* entry) {
      const bool goes_on = static_cast<std::uint64_t>(entry->length) > seen_.length();
      const std::string_view marks = marks_of(*entry);
      if (goes_on && (marks.empty() || marks.starts_with(seen_.marks()))) return false;
      if (!goes_on && entry->digest.starts_with(seen_.hash())) {
        known_ = {seen_.length(), lines(), false, seen_.hash(), entry->source};
        known_marks_ = seen_.marks().size() / mark_bytes;
      }
      const auto shared = std::ranges::mismatch(marks, seen_.marks()).in1 - marks.begin();
      shared_marks_ = std::max(shared_marks_, static_cast<std::size_t>(shared) / mark_bytes);
      return true;
    });
  }

  // Whether the unended last line is a whole line of an entry, whichever ending it has there.
  bool last_line_agrees() {
    const std::string before_newline = seen_.marks() + seen_.hash().substr(0, mark_bytes);
    seen_.add("\r\n");
    return std::ranges::any_of(open_, [&](const auto* entry) {
      return marks_of(*entry).starts_with(before_newline) ||
             (seen_.ends_at_mark() && marks_of(*entry).starts_with(seen_.marks()));
    });
  }

  [[nodiscard]] std::uint64_t lines() const {
    return ended_lines_ + (line_start_ < seen_.length() ? 1 : 0);
  }

  std::vector<const store::LedgerEntry*> open_;  // the shortest is last
  Fingerprint seen_;
  std::uint64_t ended_lines_ = 0;
  std::uint64_t line_start_ = 0;
  KnownPart known_;
  std::size_t known_marks_ = 0;
  std::size_t shared_marks_ = 0;
};

}  // namespace

Fingerprint::Fingerprint()
    : state_(XXH3_createState(), [](XXH3_state_t* state) { XXH3_freeState(state); }) {
  if (!state_) throw std::bad_alloc();
  XXH3_128bits_reset(state_.get());
}

void Fingerprint::add(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t line_end = bytes.find('\n', next_mark_ - std::min(next_mark_, length_));
    const std::string_view piece = bytes.substr(0, line_end);
    FOOTPATH_HASH_MORE(state_.get(), piece.data(), piece.size());
    length_ += piece.size();
    bytes.remove_prefix(piece.size());
    if (line_end == npos) break;
    marks_.append(hash(), 0, mark_bytes);
    marked_length_ = length_ + 1;
    next_mark_ = marked_length_ + length_ / mark_spacing;
  }
}

std::string Fingerprint::hash() const {
  XXH128_canonical_t canonical;
  XXH128_canonicalFromHash(&canonical, XXH3_128bits_digest(state_.get()));
  return {reinterpret_cast<const char*>(canonical.digest), content_hash_bytes};
}

bool same_source(const store::LedgerEntry& one, const store::LedgerEntry& other) {
  return one.head == other.head && one.length == other.length &&
         one.digest.compare(0, content_hash_bytes, other.digest, 0, content_hash_bytes) == 0;
}

bool may_overlap(const store::LedgerEntry& one, const store::LedgerEntry& other) {
  return one.head == other.head &&
         (marks_of(one).starts_with(marks_of(other)) || marks_of(other).starts_with(marks_of(one)));
}

std::vector<Ledger::Entry>& Ledger::entries(std::int64_t head) {
  const auto [found, is_new] = by_head_.try_emplace(head);
  if (is_new) {
    for (store::LedgerEntry& stored : writer_.ledger(head))
      found->second.push_back({std::move(stored)});
  }
  return found->second;
}

KnownPart Ledger::recognize(Source& source) {
  std::vector<const store::LedgerEntry*> candidates;
  for (const Entry& entry : entries(head_of(source.start()))) candidates.push_back(&entry.stored);
  if (candidates.empty()) return {};
  source.prepare_to_rewind();
  KnownPart known = Comparison(std::move(candidates)).run(source);
  if (!known.is_all) source.rewind();
  return known;
}

void Ledger::record(const Source& source, const KnownPart& known, const Fingerprint& consumed,
                    std::int64_t number) {
  if (consumed.length() <= known.bytes) return;
  const std::int64_t head = head_of(source.start());
  // The entry that was continued stays, for another file may continue it in another way, but the
  // new one has all its marks.
  for (Entry& entry : entries(head)) {
    if (known.hash.empty() || !entry.stored.digest.starts_with(known.hash)) continue;
    entry.stored.digest = known.hash;
    entry.changed = true;
  }
  const auto length = static_cast<std::int64_t>(consumed.length());
  entries(head).push_back({{0, head, length, consumed.hash() + consumed.marks(), number}, true});
}

std::vector<store::LedgerEntry> Ledger::changes() const {
  std::vector<store::LedgerEntry> changed;
  for (const auto& [head, entries] : by_head_) {
    for (const Entry& entry : entries) {
      if (entry.changed) changed.push_back(entry.stored);
    }
  }
  return changed;
}

}  // namespace footpath::ingest
