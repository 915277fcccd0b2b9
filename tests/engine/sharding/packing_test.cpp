#include <set>

#include "engine/sharding/parcels.hpp"

namespace shards_test {
namespace {

struct Packing : test::WithEngine {
  Engine other{folder / "other.db"};
};

std::multiset<std::string> lines_of(const Engine& engine) {
  std::multiset<std::string> lines;
  for (const Json& event : engine.exported()) lines.insert(event.dump());
  return lines;
}

TEST_F(Packing, EveryFieldOfAnEventArrives) {
  other.observe({.user = "earlier", .item = "/z", .type = "share", .time = 500'000'000'000});
  unpack(engine, pack(other, "events"));
  engine.import({folder.write("a.log", log_line(1, 1, "/a") + log_line(1, 2, "/b"))});
  engine.observe(
      {.bytes = 7, .user = "u", .session = "s", .item = "/ب", .type = "buy", .weight = 2});
  engine.observe({.session = "alone", .text = "moon"});

  const Engine copy(folder / "copy.db");
  EXPECT_EQ(unpack(copy, pack(engine, "events", 3))["events"], 5);
  EXPECT_EQ(lines_of(copy), lines_of(engine));
}

TEST_F(Packing, AVisitorsEventsAllGoToOnePart) {
  for (int user = 0; user < 40; ++user) engine.view(std::to_string(user % 20), {"/a", "/b"});
  int users = 0;
  for (const std::string& parcel : pack(engine, "events", 3)) {
    const Engine part(folder / (std::to_string(users) + ".db"));
    unpack(part, {parcel});
    EXPECT_GT(part.stats()["users"], 0);
    users += part.stats()["users"].get<int>();
  }
  EXPECT_EQ(users, 20);
}

TEST_F(Packing, EventsWithoutTimesKeepTheOrderOfTheirParcels) {
  unpack(other, pack(engine, "ledger"));
  engine.import({folder.write("1.csv", "user,item\nv,/x\nu,/c\nu,/a\n")});
  other.import({folder.write("2.csv", "user,item\nu,/b\n")});
  const Engine both(folder / "both.db");
  unpack(both, {pack(engine, "events")[0], pack(other, "events")[0]});
  Names items;
  for (const Json& event : both.exported({{"user", "u"}})) items.push_back(event["item"]);
  EXPECT_EQ(items, (Names{"/c", "/a", "/b"}));
}

TEST_F(Packing, ALedgerCarriesTheVisitorKeyAndWhatWasRead) {
  const std::string first = log_line(1, 1, "/a") + log_line(1, 2, "/b");
  engine.import({folder.write("a.log", first)});
  unpack(other, pack(engine, "ledger"));
  EXPECT_EQ(other.import({folder.write("a.log", first + log_line(1, 3, "/c"))})["events"], 1);
  unpack(engine, {pack(other, "ledger")[0], pack(other, "events")[0]});
  EXPECT_EQ(engine.stats()["users"], 1);
  EXPECT_EQ(engine.import({folder / "a.log"})["events"], 0);
}

TEST_F(Packing, TwoDatabasesThatReadTheSameLinesAreFoundOut) {
  const std::string start = "user,item\nu,/a\nu,/b\n";
  const Parcels seed = pack(engine, "ledger");
  int number = 0;
  const auto read_elsewhere = [&](const std::string& content) {
    const Engine scratch(folder / (std::to_string(++number) + ".db"));
    unpack(scratch, seed);
    scratch.import({folder.write("events.csv", content)});
    return test::failure_of([&] { unpack(engine, pack(scratch, "ledger")); });
  };
  EXPECT_EQ(read_elsewhere(start), "");
  EXPECT_EQ(read_elsewhere("user,item\nu,/a\nv,/b\n"), "");
  EXPECT_THAT(read_elsewhere(start), HasSubstr("bad_input: two databases have read the same"));
  EXPECT_THAT(read_elsewhere(start + "u,/c\n"), HasSubstr("bad_input"));
}

TEST_F(Packing, AnItemExpiresWithItsLastEventElsewhere) {
  other.observe({.user = "u", .item = "/old", .time = 500'000'000'000});
  other.observe({.user = "u", .item = "/both", .time = 500'000'000'001});
  other.observe({.user = "v", .item = "/both"});
  other.import({folder.write("untimed.csv", "user,item\nw,/untimed\n")});
  unpack(engine, pack(other, "items"));
  const auto maintain = [&] {
    return test::call(footpath_maintain, engine.get(), nullptr, nullptr);
  };
  maintain();
  EXPECT_EQ(engine.stats()["items"], 3);

  engine.configure({{"retention_days", 30}});
  maintain();
  EXPECT_EQ(engine.stats()["items"], 2);
  EXPECT_THAT(maintain()["done"], testing::IsEmpty());
}

TEST_F(Packing, EventsUnderAnotherVisitorKeyAreRefused) {
  engine.view("u", {"/a"});
  other.view("v", {"/b"});
  EXPECT_THAT(test::failure_of([&] { unpack(other, pack(engine, "events")); }),
              HasSubstr("another key"));
  EXPECT_EQ(other.stats()["events"], 1);
}

TEST_F(Packing, ADamagedParcelIsRefusedWithThoseBesideIt) {
  engine.view("u", {"/a", "/b"});
  const std::string sound = pack(engine, "events")[0];
  for (std::size_t at = 1; at < sound.size(); ++at) {
    std::string flipped = sound;
    flipped[at] = static_cast<char>(flipped[at] ^ 4);
    EXPECT_THROW(unpack(other, {sound, flipped}), test::Failure) << at;
    EXPECT_THROW(unpack(other, {sound, sound.substr(0, at)}), test::Failure) << at;
  }
  EXPECT_EQ(other.stats()["events"], 0);

  const std::string unaligned = " " + sound;
  test::check(footpath_unpack(other.get(), &unaligned[1], sound.size(), nullptr, nullptr, nullptr));
  EXPECT_EQ(other.stats()["events"], 2);
}

}  // namespace
}  // namespace shards_test
