// Pages of one query, while other people's events move the ranking.
#include <sys/stat.h>

#include <array>
#include <chrono>
#include <filesystem>
#include <thread>

#include "engine/serving/bookmarks.hpp"
#include "platform/clock.hpp"
#include "support/engine.hpp"

namespace paging_test {
namespace {

using test::Json;
using test::Names;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr int item_count = 12;

std::string story(int number) { return "s" + std::to_string(number); }

Names stories(std::initializer_list<int> numbers) {
  Names names;
  for (const int number : numbers) names.push_back(story(number));
  return names;
}

// Story 0 is the most popular, and so on down.
struct Paging : test::WithEngine {
  Paging() {
    for (int number = 0; number < item_count; ++number) {
      engine.put_item({.item = story(number).c_str()}, {number % 2 == 0 ? "even" : "odd"});
      crowd_to(number, item_count - number);
    }
  }

  void crowd_to(int number, int people) {
    while (people-- > 0) engine.view("v" + std::to_string(visitors++), {story(number)});
  }
  void make_first(int number) { crowd_to(number, next_crowd += item_count + 1); }

  // Each from a new engine, as from a run of the command.
  [[nodiscard]] Names page(Json query, int offset, int k = 3) const {
    query.update({{"model", "popular"}, {"offset", offset}, {"k", k}});
    return test::Engine(path).recommend(query);
  }

  [[nodiscard]] std::string cache() const { return path + "-pages"; }

  const Json ann{{"user", "ann"}};
  const Json anyone = Json::object();
  int visitors = 0;
  int next_crowd = item_count;
};

TEST_F(Paging, NeitherRepeatsNorSkipsAnItemThatRises) {
  for (const Json& query : {ann, anyone}) EXPECT_EQ(page(query, 0), stories({0, 1, 2}));
  make_first(11);
  for (const Json& query : {ann, anyone}) EXPECT_EQ(page(query, 3), stories({11, 3, 4}));
  make_first(9);
  for (const Json& query : {ann, anyone}) {
    EXPECT_EQ(page(query, 6, 20), stories({9, 5, 6, 7, 8, 10}));
  }
}

TEST_F(Paging, SkipsNothingAfterTheReaderOpensAnItem) {
  EXPECT_EQ(page(ann, 0), stories({0, 1, 2}));
  engine.view("ann", {story(1)});
  EXPECT_EQ(page(ann, 3), stories({3, 4, 5}));
}

TEST_F(Paging, APageMayBeAskedAgainOrBeginInsideTheOneBefore) {
  EXPECT_EQ(page(ann, 0, 4), stories({0, 1, 2, 3}));
  make_first(11);
  EXPECT_EQ(page(ann, 3, 4), stories({11, 3, 4, 5}));
  make_first(10);
  EXPECT_EQ(page(ann, 3, 4), stories({10, 11, 3, 4}));
}

TEST_F(Paging, AFirstPageOfAnotherLengthStartsAfreshToo) {
  EXPECT_EQ(page(ann, 0), stories({0, 1, 2}));
  make_first(11);
  EXPECT_EQ(page(ann, 0, 2), stories({11, 0}));
  EXPECT_EQ(page(ann, 0, 5), stories({11, 0, 1, 2, 3}));
  EXPECT_EQ(page(ann, 3), stories({2, 3, 4}));
}

TEST_F(Paging, AShorterSecondWalkUsesNoPlaceOfTheFirst) {
  for (const int offset : {0, 2, 4, 6}) {
    EXPECT_EQ(page(ann, offset, 2), stories({offset, offset + 1}));
  }
  engine.view("ann", stories({0, 1, 2, 3, 4, 8, 9, 10, 11}));
  EXPECT_EQ(page(ann, 0, 2), stories({5, 6}));
  EXPECT_EQ(page(ann, 2, 2), stories({7}));
  EXPECT_THAT(page(ann, 4, 2), IsEmpty());
  EXPECT_THAT(page(ann, 6, 2), IsEmpty());
}

TEST_F(Paging, APersonWhoStartsAgainGoesOnFromTheNewFirstPage) {
  EXPECT_EQ(page(ann, 0), stories({0, 1, 2}));
  make_first(11);
  EXPECT_EQ(page(ann, 0), stories({11, 0, 1}));
  EXPECT_EQ(page(ann, 3), stories({2, 3, 4}));
}

TEST_F(Paging, AnotherQueryKnowsNothingOfThosePages) {
  EXPECT_EQ(page(ann, 0), stories({0, 1, 2}));
  make_first(11);
  EXPECT_EQ(page({{"user", "bob"}}, 3), stories({2, 3, 4}));
  EXPECT_EQ(page({{"user", "ann"}, {"exclude", {"none"}}}, 3), stories({2, 3, 4}));
}

TEST_F(Paging, StrangersWithSessionIdsKeepTheirOwnPlaces) {
  const Json early{{"session_id", "early"}};
  const Json late{{"session_id", "late"}};
  EXPECT_EQ(page(early, 0), stories({0, 1, 2}));
  make_first(11);
  EXPECT_EQ(page(late, 0), stories({11, 0, 1}));
  EXPECT_EQ(page(early, 3), stories({11, 3, 4}));
  EXPECT_EQ(page(late, 3), stories({2, 3, 4}));
}

TEST_F(Paging, GoesOnAfterAFit) {
  EXPECT_EQ(page(ann, 0), stories({0, 1, 2}));
  make_first(11);
  engine.train("popular");
  EXPECT_EQ(page(ann, 3), stories({11, 3, 4}));
}

TEST_F(Paging, AStrangerWhoHasReadOnCostsTheNextOneNothing) {
  EXPECT_EQ(page(anyone, 0), stories({0, 1, 2}));
  EXPECT_EQ(page(anyone, 3, 4), stories({3, 4, 5, 6}));
  make_first(11);
  EXPECT_EQ(page(anyone, 0), stories({11, 0, 1}));
  EXPECT_EQ(page(anyone, 3), stories({2, 3, 4}));
  EXPECT_EQ(page(anyone, 6), stories({5, 6, 7}));
}

TEST_F(Paging, TheCapCountsWhatWasServed) {
  const Json query{{"user", "ann"}, {"max_per_category", 2}};
  EXPECT_EQ(page(query, 0), stories({0, 1, 2}));
  make_first(10);
  make_first(11);
  EXPECT_EQ(page(query, 3), stories({11}));
}

TEST_F(Paging, ADeletedOrDamagedCacheGivesAPlainSliceAndIsMadeAgain) {
  const Json first{{"model", "popular"}, {"user", "ann"}, {"k", 3}};
  EXPECT_EQ(engine.recommend(first), stories({0, 1, 2}));
  make_first(11);
  std::string bytes = test::read_file(cache());
  bytes.back() ^= 1;
  folder.write("site.db-pages", bytes);
  EXPECT_EQ(page(ann, 3), stories({2, 3, 4}));

  std::filesystem::remove(cache());
  std::this_thread::sleep_for(std::chrono::milliseconds(10));  // it looks at the name now and then
  EXPECT_EQ(engine.recommend(first), stories({11, 0, 1}));
  make_first(10);
  EXPECT_EQ(page(ann, 3), stories({10, 2, 3}));
}

TEST_F(Paging, MemoryServesWhereTheCacheCannotBeWritten) {
  std::filesystem::create_directory(cache());
  Json query{{"model", "popular"}, {"user", "ann"}, {"k", 3}};
  EXPECT_EQ(engine.recommend(query), stories({0, 1, 2}));
  make_first(11);
  query["offset"] = 3;
  EXPECT_EQ(engine.recommend(query), stories({11, 3, 4}));
}

TEST_F(Paging, TheCacheIsAsPrivateAsTheDatabaseAndForgetEmptiesIt) {
  ASSERT_EQ(chmod(path.c_str(), 0600), 0);
  EXPECT_EQ(page({{"user", "v0"}}, 0), stories({1, 2, 3}));
  EXPECT_EQ(std::filesystem::status(cache()).permissions(), std::filesystem::perms(0600));
  EXPECT_NE(test::read_file(cache()), "");
  engine.forget({"v0"});
  EXPECT_EQ(test::read_file(cache()), "");
}

TEST_F(Paging, ADatabaseThatNoOneMayWriteGetsNoCache) {
  engine.close();
  ASSERT_EQ(chmod(path.c_str(), 0444), 0);
  EXPECT_EQ(page(ann, 0), stories({0, 1, 2}));
  EXPECT_FALSE(std::filesystem::exists(cache()));
}

TEST_F(Paging, ANewDatabaseAtThePathTakesNothingFromTheOldCache) {
  EXPECT_EQ(page(ann, 0), stories({0, 1, 2}));
  engine.close();
  std::filesystem::remove(path);
  engine = test::Engine(path);
  for (int number = 0; number < 6; ++number) crowd_to(number, number + 1);
  EXPECT_EQ(page(ann, 3), stories({2, 1, 0}));
}

TEST_F(Paging, ListsForEveryItemAndReportsLeaveNoCache) {
  engine.train("popular");
  const auto sink = [](void*, const char*, size_t) { return 0; };
  test::check(footpath_recommend_all(engine.get(), nullptr, sink, nullptr, nullptr));
  test::call(footpath_report, engine.get(), "{}", +sink, nullptr, nullptr);
  EXPECT_FALSE(std::filesystem::exists(cache()));
}

// With a clock of its own.
struct PageTurns : testing::Test {
  using Id = footpath::store::ItemId;

  footpath::engine::PageTurn turn(std::uint32_t offset, std::int64_t minute) {
    return {file, 1, {.offset = offset}, {}, start + (minute * 60'000)};
  }
  std::vector<Id> earlier(std::int64_t minute) {
    const auto second = turn(1, minute);
    return {second.earlier().begin(), second.earlier().end()};
  }

  test::Folder folder;
  footpath::engine::SlotFile file{folder.write("site.db", ""), "-pages"};
  std::int64_t start = footpath::clock_time() - (120 * 60'000);
};

TEST_F(PageTurns, ABookmarkLastsAnHour) {
  turn(0, 6).finish(std::array{Id{2}});
  EXPECT_THAT(earlier(66), ElementsAre(Id{2}));
  EXPECT_THAT(earlier(67), IsEmpty());
}

TEST_F(PageTurns, OldBookmarksAreErasedAndOthersStay) {
  turn(0, 0).finish(std::array{Id{1}});
  footpath::engine::drop_old_bookmarks(file, 1);
  EXPECT_EQ(test::read_file(folder / "site.db-pages").find_first_not_of('\0'), std::string::npos);
  turn(0, 119).finish(std::array{Id{2}});
  footpath::engine::drop_old_bookmarks(file, 1);
  EXPECT_THAT(earlier(120), ElementsAre(Id{2}));
}

}  // namespace
}  // namespace paging_test
