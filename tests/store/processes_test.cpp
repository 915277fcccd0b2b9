#include <fmt/core.h>

#include <set>

#include "store/child.hpp"
#include "support/engine.hpp"
#include "support/sql.hpp"

namespace test {
namespace {

using Processes = WithEngine;

TEST_F(Processes, FourThatCreateAndWriteOneFileEndWithExactlyTheEventsSent) {
  constexpr int each = 600;  // enough for checkpoints while others write
  const std::string shared = folder / "shared.db";
  std::vector<Child> writers;
  std::multiset<std::string> sent;
  for (int writer = 0; writer < 4; ++writer) {
    for (int n = 0; n < each; ++n) sent.insert(fmt::format("{}-{}", writer, n));
    writers.emplace_back([&] {
      const Engine own(shared, {{"busy_timeout", 120}});
      for (int n = 0; n < each; ++n) own.view("u", {fmt::format("{}-{}", writer, n)});
      return true;
    });
  }
  for (const Child& writer : writers) EXPECT_TRUE(writer.succeeds());
  std::multiset<std::string> stored;
  for (const Json& row : Engine(shared).exported()) stored.insert(row["item"].get<std::string>());
  EXPECT_TRUE(stored == sent);
  EXPECT_EQ(Sql(shared)("PRAGMA integrity_check"), "ok|");
}

TEST_F(Processes, AnEngineWorksInParentAndChildAfterAFork) {
  engine.view("before", {"a", "b"});
  engine.train("pino");
  const Child child([&] {
    for (int n = 0; n < 50; ++n) engine.view(fmt::format("child{}", n), {"a", "c"});
    engine.train("pino");
    const bool answers = engine.recommend({{"session", {"a"}}, {"k", 1}}) == Names{"c"};
    engine.close();
    return answers;
  });
  for (int n = 0; n < 50; ++n) engine.view("parent", {"z"});
  EXPECT_TRUE(child.succeeds());
  EXPECT_EQ(engine.stats()["events"], 152);
  EXPECT_EQ(engine.recommend({{"session", {"a"}}, {"k", 1}}), Names{"c"});
  EXPECT_EQ(Sql(path)("PRAGMA integrity_check"), "ok|");
}

TEST_F(Processes, AChildForkedDuringACallIsToldWhatToDo) {
  engine.view("u", {"a"});
  const auto fork_now = [](void* context, const char*, size_t) {
    const Child child([&] {
      const std::string failure =
          failure_of([&] { static_cast<Engine*>(context)->view("child", {"b"}); });
      return failure.starts_with("forked") && failure.find("spawn") != std::string::npos;
    });
    return child.succeeds() ? 0 : 1;
  };
  EXPECT_EQ(failure_of([&] { check(footpath_export(engine.get(), nullptr, fork_now, &engine)); }),
            "");
  EXPECT_EQ(engine.stats()["events"], 1);
}

}  // namespace
}  // namespace test
