#include "store/packed_events.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <utility>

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

// Enough for the longest event, and for what put_number() writes past a number's end.
constexpr std::size_t event_room = 192;

char* put_number(char* at, float number) { return std::to_chars(at, at + 24, number).ptr; }

// Numbers' lengths cannot be predicted, so this works out eight digits at once, in the halves,
// quarters and bytes of a word, and then drops the leading zeros.
char* put_number(char* at, std::uint64_t number) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t nine_digits = 100'000'000;
  const bool is_long = number >= nine_digits;
  if (is_long) {
    at = std::to_chars(at, at + 24, number / nine_digits).ptr;
    number %= nine_digits;
  }
  const std::uint64_t fours = number / 10'000 | number % 10'000 << 32;
  const std::uint64_t hundreds = fours * 10'486 >> 20 & 0x0000007F0000007F;
  const std::uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const std::uint64_t tens = twos * 103 >> 10 & 0x000F000F000F000F;
  const std::uint64_t digits = tens | (twos - 10 * tens) << 8;
  const int zeros = is_long ? 0 : std::countr_zero(digits | 1ULL << 56) / 8;
  const std::uint64_t text = (digits | 0x3030303030303030) >> 8 * zeros;
  std::memcpy(at, &text, sizeof text);
  return at + 8 - zeros;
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

[[gnu::flatten]] PackedEvents pack_events(std::span<const Event> events,
                                          std::span<const std::string> texts) {
  std::int64_t first = events.front().time;
  std::int64_t last = first;
  for (const Event& event : events) {
    first = std::min(first, event.time);
    last = std::max(last, event.time);
  }
  PackedEvents packed{.first_time = first, .span = last - first, .count = std::ssize(events)};
  std::vector<std::string> used_texts;
  std::array<char, 4096> buffer;  // NOLINT(*-member-init): it is written before it is read
  char* at = buffer.data();
  const auto put = [&at](char before, auto number) {
    *at = before;
    if constexpr (std::is_floating_point_v<decltype(number)>) {
      at = put_number(at + 1, number);
    } else {
      at = put_number(at + 1, static_cast<std::uint64_t>(number));
    }
  };
  for (char before = '['; const Event& event : events) {
    if (at > &buffer[buffer.size() - event_room])
      packed.events.append(buffer.data(), static_cast<std::size_t>(
                                              std::exchange(at, buffer.data()) - buffer.data()));
    const int fields = used_fields(event);
    *at++ = std::exchange(before, ',');
    put('[', event.time - first);
    put(',', event.item);
    if (fields > 2) put(',', event.bytes);
    if (fields > 3) put(',', event.referrer);
    if (fields > 4) put(',', event.type);
    if (fields > 5) put(',', event.weight);
    if (event.text != 0) used_texts.push_back(texts[event.text - 1]);
    if (fields > 6) put(',', event.text == 0 ? 0 : used_texts.size());
    if (fields > 7) put(',', event.quantity);
    if (fields > 8) {
      put(',', event.rating);
      packed.ratings.add(event.rating);
    }
    *at++ = ']';
  }
  *at++ = ']';
  packed.events.append(buffer.data(), static_cast<std::size_t>(at - buffer.data()));
  if (!used_texts.empty()) packed.texts = strings_to_text(used_texts);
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
