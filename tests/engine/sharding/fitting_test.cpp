#include <deque>
#include <footpath/random.hpp>

#include "engine/sharding/parcels.hpp"
#include "store/models.hpp"
#include "store/store.hpp"

namespace shards_test {
namespace {

std::vector<std::uint8_t> stored_part(const std::string& path, const char* part) {
  footpath::store::Store file(path, {.read_only = true});
  const footpath::store::Store::Reader reader(file);
  return read_model_part(*reader, read_models(*reader).back(), part);
}

// `engine` gets only items and the merged model, and `whole` fits on everything.
class Fitting : public test::WithEngine {
 protected:
  Fitting() {
    for (const char* name : {"0.db", "1.db", "2.db"}) parts.emplace_back(folder / name);
    counts.resize(parts.size());
  }

  // Later hours bring new pages, whose names fall between the old ones.
  void import_hour(unsigned hour, const std::string& more = "") {
    std::string log;
    for (unsigned line = 0; line < 240; ++line) {
      const unsigned page = ((hour * 5) + random.below(12)) * 7 % 31;
      log += log_line(random.below(40), (hour * 60) + (line / 4), "/" + std::to_string(page));
    }
    const std::string file = folder.write("hour.log", log + more);
    const Engine reader(folder / ("hour" + std::to_string(hour) + ".db"));
    unpack(reader, pack(whole, "ledger"));
    reader.import({file});
    whole.import({file});
    const Parcels shares = pack(reader, "events", parts.size());
    const Parcels items = pack(reader, "items");
    for (std::size_t at = 0; at < parts.size(); ++at) unpack(parts[at], {items[0], shares[at]});
    unpack(engine, items);
  }

  // Returns how many parts were updated, and expects the model of one machine.
  int fit(const char* model, const Json& settings, std::size_t shards) {
    int updated = 0;
    for (std::size_t at = 0; at < parts.size(); ++at) {
      const Counts now = count(
          parts[at], {{"model", model}, {"settings", settings}, {"shards", shards}}, counts[at]);
      counts[at] = now.shards;
      updated += now.report["updated"] == true ? 1 : 0;
    }
    Parcels pruned;
    for (std::size_t shard = 0; shard < shards; ++shard) {
      const std::string two = sum(engine, {counts[0][shard], counts[1][shard]}, false);
      pruned.push_back(sum(engine, {counts[2][shard], two}));
    }
    const Json merged = merge(engine, pruned);
    const Json fitted = whole.train(model, settings);
    for (const char* key : {"sessions", "views", "items"}) EXPECT_EQ(merged[key], fitted[key]);
    for (const char* part : {"model", "fallback"}) {
      EXPECT_TRUE(stored_part(path, part) == stored_part(folder / "whole.db", part))
          << model << " in " << shards << ": " << part;
    }
    const Json query{{"session", {"/7"}}, {"k", 40}};
    EXPECT_GT(engine.recommend(query).size(), 5U);
    EXPECT_EQ(engine.answer(query), whole.answer(query));
    return updated;
  }

  fp::Random random{1};
  Engine whole{folder / "whole.db"};
  std::deque<Engine> parts;
  std::vector<Parcels> counts;
};

TEST_F(Fitting, AnyNumberOfShardsGivesTheModelOfOneMachine) {
  import_hour(0);
  import_hour(1);
  for (const std::size_t shards : {1, 2, 4, 7}) {
    for (const char* model : {"popular", "pino", "rules", "transitions", "walk"})
      fit(model, {}, shards);
    fit("pagegather", {{"min_sessions", 2}, {"window", 10}}, shards);
  }
}

TEST_F(Fitting, UpdatedCountsGiveTheModelOfOneMachine) {
  import_hour(0);
  EXPECT_EQ(fit("pino", {}, 4), 0);
  for (const unsigned hour : {2, 1, 3}) {
    import_hour(hour);
    EXPECT_EQ(fit("pino", {}, 4), 3);
  }
  EXPECT_EQ(fit("pino", {}, 4), 3) << "with nothing new";
}

TEST_F(Fitting, CountsThatCannotBeUpdatedAreMadeAgain) {
  import_hour(0);
  fit("pino", {}, 2);
  EXPECT_EQ(fit("pino", {{"max_session_pages", 3}}, 2), 0);
  std::swap(counts[0], counts[1]);
  EXPECT_EQ(fit("pino", {{"max_session_pages", 3}}, 2), 1);
  const Names user{parts[0].exported().at(0)["user"].get<std::string>()};
  parts[0].forget(user);
  whole.forget(user);
  EXPECT_EQ(fit("pino", {{"max_session_pages", 3}}, 2), 2);
}

TEST_F(Fitting, AMergedModelServesNeitherNoiseNorMissingPages) {
  import_hour(0,
              log_line(1, 59, "/feed") + log_line(1, 59, "/gone") + log_line(2, 70, "/gone", 404));
  fit("pino", {}, 2);
  EXPECT_EQ(engine.recommend({{"among", {"/feed", "/gone", "/7"}}}), Names{"/7"});
}

TEST_F(Fitting, OneShardCanBeCountedAlone) {
  import_hour(0);
  EXPECT_EQ(count(whole, {{"model", "pino"}, {"shards", 3}, {"shard", 1}}).shards,
            Parcels{count(whole, {{"model", "pino"}, {"shards", 3}}).shards[1]});
}

TEST_F(Fitting, WhatCannotBeCountedSaysWhy) {
  const auto refusal = [&](const Json& options) {
    return test::failure_of([&] { count(whole, options); });
  };
  EXPECT_THAT(refusal({{"model", "markov"}}),
              HasSubstr("in shards; these can: auto, pagegather, pino"));
  EXPECT_THAT(refusal({{"model", "pino"}, {"shard", 1}}), HasSubstr("below the number of shards"));
  whole.configure({{"min_support", 2}});
  EXPECT_THAT(refusal({{"model", "pino"}}), HasSubstr("min_support"));
}

TEST_F(Fitting, CountsThatDoNotBelongTogetherAreRefused) {
  import_hour(0);
  parts[1].put_item({.item = "/one-more"});
  parts[2].configure({{"min_visitor_views", 3}});
  const Json options{{"model", "pino"}, {"shards", 2}};
  const Parcels own = count(parts[0], options).shards;
  const auto summing = [&](const std::string& other) {
    return test::failure_of([&] { sum(engine, {own[0], other}); });
  };
  EXPECT_THAT(summing(count(parts[1], options).shards[0]), HasSubstr("different items"));
  EXPECT_THAT(summing(count(parts[2], options).shards[0]), HasSubstr("database's settings"));
  EXPECT_THAT(summing(own[1]), HasSubstr("one shard"));

  const Parcels pruned{sum(engine, {own[0]}), sum(engine, {own[1]})};
  const auto merging = [&](const Parcels& shards) {
    return test::failure_of([&] { merge(Engine(folder / "new.db"), shards); });
  };
  EXPECT_THAT(merging(own), HasSubstr(R"(takes parcels of "pruned")"));
  EXPECT_THAT(merging({pruned[0]}), HasSubstr("each of the 2 shards"));
  EXPECT_THAT(merging({pruned[1], pruned[0]}), HasSubstr("in order"));
  EXPECT_THAT(merging(pruned), HasSubstr("lacks the item"));
}

}  // namespace
}  // namespace shards_test
