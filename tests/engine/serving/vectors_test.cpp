// Items' vectors, from the calls and files that bring them to the plugin that reads them.
#include <cmath>
#include <filesystem>
#include <footpath/random.hpp>
#include <limits>

#include "support/engine.hpp"
#include "support/sql.hpp"

namespace test {
namespace {

using Numbers = std::vector<float>;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

auto is_about(const Numbers& numbers, float error = 1e-4F) {
  return testing::Pointwise(testing::FloatNear(error), numbers);
}

struct Vectors : WithEngine {
  void put(const std::vector<std::pair<std::string, Numbers>>& batch) const {
    const float nothing = 0;
    std::vector<footpath_item> items;
    items.reserve(batch.size());
    for (const auto& [item, numbers] : batch) {
      items.push_back({.size = sizeof(footpath_item),
                       .item = item.c_str(),
                       .vector = numbers.empty() ? &nothing : numbers.data(),
                       .vector_size = numbers.size()});
    }
    check(footpath_put_items(engine.get(), items.data(), items.size()));
  }

  Json import(const std::string& file, Json options = {}) {
    options["kind"] = "items";
    return engine.import({folder.write("items", file)}, options);
  }

  [[nodiscard]] Json why(const std::string& item) const {
    return other.answer({{"model", "labels"}, {"among", {item}}}).at("items").at(0).at("why");
  }
  [[nodiscard]] Numbers seen(const std::string& item) const { return why(item).at("vector"); }
  [[nodiscard]] Json counted() const { return engine.stats().value("vectors", Json()); }
  Json clear() const { return call(footpath_clear_vectors, engine.get()); }

  [[nodiscard]] Json due() const {
    return call(footpath_texts_to_embed, engine.get(), R"({"model": "m"})").at("items");
  }
  Json embed(Json items, const Numbers& numbers, const char* model = "m") const {
    for (Json& item : items) item["vector"] = numbers;
    const Json batch{{"model", model}, {"items", items}};
    return call(footpath_put_embeddings, engine.get(), batch.dump().c_str()).at("vectors");
  }

  Engine other{path, {{"plugin_paths", Names{PROBE_DIR "/labels"}}}};
};

TEST_F(Vectors, ReachAnotherEnginesPluginUntrainedAtTheFitAndSince) {
  put({{"a", {1, -2, 0.5}}, {"b", {}}});
  EXPECT_THAT(seen("a"), is_about({1, -2, 0.5}));
  EXPECT_THAT(seen("b"), IsEmpty());
  other.train("labels");
  EXPECT_THAT(seen("a"), is_about({1, -2, 0.5}));
  put({{"a", {}}, {"b", {0, 0, 3}}, {"c", {1, 1, 1}}});
  EXPECT_THAT(seen("a"), IsEmpty());
  EXPECT_THAT(seen("b"), is_about({0, 0, 3}));
  EXPECT_THAT(seen("c"), is_about({1, 1, 1}));
  EXPECT_EQ(why("b")["known_vector"], false);
  engine.put_item({.item = "b", .title = "Kettle"});
  EXPECT_THAT(seen("b"), is_about({0, 0, 3}));
  EXPECT_EQ(why("b")["known_vector"], true);
}

TEST_F(Vectors, OfAnyLengthAndScaleKeepFourDigitsOfTheirLargestNumber) {
  fp::Random random(1);
  for (const auto& [size, scale] :
       {std::pair{1, 1.0F}, {388, 1e-30F}, {389, 3e38F}, {16'384, 0.05F}}) {
    Numbers numbers(size);
    for (float& one : numbers) one = scale * ((static_cast<float>(random.below(999)) / 499.5F) - 1);
    clear();
    put({{"a", numbers}, {"b", Numbers(size, 1)}});
    EXPECT_THAT(seen("a"), is_about(numbers, scale / 60'000)) << size;
  }
}

TEST_F(Vectors, TakeLittleOverTwoBytesANumber) {
  const auto before = std::filesystem::file_size(path);
  std::vector<std::pair<std::string, Numbers>> batch(500, {"", Numbers(1024, 1)});
  for (int at = 0; auto& entry : batch) entry.first = std::to_string(at++);
  put(batch);
  other.close();
  engine.close();
  EXPECT_LT(std::filesystem::file_size(path) - before, 500 * 1024 * 2.6);
}

TEST_F(Vectors, ABadOneNamesItsItemAndNothingOfItsBatchIsStored) {
  const std::vector<std::pair<Numbers, std::string>> cases{
      {{1, 2, 3}, "length of 3"},
      {{1, NAN}, "NaN as number 2"},
      {{-std::numeric_limits<float>::infinity(), 1}, "infinity as number 1"},
      {{0, -0.0F}, "all zeros"},
      {Numbers(16'385, 1), "limit of 16384"}};
  for (const int stored : {0, 1}) {
    for (const auto& bad : cases) {
      EXPECT_THAT(failure_of([&] { put({{"good", {1, 2}}, {"bad", bad.first}}); }),
                  AllOf(HasSubstr("\"bad\""), HasSubstr(bad.second)));
      EXPECT_EQ(engine.stats()["items"], stored);
    }
    put({{"first", {3, 4}}});
  }
}

TEST_F(Vectors, GoWithADeletedItemAndTheLastFreesTheLength) {
  put({{"a", {1, 2}}});
  const char* item = "a";
  check(footpath_delete_items(engine.get(), &item, 1));
  EXPECT_EQ(counted(), Json());
  put({{"b", {1, 2, 3}}});
  engine.put_item({.item = "a"});
  EXPECT_THAT(seen("a"), IsEmpty());
}

TEST_F(Vectors, ClearingMakesWayForAnotherModelAndMaintenanceFitsAgain) {
  const auto maintain = [&] { return call(footpath_maintain, other.get(), nullptr, nullptr); };
  put({{"a", {1, 2}}, {"b", {2, 1}}});
  other.train("labels");
  other.train("popular");
  put({{"b", {2, 2}}});
  EXPECT_THAT(maintain()["done"], IsEmpty());
  EXPECT_EQ(clear()["vectors"], 2);
  put({{"a", {1, 2, 3}}});
  EXPECT_THAT(seen("a"), is_about({1, 2, 3}));
  EXPECT_THAT(seen("b"), IsEmpty());
  EXPECT_EQ(maintain()["done"], Json::parse(R"([{"task": "fit", "model": "labels"}])"));
  EXPECT_THAT(maintain()["done"], IsEmpty());
  put({{"b", {1, 1, 3}}, {"c", {2, 1, 3}}});
  EXPECT_EQ(maintain()["done"].size(), 1);
}

TEST_F(Vectors, ComeBackFromABackupAndALostPieceFailsTheCheck) {
  const std::string copy = folder / "copy.db";
  put({{"a", Numbers(500, 2)}});
  check(footpath_backup(engine.get(), copy.c_str(), nullptr, nullptr));
  clear();
  EXPECT_THAT(seen("a"), IsEmpty());
  call(footpath_restore, path.c_str(), copy.c_str(), nullptr, nullptr, nullptr);
  EXPECT_THAT(seen("a"), is_about(Numbers(500, 2)));
  const auto problems = [&] {
    return call(footpath_check, path.c_str(), nullptr, nullptr, nullptr)["problems"].get<Names>();
  };
  EXPECT_THAT(problems(), IsEmpty());
  const Sql sql(path);
  sql("DELETE FROM item_vectors WHERE id = (SELECT max(id) FROM item_vectors)");
  EXPECT_THAT(problems(), ElementsAre(HasSubstr("vector of the item \"a\"")));
}

TEST_F(Vectors, DamagedToZerosOrNaNDoNotReachAPlugin) {
  for (const std::string damaged : {"0000803f00000000", "0000c07fff7fff7f"}) {
    put({{"a", {1, 2}}});
    const Sql sql(path);
    sql("UPDATE item_vectors SET bytes = x'" + damaged + "'");
    EXPECT_THAT(seen("a"), IsEmpty());
  }
}

TEST_F(Vectors, AreReadAsProgramsWriteThem) {
  Names files{R"({"item": "a", "vector": [0.5, -1, 2e-3], "title": "Pot"})",
              R"({"item": "a", "embedding": [[0.5,-1,0.002]]})",
              R"({"vector": "[0.5,-1,0.002]", "item": "a"})",
              "[\n {\n  \"item\": \"a\",\n  \"vector\": [\n   0.5,\n   -1,\n   0.002\n  ]\n }\n]",
              "item\tEmbeddings\na\t[0.5,-1,0.002]\n",
              "item;vector\na;[0.5, -1.0, 0.002]\n",
              "item_id:token\tvector:float_seq\na\t0.5 -1 0.002\n"};
  for (const std::string cell :
       {"[0.5, -1.0, 0.002]", "[ 5.e-01 -1.e+00\n  2.e-03]", "[ 0.5   -1.     0.002]",
        "{0.5,-1,0.002}", "(0.5, -1, 0.002)", "c(0.5, -1, 0.002)", "0.5,-1,0.002", "0,5;-1;0,002",
        "0.5|-1|2E-3", "array([ 0.5  , -1.   ,\n  0.002], dtype=float32)", "['0.5', '-1', '0.002']",
        "[np.float32(0.5), np.float32(-1.0), np.float32(0.002)]",
        "tensor([[0.5, -1.0, 0.002]], device='cuda:0')"}) {
    files.push_back("item,Vector\na,\"" + cell + "\"\n");
  }
  for (const std::string& file : files) {
    clear();
    const Json report = import(file);
    EXPECT_THAT(seen("a"), is_about({0.5, -1, 0.002})) << file;
    EXPECT_THAT(why("a")["shown"], IsEmpty()) << file;
    EXPECT_THAT(report["warnings"], IsEmpty()) << file;
  }
}

TEST_F(Vectors, ABadOneStopsAnImportAndADryRun) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"[1, 2, 3]", "length of 3"},
      {"[1, NaN]", "NaN"},
      {"[null, 1]", "NaN"},
      {"[1, -Infinity]", "infinity"},
      {"[1, 1e39]", "infinity"},
      {"[0, 0.0]", "all zeros"},
      {"[[1], [2]]", "not a list"},
      {R"({"0": 1, "1": 2})", "not a list"},
      {R"("[1, 2")", "not a list"},
      {R"("0,5 0,25")", "not a list"},
      {R"("[1,,2]")", "not a list"},
      {R"("mosquito")", "--item-columns vector="},
      {R"("[0.1 ... 0.2]")", "tolist()"}};
  for (const auto& [vector, cause] : cases) {
    const std::string file =
        "{\"item\": \"good\", \"vector\": [1, 2]}\n{\"item\": \"bad\", \"vector\": " + vector + "}";
    for (const bool dry_run : {true, false}) {
      EXPECT_THAT(failure_of([&] { import(file, {{"dry_run", dry_run}}); }),
                  AllOf(StartsWith("bad_input"), HasSubstr("\"bad\""), HasSubstr(cause)));
    }
  }
  EXPECT_EQ(engine.stats()["items"], 0);
  EXPECT_EQ(import("item,vector\na,mosquito\n", {{"item_columns", "vector="}})["items"], 1);
}

TEST_F(Vectors, ADryRunCountsThemAndAnEmptyCellRemovesOne) {
  const std::string file = "item,vector\na,1 2\nb,\nc,3 4\n";
  EXPECT_EQ(import(file, {{"dry_run", true}})["vectors"], Json({{"items", 2}, {"size", 2}}));
  EXPECT_EQ(counted(), Json());
  put({{"b", {5, 6}}});
  import(file);
  import("item,title\nc,Pot\n");
  EXPECT_EQ(counted(), Json({{"items", 2}, {"size", 2}, {"model", nullptr}}));
  EXPECT_THAT(seen("b"), IsEmpty());
}

TEST_F(Vectors, UndoingAnImportRestoresThoseThatNoOneHasGivenSince) {
  put({{"changed", {1, 2}}, {"removed", {3, 4}}, {"given", {5, 6}}});
  engine.put_item({.item = "added"});
  const Json id = import("item,vector\nchanged,0 1\nremoved,\ngiven,0 1\nadded,0 1\n")["import"];
  put({{"given", {2, 2}}});
  engine.undo(id);
  EXPECT_THAT(seen("changed"), is_about({1, 2}));
  EXPECT_THAT(seen("removed"), is_about({3, 4}));
  EXPECT_THAT(seen("given"), is_about({2, 2}));
  EXPECT_THAT(seen("added"), IsEmpty());
}

TEST_F(Vectors, UndoingBringsBackNoneOfAnEarlierModel) {
  put({{"a", {1, 2}}});
  const Json replacing = import("item,vector\na,2 1\n")["import"];
  clear();
  engine.undo(replacing);
  EXPECT_EQ(counted(), Json());

  put({{"a", {1, 2}}});
  const Json removing = import("item,vector\na,[]\n")["import"];
  put({{"b", {1, 2, 3}}});
  engine.undo(removing);
  EXPECT_THAT(seen("a"), IsEmpty());
}

TEST_F(Vectors, AnEmbeddingIsDueWhenItsTextIsNewOrChanged) {
  import("item,title,text\na,Pot,Of clay\nb,,Steel\nc,,\n");
  EXPECT_EQ(due().size(), 2);
  EXPECT_EQ(due()[0]["text"], "Pot\nOf clay");
  EXPECT_EQ(embed(due(), {1, 2}), 2);
  import("item,title,price\na,Pot,5\n");
  EXPECT_THAT(due(), IsEmpty());

  engine.put_item({.item = "a", .title = "Pan"});
  const Json overtaken = due();
  engine.put_item({.item = "a", .title = "Wok"});
  EXPECT_EQ(embed(overtaken, {2, 1}), 0);
  EXPECT_THAT(seen("a"), is_about({1, 2}));
  EXPECT_EQ(embed(due(), {1, 2}), 1);
  EXPECT_THAT(due(), IsEmpty());

  engine.put_item({.item = "b", .text = ""});
  EXPECT_THAT(seen("b"), IsEmpty());
}

TEST_F(Vectors, AnEmbeddingsRevisionIsAWholeNumber) {
  import("item,title\na,Pot\n");
  const Json items = Json::array({{{"item", "a"}, {"revision", 1e308}}});
  EXPECT_THAT(failure_of([&] { embed(items, {1, 2}); }), HasSubstr("whole number"));
}

TEST_F(Vectors, OfTwoOriginsAreNotMixed) {
  import("item,title\na,Pot\nb,Pan\n");
  const Json items = due();
  embed(Json::array({items[0]}), {1, 2});
  const auto is_refusal = AllOf(HasSubstr("cannot be mixed"), HasSubstr("\"m\""));
  EXPECT_THAT(failure_of([&] { embed(due(), {1, 2}, "n"); }), is_refusal);
  EXPECT_THAT(failure_of([&] { put({{"b", {1, 2}}}); }), is_refusal);
  EXPECT_THAT(failure_of([&] { import("item,vector\nb,1 2\n"); }), is_refusal);
  clear();
  put({{"b", {1, 2}}});
  EXPECT_THAT(failure_of([&] { embed(items, {2, 1}); }), is_refusal);
  EXPECT_EQ(counted(), Json({{"items", 1}, {"size", 2}, {"model", nullptr}}));
}

}  // namespace
}  // namespace test
