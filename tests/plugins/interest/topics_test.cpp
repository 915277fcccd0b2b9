// Real news in Chinese and Persian. The model reads the text; the categories only grade it.
#include <footpath/random.hpp>
#include <sstream>

#include "plugins/interest/site.hpp"
#include "support/sql.hpp"

namespace test {
namespace {

struct Topics : InterestSite {
  void SetUp() override { SKIP_WITHOUT_DATA(); }

  // Only the items of these topics are on offer: a section such as a province's has every subject.
  void stock(const std::string& data, const Names& topics) {
    engine.import({data_path(data + "/items.csv.gz")}, {{"kind", "items"}});
    engine.train("interest");
    for (const std::string& topic : topics) {
      // A category counts with those below it, such as "sports/football".
      std::istringstream rows(
          Sql(path)("SELECT name FROM items WHERE categories ->> 0 || '/' LIKE '" + topic + "/%'"));
      Names& shelf = shelves.emplace_back();
      for (std::string item; std::getline(rows, item, '|');) shelf.push_back(item);
      on_offer.insert(on_offer.end(), shelf.begin(), shelf.end());
    }
  }

  [[nodiscard]] double share_from(const Names& shelf, const std::string& user) const {
    const Names offered =
        engine.recommend({{"user", user}, {"among", on_offer}, {"fallback", false}});
    const auto on_shelf = [&](const auto& item) { return std::ranges::count(shelf, item) > 0; };
    return static_cast<double>(std::ranges::count_if(offered, on_shelf)) / 10;
  }

  // A reader views ten items of one topic, then five of the next topic on each of five days.
  void expect_to_follow(int readers_per_topic) {
    fp::Random random(1);
    double at_first = 0;
    double of_second = 0;
    double of_first = 0;
    const double readers = readers_per_topic * static_cast<double>(shelves.size());
    for (std::size_t at = 0; at < shelves.size(); ++at) {
      Names first = shelves[at];
      Names second = shelves[(at + 1) % shelves.size()];
      ASSERT_GE(std::min(first.size(), second.size()), 50);
      for (int reader = 0; reader < readers_per_topic; ++reader) {
        const std::string user = std::to_string(at) + " " + std::to_string(reader);
        random.shuffle(first);
        random.shuffle(second);
        add_session(user, {first.begin(), first.begin() + 10});
        at_first += share_from(first, user) / readers;
        for (auto day = second.begin(); day < second.begin() + 25; day += 5) {
          add_session(user, {day, day + 5});
        }
        of_second += share_from(second, user) / readers;
        of_first += share_from(first, user) / readers;
      }
    }
    EXPECT_GT(at_first, 0.5);
    EXPECT_GT(of_second, 0.5);
    EXPECT_LT(of_first, at_first / 4);
  }

  std::vector<Names> shelves;
  Names on_offer;
};

TEST_F(Topics, ChineseHeadlinesGiveAReadersTopicAndFollowThemToAnother) {
  stock("thucnews-titles", {"education", "entertainment", "finance", "game", "politics", "realty",
                            "science", "society", "sports", "stocks"});
  expect_to_follow(1);
}

TEST_F(Topics, PersianStoriesFollowAReaderAndAreFoundByASearchInArabicLetters) {
  stock("fars-news", {"economy", "politics", "social", "sports", "world"});
  search("persian", "تیم ملی کشتی");
  search("arabic", "تيم ملي كشتي");
  EXPECT_GT(share_from(shelves[3], "persian"), 0.5);
  EXPECT_EQ(hits("arabic"), hits("persian"));
  expect_to_follow(4);
}

}  // namespace
}  // namespace test
