#include <functional>

#include "support/probe.hpp"

namespace test {
namespace {

using Boundary = WithProbe;

std::string failure_from(footpath_error* error) {
  return failure_of([&] { check(error); });
}

TEST_F(Boundary, NullPointersAreErrors) {
  footpath_engine* sound = engine.get();
  footpath_engine* opened = sound;
  footpath_answer* answer = nullptr;
  const footpath_query query{.size = sizeof query};
  const footpath_query null_session{.size = sizeof query, .session = {nullptr, 2}};
  const footpath_item nameless{.size = sizeof nameless};
  const char* null_text = nullptr;
  const std::vector<footpath_error*> errors{
      footpath_open(nullptr, nullptr, &opened),
      footpath_open(path.c_str(), nullptr, nullptr),
      footpath_stats(nullptr, nullptr),
      footpath_configure(nullptr, nullptr, nullptr),
      footpath_backup(sound, nullptr, nullptr, nullptr),
      footpath_import(sound, nullptr, 1, nullptr, nullptr, nullptr, nullptr),
      footpath_import(sound, &null_text, 1, nullptr, nullptr, nullptr, nullptr),
      footpath_observe(sound, nullptr, 1),
      footpath_observe_json(sound, nullptr, nullptr, nullptr),
      footpath_maintain(nullptr, nullptr, nullptr, nullptr),
      footpath_export(sound, nullptr, nullptr, nullptr),
      footpath_visitor_id(sound, nullptr, nullptr, nullptr),
      footpath_item_id(sound, nullptr, nullptr),
      footpath_put_items(sound, &nameless, 1),
      footpath_delete_items(sound, &null_text, 1),
      footpath_put_user(sound, nullptr, "text"),
      footpath_merge_users(sound, "visitor", nullptr),
      footpath_forget(sound, nullptr, 1, nullptr),
      footpath_profile(sound, nullptr, nullptr, nullptr),
      footpath_mute(sound, nullptr, nullptr),
      footpath_train(nullptr, nullptr, nullptr, nullptr, nullptr),
      footpath_drop_model(sound, nullptr),
      footpath_segment(sound, nullptr, nullptr),
      footpath_recommend(sound, nullptr, &answer),
      footpath_recommend(sound, &query, nullptr),
      footpath_recommend(sound, &null_session, &answer),
      footpath_recommend_json(sound, nullptr, nullptr, nullptr),
      footpath_recommend_all(sound, nullptr, nullptr, nullptr, nullptr)};
  for (std::size_t at = 0; at < errors.size(); ++at) {
    EXPECT_THAT(failure_from(errors[at]), AllOf(StartsWith("invalid_argument"), HasSubstr("null")))
        << at;
  }
  EXPECT_EQ(opened, nullptr);
  EXPECT_EQ(footpath_answer_item(nullptr, 0), nullptr);
}

TEST_F(Boundary, InvalidUtf8IsAnErrorAndIsNotStored) {
  const char* bad = "caf\xe9";
  const std::vector<std::function<void()>> calls{
      [&] { engine.observe({.user = bad, .item = "a"}); },
      [&] { engine.observe({.user = "u", .item = bad}); },
      [&] { engine.observe({.user = "u", .text = bad}); },
      [&] { engine.put_item({.item = "a", .title = bad}); },
      [&] { engine.put_item({.item = "a"}, {bad}); },
      [&] { check(footpath_put_user(engine.get(), "u", bad)); },
      [&] { call_for_text(footpath_item_id, engine.get(), bad); },
      [&] { call(footpath_recommend_json, engine.get(), "{\"user\": \"caf\xe9\"}", nullptr); }};
  for (const auto& one : calls)
    EXPECT_THAT(failure_of(one), HasSubstr("UTF-8")) << &one - calls.data();
  EXPECT_EQ(engine.stats(), (Json{{"events", 0}, {"users", 0}, {"items", 0}, {"sessions", 0}}));
}

TEST_F(Boundary, InputPastALimitIsRefusedByName) {
  const std::string longest(8192, 'x');
  engine.observe({.user = longest.c_str(), .item = longest.c_str()});
  EXPECT_THAT(failure_of([&] { engine.observe({.user = "u", .item = (longest + "x").c_str()}); }),
              StartsWith("limit"));
  const std::string text((16 << 20) + 1, 'x');
  EXPECT_THAT(failure_of([&] { engine.put_item({.item = "tome", .text = text.c_str()}); }),
              AllOf(StartsWith("limit"), HasSubstr("tome")));
  EXPECT_THAT(failure_of([&] { engine.observe({.user = "u", .item = "a", .weight = NAN}); }),
              HasSubstr("weight"));
  EXPECT_THAT(failure_of([&] { engine.observe({.user = "u", .item = "a", .time = noon * 1000}); }),
              HasSubstr("milliseconds"));
}

TEST_F(Boundary, AShortStructIsAnErrorAndALongerOneWorksWhileItsNewFieldsAreZero) {
  const footpath_event cut{.size = 8, .user = "u", .item = "a"};
  EXPECT_THAT(failure_from(footpath_observe(engine.get(), &cut, 1)), HasSubstr("sizeof"));
  struct Later {
    footpath_event known;
    std::int64_t added;
  };
  std::array<Later, 2> events{};
  for (Later& event : events) event.known = {.size = sizeof(Later), .user = "u", .item = "a"};
  check(footpath_observe(engine.get(), &events[0].known, 2));
  events[1].added = 1;
  EXPECT_THAT(failure_from(footpath_observe(engine.get(), &events[0].known, 2)),
              StartsWith("too_new"));
  EXPECT_EQ(engine.stats()["events"], 2);
}

TEST_F(Boundary, FieldsPastAVersion1StructAreNotRead) {
  const footpath_item item{
      .size = offsetof(footpath_item, published), .item = "a", .expires = noon};
  check(footpath_put_items(engine.get(), &item, 1));
  const footpath_query query{.size = offsetof(footpath_query, session_id), .half_life = -1};
  footpath_answer* answer = nullptr;
  check(footpath_recommend(engine.get(), &query, &answer));
  EXPECT_EQ(footpath_answer_count(answer), 1U);
  footpath_answer_free(answer);
}

TEST_F(Boundary, AnUnknownOptionSuggestsTheNearest) {
  EXPECT_THAT(failure_of([&] { Engine(path, {{"readonly", true}}); }), HasSubstr("\"read_only\""));
  EXPECT_THAT(failure_of([&] { engine.configure({{"sesion_gap", 5}}); }),
              HasSubstr("\"session_gap\""));
}

TEST_F(Boundary, AnAnswerFromAStructOutlivesItsEngine) {
  learn_two_trails();
  const char* viewed = "x";
  const footpath_query query{
      .size = sizeof query, .flags = FOOTPATH_NO_FALLBACK, .session = {&viewed, 1}};
  footpath_answer* answer = nullptr;
  check(footpath_recommend(engine.get(), &query, &answer));
  engine.close();
  EXPECT_EQ(footpath_answer_count(answer), 2U);
  EXPECT_STREQ(footpath_answer_item(answer, 0), "y");
  EXPECT_EQ(footpath_answer_score(answer, 0), 1);  // everyone went from x to y
  EXPECT_EQ(Json::parse(footpath_answer_why(answer, 0))["item"], "x");
  EXPECT_EQ(footpath_answer_item(answer, 2), nullptr);
  footpath_answer_free(answer);
}

}  // namespace
}  // namespace test
