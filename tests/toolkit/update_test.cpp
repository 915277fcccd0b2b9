// `train` with "update", through the C API, against a full fit of the same events.
#include <fmt/core.h>

#include <footpath/random.hpp>
#include <map>

#include "store/models.hpp"
#include "store/store.hpp"
#include "support/engine.hpp"

namespace update_test {
namespace {

using test::Json;

struct Model {
  const char* name;
  const char* plugin;
  const char* settings;
};

constexpr std::array<Model, 5> kModels{{
    {"top", "popular", "{}"},
    {"total", "pino", "{}"},
    {"mean", "pino", R"({"rank": "mean", "max_dist": 7})"},
    {"all", "pagegather", R"({"min_sessions": 2})"},
    {"newest", "pagegather", R"({"min_sessions": 2, "window": 12})"},
}};

class Update : public test::WithEngine {
 protected:
  // Each row is "user,item,seconds".
  void import(const std::string& rows) const {
    engine.import({folder.write("events.csv", "user,item,time\n" + rows)},
                  {{"time_format", "seconds"}});
  }

  std::vector<std::uint8_t> stored(const std::string& name, const char* part) const {
    namespace store = footpath::store;
    store::Store file(path, {.read_only = true});
    const store::Store::Reader reader(file);
    const auto models = store::read_models(*reader);
    return store::read_model_part(*reader, *std::ranges::find(models, name, &store::ModelRow::name),
                                  part);
  }

  // Updates the model, and expects the bytes of a full fit. Returns the update's report.
  Json update(const Model& model) const {
    const Json settings = Json::parse(model.settings);
    Json report = engine.train(model.plugin, settings, {{"as", model.name}, {"update", true}});
    engine.train(model.plugin, settings, {{"as", "whole"}});
    for (const char* part : {"model", "state", "fallback"}) {
      EXPECT_TRUE(stored(model.name, part) == stored("whole", part)) << model.name << ' ' << part;
    }
    return report;
  }

  void expect_updates(int removed, int added) const {
    for (const Model& model : kModels) {
      const Json report = update(model);
      EXPECT_EQ(report.value("sessions_removed", -1), removed) << report;
      EXPECT_EQ(report.value("sessions_added", -1), added) << report;
    }
  }

  test::Names after(const char* page) const {
    return engine.recommend({{"model", "total"}, {"session", {page}}, {"fallback", false}});
  }
};

TEST_F(Update, ASessionThatSpansTwoImportsCountsOnce) {
  import("u,/b,1000\nu,/d,1010\nv,/x,1000\nv,/y,1010\n");
  for (const Model& model : kModels) update(model);
  import("u,/a,1020\n");
  expect_updates(1, 1);
  EXPECT_EQ(after("/b"), (test::Names{"/a", "/d"}));
}

TEST_F(Update, ALateFileJoinsTheSessionsOnBothSidesOfItsGap) {
  import("u,/a,1000\nu,/b,1010\nu,/d,4000\nu,/e,4010\n");
  for (const Model& model : kModels) update(model);
  EXPECT_EQ(after("/b"), test::Names{});
  import("u,/c,2500\n");
  expect_updates(2, 1);
  EXPECT_EQ(after("/b"), (test::Names{"/c", "/d", "/e"}));
}

TEST_F(Update, NewPagesPushTheOldestOutOfTheWindow) {
  const Model model{"pair", "pagegather", R"({"min_sessions": 1, "window": 2})"};
  import("u,/y,1000\nu,/z,1010\n");
  update(model);
  import("v,/z,2000\nv,/a,2010\nv,/b,2020\n");
  EXPECT_EQ(update(model)["updated"], true);
  const Json clusters = engine.clusters("pair")["clusters"];
  ASSERT_EQ(clusters.size(), 1U);
  EXPECT_EQ(clusters[0]["members"], (Json{"/a", "/b"}));
}

// Five spells of 25 minutes. The pages that people read drift, and their names are in no order.
std::vector<std::string> random_spells(fp::Random& random) {
  std::vector<std::string> spells(5);
  for (int event = 0; event < 300; ++event) {
    const std::uint32_t second = random.below(7500);
    spells[second / 1500] += fmt::format("u{},/{},{}\n", random.below(40),
                                         (second / 300 + random.below(6)) * 7 % 31, 1000 + second);
  }
  return spells;
}

struct RandomUpdate : Update, testing::WithParamInterface<int> {};

TEST_P(RandomUpdate, EqualsAFullFitWhateverTheOrderOfFiles) {
  fp::Random random(GetParam());
  std::vector<std::string> spells = random_spells(random);
  const bool in_order = GetParam() % 2 == 0;
  int removed = 0;
  for (bool first = true; !spells.empty(); first = false) {
    const auto next = spells.begin() + (in_order ? 0 : random.below(spells.size()));
    import(*next);
    spells.erase(next);
    for (const Model& model : kModels) {
      const Json report = update(model);
      removed += report.value("sessions_removed", 0);
      // Older events can bring a page back into a window, whose counts are gone.
      if (first || (!in_order && model.name == std::string("newest"))) continue;
      // So can a repeat that pushes a page's first view past its user's limit.
      if (report.value("refit_reason", "") == "a page's first view no longer counts") continue;
      EXPECT_EQ(report["updated"], true) << report;
    }
  }
  EXPECT_GT(removed, 50);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomUpdate, testing::Range(0, 4));

}  // namespace
}  // namespace update_test
