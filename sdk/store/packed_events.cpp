#include "store/packed_events.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "error/error.hpp"
#include "error/limits.hpp"
#include "settings/json.hpp"

namespace footpath::store {
namespace {

int used_fields(const Event& event) {
  if (event.rating != 0) return 9;
  if (event.quantity != 0) return 8;
  if (event.text != 0) return 7;
  if (event.weight != 0) return 6;
  if (event.type != TypeId::view) return 5;
  if (event.referrer != 0) return 4;
  return event.bytes != 0 ? 3 : 2;
}

// Reads only what pack_events writes, which a general parser does ten times slower.
class EventReader {
 public:
  explicit EventReader(std::string_view text) : at_(text.data()), end_(at_ + text.size()) {}

  bool skip(char c) {
    if (at_ == end_ || *at_ != c) return false;
    ++at_;
    return true;
  }

  template <class Number>
  Number number() {
    Number value{};
    const auto [next, failure] = std::from_chars(at_, end_, value);
    require(failure == std::errc());
    at_ = next;
    return value;
  }

  template <class Number>
  Number optional() {
    return skip(',') ? number<Number>() : Number{};
  }

  static void require(bool sound) {
    if (sound) return;
    throw Error(Code::damaged, "stored events are damaged; restore the database from a backup");
  }

 private:
  const char* at_;
  const char* end_;
};

}  // namespace

std::uint32_t page_mark(std::string_view item) {
  return std::max(1U, static_cast<std::uint32_t>(XXH3_64bits(item.data(), item.size())));
}

PackedEvents pack_events(std::span<const Event> events, std::span<const std::string> texts) {
  PackedEvents packed{std::ranges::min(events, {}, &Event::time).time};
  packed.span = std::ranges::max(events, {}, &Event::time).time - packed.first_time;
  packed.count = std::ssize(events);
  packed.events.reserve(events.size() * 24);
  std::vector<std::string> used_texts;
  std::array<char, 160> row{};
  for (const Event& event : events) {
    char* at = row.data();
    const auto put = [&](char before, auto number) {
      *at = before;
      at = std::to_chars(at + 1, row.data() + row.size() - 1, number).ptr;
    };
    const int fields = used_fields(event);
    *at++ = packed.events.empty() ? '[' : ',';
    put('[', event.time - packed.first_time);
    put(',', static_cast<std::uint32_t>(event.item));
    if (fields > 2) put(',', event.bytes);
    if (fields > 3) put(',', event.referrer);
    if (fields > 4) put(',', static_cast<std::uint32_t>(event.type));
    if (fields > 5) put(',', event.weight);
    if (event.text != 0) used_texts.push_back(texts[event.text - 1]);
    if (fields > 6) put(',', event.text == 0 ? 0 : used_texts.size());
    if (fields > 7) put(',', event.quantity);
    if (fields > 8) {
      put(',', event.rating);
      packed.ratings.add(event.rating);
    }
    *at++ = ']';
    packed.events.append(row.data(), at);
  }
  packed.events += ']';
  packed.texts = strings_to_text(used_texts);
  return packed;
}

void unpack_events(std::int64_t first_time, std::string_view events, std::string_view texts,
                   Block& block) {
  block.events.clear();
  block.texts = parse_strings(texts);
  EventReader reader(events);
  EventReader::require(reader.skip('[') && first_time >= first_untimed_stamp &&
                       first_time <= max_time);
  for (bool more = true; more; more = reader.skip(',')) {
    EventReader::require(reader.skip('['));
    const auto offset = reader.number<std::int64_t>();
    EventReader::require(offset >= 0 && offset <= max_time - first_time);
    const Event event{first_time + offset,
                      static_cast<ItemId>(reader.optional<std::uint32_t>()),
                      reader.optional<std::uint32_t>(),
                      reader.optional<std::uint32_t>(),
                      static_cast<TypeId>(reader.optional<std::uint32_t>()),
                      reader.optional<float>(),
                      reader.optional<std::uint32_t>(),
                      reader.optional<float>(),
                      reader.optional<float>()};
    EventReader::require(reader.skip(']') && event.text <= block.texts.size() && event.is_finite());
    block.events.push_back(event);
  }
  EventReader::require(reader.skip(']'));
}

}  // namespace footpath::store
