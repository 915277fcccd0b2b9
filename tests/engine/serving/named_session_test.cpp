#include "support/probe.hpp"

namespace test {
namespace {

using testing::UnorderedElementsAre;

struct SessionId : WithProbe {
  SessionId() { learn_two_trails(); }

  void view(const char* user, const char* session, const char* item, double weight = 0) {
    engine.observe(
        {.user = user, .session = session, .item = item, .time = time += 1000, .weight = weight});
  }

  std::int64_t time = noon + 3 * minute;
};

TEST_F(SessionId, ItsEventsAreTheLiveSessionWhoeverTheyBelongTo) {
  view(nullptr, "guest", "x");
  view("ann", "hers", "x");
  for (const char* id : {"guest", "hers"}) {
    EXPECT_EQ(engine.answer({{"session_id", id}}), engine.answer({{"session", {"x"}}})) << id;
  }
  view("ann", "guest", "y");
  EXPECT_EQ(engine.answer({{"session_id", "guest"}}), engine.answer({{"session", {"x", "y"}}}));
}

TEST_F(SessionId, AnUnknownOneChangesNothingAndAUsersNameIsNone) {
  view("ann", nullptr, "x");
  EXPECT_EQ(engine.answer({{"session_id", "ann"}}), engine.answer({}));
  EXPECT_EQ(engine.answer({{"session_id", "new"}, {"user", "ann"}}),
            engine.answer({{"user", "ann"}}));
}

TEST_F(SessionId, ItIsLiveEvenIfTheUserHasALaterOne) {
  view("ann", "phone", "x");
  view("ann", "desk", "a");
  const Names hits = engine.recommend({{"user", "ann"}, {"session_id", "phone"}});
  EXPECT_THAT(hits, UnorderedElementsAre("y", "z", "b", "c"));
  EXPECT_EQ(hits.at(0), "y");
}

TEST_F(SessionId, WithItsUserNoEventComesTwice) {
  view("ann", "first", "a");
  view("ann", "second", "x");
  for (const char* model : {"interest", "auto"}) {
    engine.train(model);
    EXPECT_EQ(engine.answer({{"model", model}, {"user", "ann"}, {"session_id", "second"}}),
              engine.answer({{"model", model}, {"user", "ann"}}))
        << model;
  }
}

TEST_F(SessionId, TheQuerysOwnSessionContinuesIt) {
  view(nullptr, "guest", "x");
  EXPECT_EQ(engine.answer({{"session_id", "guest"}, {"session", {"y"}}}),
            engine.answer({{"session", {"x", "y"}}}));
}

TEST_F(SessionId, ItsRefusalsHoldWhenSeenItemsAreKept) {
  view(nullptr, "guest", "a", -1);
  view(nullptr, "guest", "x");
  EXPECT_THAT(engine.recommend({{"session_id", "guest"}, {"seen", "keep"}}),
              AllOf(Contains("x"), Not(Contains("a"))));
}

TEST_F(SessionId, ItOutlastsAMergeButNotAnErasure) {
  view(nullptr, "guest", "x");
  EXPECT_THAT(engine.recommend({{"session_id", "guest"}}), Not(Contains("x")));
  check(footpath_merge_users(engine.get(), "guest", "ann"));
  EXPECT_THAT(engine.recommend({{"session_id", "guest"}}), Not(Contains("x")));
  engine.forget({"ann"});
  EXPECT_THAT(engine.recommend({{"session_id", "guest"}}), Contains("x"));
}

}  // namespace
}  // namespace test
