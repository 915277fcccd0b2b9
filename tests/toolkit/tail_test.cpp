// The toolkit's parts for tails, each against a plain way of doing the same.
#include <gmock/gmock.h>

#include <cmath>
#include <footpath/random.hpp>
#include <footpath/toolkit/event_stream.hpp>
#include <footpath/toolkit/trends.hpp>
#include <map>

namespace {

constexpr std::int64_t kNoon = 1'700'000'000'000;
constexpr std::int64_t kDayLength = 86'400'000;

fp::Clock busy_clock() {
  fp::Clock clock;
  for (std::int64_t second = -100; second <= 0; ++second)
    clock.note(kNoon + (second * 1000), 200 + second);
  return clock;
}

TEST(Clock, LeapsOnlyWhenASecondVisitorAgrees) {
  fp::Clock clock = busy_clock();
  for (int repeat = 0; repeat < 50; ++repeat) clock.note(kNoon + kDayLength + repeat, 1);
  EXPECT_EQ(clock.now(), kNoon);
  clock.note(kNoon + kDayLength + 60, 2);
  EXPECT_EQ(clock.now(), kNoon + kDayLength + 60);
}

TEST(Clock, TwoWrongTimesWithRightOnesBetweenDoNotAgree) {
  fp::Clock clock = busy_clock();
  clock.note(kNoon + kDayLength, 1);
  clock.note(kNoon + 1, 2);
  clock.note(kNoon + kDayLength, 3);
  EXPECT_EQ(clock.now(), kNoon + 1);
}

TEST(Clock, FollowsTheOnlyVisitorThereIs) {
  fp::Clock clock;
  clock.note(kNoon, 1);
  clock.note(kNoon + (90 * kDayLength), 1);
  EXPECT_EQ(clock.now(), kNoon + (90 * kDayLength));
}

TEST(Clock, OlderLogsOverruleAStrayEventButNotTraffic) {
  fp::Clock stray;
  stray.note(kNoon, 1);
  fp::Clock busy = busy_clock();
  const std::int64_t last_year = kNoon - (365 * kDayLength);
  for (int event = 1; event <= 100; ++event) {
    stray.note(last_year + event, event);
    busy.note(last_year + event, event);
  }
  EXPECT_EQ(stray.now(), last_year + 100);
  EXPECT_EQ(busy.now(), kNoon);
}

TEST(Clock, NeitherAPauseNorCreepingLetsOneVisitorMoveItFar) {
  fp::Clock clock = busy_clock();
  const std::int64_t later = kNoon + (2 * kDayLength);
  for (std::uint64_t visitor = 1; visitor <= 3; ++visitor) clock.note(later, visitor);
  for (std::int64_t step = 1; step <= 300; ++step) clock.note(later + (step * step * 1000), 4);
  EXPECT_GE(clock.now(), later);
  EXPECT_LT(clock.now(), later + (kDayLength / 24));
}

TEST(Clock, TheWallClockBearsOutALeapAndUndoesOneButEndsNoReplay) {
  fp::Clock clock = busy_clock();
  clock.note(kNoon + (400 * kDayLength), 1, true);
  EXPECT_EQ(clock.now(), kNoon);
  clock.note(kNoon + kDayLength, 1, true);
  EXPECT_EQ(clock.now(), kNoon + kDayLength);
  for (const std::uint64_t visitor : {2, 3}) clock.note(kNoon + (2 * kDayLength), visitor);
  clock.note(kNoon + kDayLength + 1, 4, true);
  EXPECT_EQ(clock.now(), kNoon + kDayLength + 1);
}

template <std::size_t kMost>
struct SmallShape {
  static constexpr std::array<double, 2> kHalfLives{60, 86'400};
  static constexpr std::size_t kCapacity = kMost;
  static constexpr std::size_t kKeptBy = 1;
  static constexpr std::size_t kLeaders = 8;
};

TEST(Trends, EqualFadedSumsAndKeepTheirOrder) {
  using Trends = fp::Trends<SmallShape<100>>;
  Trends trends;
  fp::Random random(1);
  std::vector<fp_event> events;
  std::int64_t now = kNoon;
  for (int at = 0; at < 2000; ++at) {
    now += random.below(20'000);
    events.push_back({.item = random.below(1 + random.below(40)),
                      .weight = static_cast<float>(1 + random.below(3)),
                      .time = now - random.below(100'000),
                      .now = now});
    trends.add(events.back(), events.back().weight);
  }
  for (std::size_t rate = 0; rate < Trends::kRates; ++rate) {
    std::map<std::uint32_t, double> sums;
    for (const fp_event& event : events) {
      const double age = static_cast<double>(now - event.time) / 1000;
      sums[event.item] += event.weight * std::exp2(-age / SmallShape<100>::kHalfLives[rate]);
    }
    std::vector<std::uint32_t> expected;
    for (const auto& [item, sum] : sums) {
      EXPECT_NEAR(Trends::log_views(*trends.find(item), rate, trends.seconds(now)), std::log2(sum),
                  1e-6);
      if (item % 2 == 1) expected.push_back(item);
    }
    std::ranges::sort(expected, std::greater(), [&](std::uint32_t item) { return sums[item]; });
    expected.resize(12);
    std::vector<std::uint32_t> best;
    trends.best(
        rate, 12, [](std::uint32_t item) { return item % 2 == 1; },
        [&](std::uint32_t item) { best.push_back(item); });
    EXPECT_EQ(best, expected);
  }
}

TEST(Trends, StayWithinTheirCapacityAndKeepTheStrongAndTheFresh) {
  fp::Trends<SmallShape<64>> trends;
  for (std::uint32_t at = 1; at <= 5000; ++at) {
    const std::int64_t now = kNoon + (at * std::int64_t{60'000});
    trends.add({.item = at % 10 == 0 ? 0 : at, .time = now, .now = now}, 1);
  }
  EXPECT_LE(trends.entries().size(), 64);
  EXPECT_EQ(trends.find(0)->viewers, 500);
  EXPECT_NE(trends.find(4999), nullptr);
}

TEST(EventStream, DeliversAFewOfOnePersonsViewsHoweverTheyCycle) {
  fp::EventStream stream({.session_gap = 1'800'000, .max_views_per_user = 3}, 0);
  std::map<std::uint32_t, int> delivered;
  for (const std::uint32_t round : {2U, 1500U}) {
    delivered.clear();
    for (std::uint32_t at = 0; at < 9000; ++at) {
      stream.add({{kNoon + at, at % round}, round}, fp::Pace::kHurried,
                 [&](const fp_event& event) { ++delivered[event.item]; });
    }
    EXPECT_EQ(delivered[0], round == 2 ? 3 : 1);
  }
}

TEST(EventStream, LeavesOutALogsReloadsAndMachines) {
  fp::EventStream stream({.session_gap = 1'800'000, .max_views_per_user = 3, .machine_run = 2}, 0);
  std::vector<std::uint32_t> delivered;
  const std::vector<std::pair<int, std::uint32_t>> requests{
      {0, 1}, {5000, 1}, {9000, 2}, {9100, 3}, {9200, 4}, {60'000, 5}, {9'000'000, 6}};
  for (const auto& [after, item] : requests) {
    stream.add({.view = {kNoon + after, item}, .visitor = 1, .from_log = true}, fp::Pace::kCareful,
               [&](const fp_event& event) { delivered.push_back(event.item); });
  }
  EXPECT_THAT(delivered, testing::ElementsAre(1, 2, 3, 6));
}

TEST(EventStream, RefusesASavedTimeThatNoEventCanHave) {
  const auto resume_after = [](std::int64_t time) {
    fp::EventStream stream({}, 10);
    stream.remember({{time, 1}, 1});
    fp::Buffer bytes;
    fp::ModelWriter writer(bytes.writer(), "test");
    stream.write(writer);
    fp::ModelReader reader(bytes.bytes(), "test");
    return fp::EventStream({}, reader, 10);
  };
  EXPECT_NO_THROW(resume_after(2 * FP_FIRST_TIME));
  EXPECT_THROW(resume_after(INT64_MIN), fp::Failure);
}

TEST(EventStream, StopsGrowingWithEverNewVisitors) {
  fp::EventStream stream({}, 10);
  std::uint64_t visitor = 0;
  const auto size_after = [&](int events) {
    for (int at = 0; at < events; ++at) stream.remember({{kNoon, 1}, ++visitor});
    fp::Buffer bytes;
    fp::ModelWriter writer(bytes.writer(), "test");
    stream.write(writer);
    return bytes.bytes().size();
  };
  const std::size_t early = size_after(30'000);
  EXPECT_LT(size_after(70'000), early * 3 / 2);
}

}  // namespace
