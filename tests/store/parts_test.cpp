// A model is named parts, and equal parts are stored once.
#include "plugins/auto/sites.hpp"

namespace test {
namespace {

struct Parts : WithEngine {
  Parts() { sites::add(engine, sites::browsing(200)); }

  [[nodiscard]] std::string part_of(const std::string& model, const std::string& name) const {
    return Sql(path)(
        "SELECT part FROM model_parts JOIN models ON id = model WHERE models.name = '" + model +
        "' AND model_parts.name = '" + name + "'");
  }

  const Json blend{{"members", {"rules", "popular"}}, {"screen", false}};
  const Json query{{"model", "auto"}, {"session", {sites::page(3)}}};
};

TEST_F(Parts, OfTheBlendAreItsMembersOwn) {
  engine.train("rules");
  engine.train("auto", blend);
  ASSERT_NE(part_of("rules", "model"), "");
  EXPECT_EQ(part_of("auto", "model/rules"), part_of("rules", "model"));
  EXPECT_EQ(part_of("auto", "model/popular"), part_of("auto", "fallback"));
}

TEST_F(Parts, ThatAFitLeavesAsTheyWereAreNotWrittenAgain) {
  engine.train("auto", blend);
  const std::string items = part_of("auto", "items");
  const std::string rules = part_of("auto", "model/rules");
  engine.view("later", {sites::page(3), sites::page(4)});
  engine.train("auto", blend);
  EXPECT_EQ(part_of("auto", "items"), items);
  EXPECT_NE(part_of("auto", "model/rules"), rules);
  EXPECT_EQ(Sql(path)("SELECT part FROM part_chunks EXCEPT SELECT part FROM model_parts"), "");
}

TEST_F(Parts, GoWithTheLastModelThatUsesThem) {
  engine.train("rules");
  engine.train("auto", blend);
  const Json before = engine.answer(query);
  check(footpath_drop_model(engine.get(), "rules"));
  EXPECT_EQ(Engine(path).answer(query), before);
  check(footpath_drop_model(engine.get(), "auto"));
  EXPECT_EQ(Sql(path)("SELECT count(*) FROM parts; SELECT count(*) FROM part_chunks"), "0|0|");
}

}  // namespace
}  // namespace test
