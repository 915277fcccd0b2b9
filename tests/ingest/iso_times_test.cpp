// The forms of ISO 8601.
#include "ingest/importing.hpp"

namespace test {
namespace {

using IsoTimes = WithSite;

TEST_F(IsoTimes, AreReadInEachCompleteForm) {
  const std::map<std::string, std::string> meanings{
      {"2024-W10-2T10:30:00Z", "2024-03-05T10:30:00Z"},
      {"2024W102T1030Z", "2024-03-05T10:30:00Z"},
      {"2020-W53-7", "2021-01-03T00:00:00Z"},
      {"2025-W01-1", "2024-12-30T00:00:00Z"},
      {"2024-065T10:30:00Z", "2024-03-05T10:30:00Z"},
      {"2024366T103000Z", "2024-12-31T10:30:00Z"},
      {"2024065", "2024-03-05T00:00:00Z"},
      {"20240305", "2024-03-05T00:00:00Z"},
      {"2024-03-05T10Z", "2024-03-05T10:00:00Z"},
      {"2024-03-05T10-05", "2024-03-05T15:00:00Z"},
      {"2024-03-05T10.50Z", "2024-03-05T10:30:00Z"},
      {"2024-03-05T10,25+01", "2024-03-05T09:15:00Z"},
      {"2024-03-05T10:30.25Z", "2024-03-05T10:30:15Z"},
      {"20240305T1030,5Z", "2024-03-05T10:30:30Z"},
      {"2024-03-05T24:00", "2024-03-06T00:00:00Z"},
      {"2024-03-05T10:30:00\u221205:00", "2024-03-05T15:30:00Z"},
      {"2024-03-05T10:30:00Z[UTC]", "2024-03-05T10:30:00Z"},
      {"2024-03-05T10:30:00+01:00[Europe/Paris]", "2024-03-05T09:30:00Z"},
      // These are not ISO 8601, and their points part a clock.
      {"2024-03-05 10.50", "2024-03-05T10:50:00Z"},
      {"2024-03-05T10.50.07", "2024-03-05T10:50:07Z"}};
  std::string file = "user;item;time\n";
  Names expected;
  for (const auto& [time, meaning] : meanings) {
    file += fmt::format("u;{0};{0}\n", time);
    expected.push_back(fmt::format("{} {}", time, meaning));
  }
  import(file);
  EXPECT_THAT(events({"item", "time"}), testing::UnorderedElementsAreArray(expected));
}

TEST_F(IsoTimes, ThatNameNoInstantAreMalformed) {
  std::string file = "user;item;time\n";
  for (int day = 10; day < 20; ++day) file += fmt::format("u;good;2024-03-{}\n", day);
  for (const char* time :
       {"2024", "202403", "2024-03", "2024-W10", "2024-W53-1", "2024-W00-1", "2024-W10-8",
        "2023-366", "2024-000", "-2024-03-05", "--03-05", "2024-03-05T24.5",
        "2024-03-05T10:30+100:00", "2024-03-05/2024-03-06", "P1D"}) {
    file += fmt::format("u;{0};{0}\n", time);
  }
  import(file);
  EXPECT_EQ(items(), Names(10, "good"));
}

}  // namespace
}  // namespace test
