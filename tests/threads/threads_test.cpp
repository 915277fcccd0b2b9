#include <fmt/core.h>

#include <atomic>
#include <future>
#include <thread>

#include "store/site.hpp"
#include "store/store.hpp"
#include "support/engine.hpp"

namespace test {
namespace {

using Threads = WithEngine;

TEST_F(Threads, EightMixObservingRecommendingHidingAndTraining) {
  constexpr int threads = 8;
  constexpr int rounds = 24;
  engine.view("first", {"a", "b", "c"});
  const Names models{"auto", "pino", "interest"};
  for (const std::string& model : models) engine.train(model);
  const auto work = [&](int thread) {
    const std::string user = fmt::format("u{}", thread);
    for (int round = 0; round < rounds; ++round) {
      const std::string& model = models[(thread + round) % models.size()];
      const std::string viewed = fmt::format("/news/{}/{}", thread, round);
      engine.view(user, {"a", viewed}, 1'700'000'000'000 + (round * 3'600'000LL));
      const Json query{{"model", model}, {"user", user}, {"among", {viewed, "b", user}}};
      engine.put_item(
          {.visibility = FOOTPATH_VISIBLE, .item = user.c_str(), .title = viewed.c_str()});
      EXPECT_THAT(engine.recommend(query), testing::UnorderedElementsAre("b", user));
      engine.put_item({.visibility = FOOTPATH_HIDDEN, .item = user.c_str()});
      EXPECT_THAT(engine.recommend(query), testing::ElementsAre("b"));
      EXPECT_THAT(engine.recommend({{"user", "u0"}}), testing::Not(testing::IsEmpty()));
      if (round % 12 == thread) engine.train(model, {}, {{"update", round >= 12}});
    }
  };
  std::vector<std::future<void>> workers(threads);
  for (int thread = 0; thread < threads; ++thread)
    workers[thread] = std::async(std::launch::async, work, thread);
  for (auto& worker : workers) worker.get();
  EXPECT_EQ(engine.stats()["events"], 3 + (2 * threads * rounds));
}

TEST_F(Threads, FourShowAndClickWithoutLosingACount) {
  constexpr int rounds = 40;
  engine.view("first", {"a", "b", "c"});
  call(footpath_start_experiment, engine.get(), "test",
       R"({"placement": "home", "arms": [{"name": "a"}, {"name": "b"}]})");
  const auto work = [&](const std::string& user) {
    for (int round = 0; round < rounds; ++round) {
      const Json answer =
          engine.answer({{"user", user}, {"placement", "home"}, {"seen", "keep"}, {"k", 2}});
      const std::string request = answer["request"];
      if (round % 4 == 0)
        engine.observe({.user = user.c_str(),
                        .item = items_of(answer)[0].c_str(),
                        .request = request.c_str()});
    }
  };
  std::vector<std::future<void>> workers;
  for (const char* user : {"u1", "u2", "u3", "u4"})
    workers.push_back(std::async(std::launch::async, work, user));
  for (auto& worker : workers) worker.get();
  const Json home = call(footpath_results, engine.get(), nullptr)["placements"][0];
  EXPECT_EQ(home["impressions"], 4 * rounds);
  EXPECT_EQ(home["clicks"], rounds);
}

TEST_F(Threads, TrainingHoldsUpNeitherQueriesNorEventsAtAnyStep) {
  engine.view("first", {"a", "b"});
  engine.train("neighbours");  // it has no tail, so its answers tell which fit gave them
  for (const char* user : {"second", "third"}) engine.view(user, {"a", "c"});
  // The training waits for each of these calls, so one that waited for the training would hang.
  const auto call_meanwhile = [](void* context, const char*, uint64_t, uint64_t) {
    std::async(std::launch::async, [&engine = *static_cast<Engine*>(context)] {
      engine.observe({.user = "live", .item = "a"});
      EXPECT_EQ(engine.recommend({{"user", "live"}, {"k", 1}}), Names{"b"});
    }).get();
    return 0;
  };
  check(
      footpath_train(engine.get(), R"({"model": "neighbours"})", call_meanwhile, &engine, nullptr));
  EXPECT_GT(engine.stats()["events"], 8);
  EXPECT_EQ(engine.recommend({{"user", "live"}, {"k", 1}}), Names{"c"});
}

TEST_F(Threads, WritersWhoWaitShareACommit) {
  namespace store = footpath::store;
  constexpr int writers = 8;
  store::Store file(path, {});
  std::atomic<int> arrived = 0;
  std::atomic<int> commits = 0;
  const auto write = [&] {
    ++arrived;
    file.write_together([&](store::Connection& db) {
      // Each commit so far shows to a reader as a rise of the sequence.
      const std::int64_t committed = store::read_revisions(*store::Store::Reader(file)).sequence;
      if (store::advance_sequence(db) == committed + 1) ++commits;
      while (arrived < writers) std::this_thread::yield();
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    });
  };
  std::vector<std::jthread> all(writers);
  for (std::jthread& writer : all) writer = std::jthread(write);
  all.clear();
  EXPECT_EQ(store::read_revisions(*store::Store::Reader(file)).sequence, writers);
  EXPECT_LT(commits, writers);
}

}  // namespace
}  // namespace test
