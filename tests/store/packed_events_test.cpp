#include "store/packed_events.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

namespace footpath::store {
namespace {

TEST(PackedEvents, SpellNumbersOfEveryLengthAsJsonDoes) {
  std::vector<std::int64_t> numbers{0};
  std::mt19937_64 random(1);
  for (std::int64_t power = 1; power <= 1'000'000'000'000; power *= 10) {
    numbers.insert(numbers.end(), {power - 1, power, power + 1});
    for (int draw = 0; draw < 200; ++draw)
      numbers.push_back(static_cast<std::int64_t>(random() % static_cast<std::uint64_t>(power)));
  }
  std::vector<Event> events;
  std::string expected;
  for (const std::int64_t number : numbers) {
    const auto item = static_cast<std::uint32_t>(number);
    events.push_back({.time = 5 + number, .item = ItemId{item}});
    expected += fmt::format("{}[{},{}]", expected.empty() ? "[" : ",", number, item);
  }
  EXPECT_EQ(pack_events(events, {}).events, expected + "]");
}

}  // namespace
}  // namespace footpath::store
