#include "engine/serving/bookmarks.hpp"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <string>

#include "platform/clock.hpp"

namespace footpath::engine {
namespace {

constexpr std::uint32_t minutes_of_bookmark = 60;

// A slot holds bookmarks, the latest first. Each is a key, a Place and its items: a word each.
constexpr std::size_t words_before_items = 2;

struct Place {
  std::uint32_t minute;
  std::uint32_t offset;  // and so the number of items
};

struct Bookmark {
  std::uint64_t key;
  Place place;
  std::span<const std::uint64_t> items;
};

std::uint32_t minute_at(std::int64_t time) { return static_cast<std::uint32_t>(time / 60'000); }

std::vector<Bookmark> bookmarks_in(std::span<const std::uint64_t> words, std::uint32_t minute) {
  std::vector<Bookmark> bookmarks;
  while (words.size() >= words_before_items) {
    const auto place = std::bit_cast<Place>(words[1]);
    const auto rest = words.subspan(words_before_items);
    if (place.offset > rest.size()) break;
    // Another process may have read the clock a moment later.
    if (minute + 1 - place.minute <= minutes_of_bookmark + 1) {
      bookmarks.push_back({words[0], place, rest.first(place.offset)});
    }
    words = rest.subspan(place.offset);
  }
  return bookmarks;
}

// As many as a slot has room for.
std::vector<std::uint64_t> words_of(std::span<const Bookmark> bookmarks) {
  std::vector<std::uint64_t> words;
  words.reserve(SlotFile::capacity);
  for (const auto& [key, place, items] : bookmarks) {
    if (words.size() + words_before_items + items.size() > SlotFile::capacity) continue;
    words.insert(words.end(), {key, std::bit_cast<std::uint64_t>(place)});
    words.insert(words.end(), items.begin(), items.end());
  }
  return words;
}

auto find_bookmark(std::vector<Bookmark>& bookmarks, std::uint64_t key, std::size_t offset) {
  return std::ranges::find_if(
      bookmarks, [&](const Bookmark& one) { return one.key == key && one.place.offset == offset; });
}

class QueryDigest {
 public:
  template <class... Values>
  std::uint64_t of(std::uint64_t seed, const Values&... values) {
    bytes_.reserve(usual_size);
    (add(values), ...);
    return XXH3_64bits_withSeed(bytes_.data(), bytes_.size(), seed);
  }

 private:
  static constexpr std::size_t usual_size = 256;

  template <class Number>
    requires std::is_arithmetic_v<Number>
  void add(Number number) {
    bytes_.append(reinterpret_cast<const char*>(&number), sizeof number);
  }
  void add(const std::string& text) {
    add(text.size());
    bytes_ += text;
  }
  void add(const Condition& condition) {
    add(static_cast<std::uint8_t>(condition.test));
    add(condition.parts);
    add(condition.field);
    add(condition.operands);
  }
  template <class Value>
  void add(const std::pair<std::string, Value>& named) {
    add(named.first);
    add(named.second);
  }
  template <class... Values>
  void add(const std::variant<Values...>& value) {
    add(value.index());
    std::visit([this](const auto& held) { this->add(held); }, value);
  }
  template <class Value>
  void add(const std::vector<Value>& values) {
    add(values.size());
    for (const Value& value : values) add(value);
  }
  template <class Value>
  void add(const std::optional<Value>& value) {
    add(value.has_value());
    if (value) add(*value);
  }

  std::string bytes_;
};

std::uint64_t key_of(const Query& query, const store::ModelRow& row, std::uint64_t seal) {
  // Every field is named, so that a new one cannot be forgotten.
  const auto& [model, user, session, session_id, similar_to, k, offset, keep_seen, fallback,
               categories, among, exclude, boosts, max_per_category, half_life, seen_types,
               together_with, where, fields, max_per, pins, rank, rank_scores, placement, adapt,
               given] = query;
  return QueryDigest().of(seal, row.name, user, session, session_id, similar_to, keep_seen,
                          fallback, categories, among, exclude, boosts, max_per_category, half_life,
                          seen_types, together_with, where, max_per, pins, rank, rank_scores,
                          placement, adapt);
}

}  // namespace

void drop_old_bookmarks(SlotFile& file, std::uint64_t seal) {
  if (!file.exists()) return;
  const std::uint32_t minute = minute_at(clock_time());
  for (std::size_t index = 0; index < SlotFile::slot_count; ++index) {
    SlotFile::Slot slot = file.read(index, seal);
    const auto words = words_of(bookmarks_in(slot.content(), minute));
    file.replace(std::move(slot), words);
  }
}

PageTurn::PageTurn(SlotFile& file, std::uint64_t seal, const Query& query,
                   const store::ModelRow& model, std::int64_t time)
    : file_(file),
      seal_(seal),
      key_(key_of(query, model, seal)),
      offset_(query.offset),
      minute_(minute_at(time)) {
  if (offset_ == 0) return;
  const SlotFile::Slot slot = file_.read(key_ % SlotFile::slot_count, seal_);
  std::vector<Bookmark> bookmarks = bookmarks_in(slot.content(), minute_);
  auto from = find_bookmark(bookmarks, key_, offset_);
  // A page may be asked again, or begin inside the one before.
  if (from == bookmarks.end()) {
    from = std::ranges::find_if(bookmarks, [&](const Bookmark& one) {
      return one.key == key_ && one.place.offset > offset_;
    });
  }
  if (from == bookmarks.end()) return;
  for (const std::uint64_t word : from->items.first(offset_)) {
    earlier_.push_back(static_cast<store::ItemId>(word));
  }
}

// The slot is read anew, so that a write during the ranking is not lost.
void PageTurn::finish(std::span<const store::ItemId> items) {
  const std::size_t end = earlier_.size() + items.size();
  if (end <= offset_) return;
  std::vector<std::uint64_t> served;
  served.reserve(end);
  for (const auto part : {earlier(), items}) {
    for (const store::ItemId item : part) served.push_back(static_cast<std::uint64_t>(item));
  }
  SlotFile::Slot slot = file_.read(key_ % SlotFile::slot_count, seal_);
  std::vector<Bookmark> bookmarks = bookmarks_in(slot.content(), minute_);
  // Any other is of an earlier walk, and a page that went on from it would repeat items.
  const auto continues = [&](const Bookmark& one) {
    return one.items.size() > end && std::ranges::equal(one.items.first(end), served);
  };
  std::erase_if(bookmarks, [&](const Bookmark& one) { return one.key == key_ && !continues(one); });
  bookmarks.insert(bookmarks.begin(), {key_, {minute_, static_cast<std::uint32_t>(end)}, served});
  const std::vector<std::uint64_t> words = words_of(bookmarks);
  file_.replace(std::move(slot), words);
}

}  // namespace footpath::engine
