// A large model is mapped from a file beside the database, which is never the only truth.
#include <sys/stat.h>

#include <footpath/random.hpp>

#include "store/child.hpp"
#include "support/engine.hpp"
#include "support/sql.hpp"
#include "support/stored_bytes.hpp"

namespace test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

struct ModelCache : WithEngine {
  // Random walks among many items make many rules from few events.
  ModelCache() {
    fp::Random random(1);
    std::string rows = "user,item\n";
    for (int event = 0; event < 10'000; ++event) {
      rows += "u" + std::to_string(event / 200) + ",i" + std::to_string(random.below(3000)) + "\n";
    }
    engine.import({folder.write("events.csv", rows)});
    fit();
    expected = Engine(path).answer(query);
  }

  void fit() const { engine.train("rules", {{"reach", 100}, {"max_rules", 1000}}); }
  [[nodiscard]] std::string cache() const { return model_caches(path).at(0); }
  [[nodiscard]] bool is_mapped() const {
    return read_file("/proc/self/maps").find(path + "-model.") != std::string::npos;
  }

  const Json query{{"session", {"i1", "i2", "i3"}}, {"k", 500}, {"fallback", false}};
  Json expected;
};

TEST_F(ModelCache, IsWrittenByTheFitAndMappedByWhoeverAsks) {
  EXPECT_THAT(expected.at("items"), SizeIs(testing::Gt(100)));
  ASSERT_THAT(model_caches(path), SizeIs(1));
  EXPECT_EQ(std::filesystem::status(cache()).permissions(),
            std::filesystem::status(path).permissions());
  const Engine reader(path, {{"read_only", true}});
  EXPECT_EQ(reader.answer(query), expected);
  EXPECT_TRUE(is_mapped());
}

TEST_F(ModelCache, ThatIsDeletedCutOrChangedIsWrittenAgain) {
  const std::string file = cache();
  const std::string sound = read_file(file);
  std::string changed = sound;
  changed.replace(sound.size() / 2, 100'000, 100'000, 'x');
  for (const std::string& content : {std::string(), sound.substr(0, 4096), changed}) {
    std::ofstream(file, std::ios::binary) << content;
    if (content.empty()) std::filesystem::remove(file);
    EXPECT_EQ(Engine(path).answer(query), expected);
    EXPECT_TRUE(read_file(file) == sound);
  }
}

TEST_F(ModelCache, IsUsedIfItIsThereButNotNeededInAReadOnlyFolder) {
  engine.close();
  for (const bool is_there : {true, false}) {
    if (!is_there) std::filesystem::remove(cache());
    for (const auto& entry : std::filesystem::directory_iterator(folder.path()))
      chmod(entry.path().c_str(), 0444);
    chmod(folder.path().c_str(), 0555);
    EXPECT_TRUE(Child([&] {
                  // Root may write whatever the mode says.
                  if (geteuid() == 0 && setuid(65534) != 0) return false;
                  const Engine reader(path, {{"read_only", true}});
                  return reader.answer(query) == expected && is_mapped() == is_there;
                }).succeeds());
    chmod(folder.path().c_str(), 0700);
  }
}

TEST_F(ModelCache, GoesWithItsModelAndOneThatIsMappedGoesOnAnswering) {
  const Engine other(path);
  EXPECT_EQ(other.answer(query), expected);
  const std::string old = cache();
  engine.view("later", {"i3", "i4"});
  fit();
  EXPECT_THAT(model_caches(path), testing::ElementsAre(testing::Ne(old)));
  EXPECT_EQ(other.answer(query), engine.answer(query));
  check(footpath_drop_model(engine.get(), "rules"));
  EXPECT_THAT(model_caches(path), IsEmpty());
}

TEST_F(ModelCache, OfWhatWasErasedIsRemoved) {
  const std::string old = cache();
  engine.forget({"u1"});
  EXPECT_THAT(model_caches(path), testing::Not(testing::Contains(old)));
}

TEST_F(ModelCache, DoesNotHideDamageFromACheck) {
  Sql{path}("UPDATE part_chunks SET bytes = zeroblob(length(bytes))");
  EXPECT_THAT(call(footpath_check, path.c_str(), nullptr, nullptr, nullptr)["problems"].dump(),
              HasSubstr("rules"));
}

TEST_F(ModelCache, ThatRotsIsFoundByACheckAndMendedByAFit) {
  const auto problems = [&] {
    return call(footpath_check, path.c_str(), nullptr, nullptr, nullptr)["problems"];
  };
  const auto verified = std::filesystem::last_write_time(cache());
  std::fstream(cache(), std::ios::in | std::ios::out).seekp(1 << 20) << "rot";
  std::filesystem::last_write_time(cache(), verified);
  EXPECT_THAT(problems().dump(), HasSubstr(cache()));
  fit();
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(ModelCache, OfAnEarlierBackupGoesWhenItsNameIsTaken) {
  const std::string backup = folder / "backup.db";
  std::filesystem::copy_file(cache(), backup + cache().substr(path.size()));
  check(footpath_backup(engine.get(), backup.c_str(), nullptr, nullptr));
  EXPECT_THAT(model_caches(backup), IsEmpty());
}

using Space = ModelCache;

TEST_F(Space, OfAReplacedOrDroppedModelIsGivenBack) {
  const auto size = [&] { return read_file(path).size() + read_file(path + "-wal").size(); };
  const std::size_t with_model = size();
  engine.view("later", {"i3", "i4"});
  fit();
  EXPECT_LT(size(), with_model * 5 / 4);
  check(footpath_drop_model(engine.get(), "rules"));
  EXPECT_LT(size(), with_model / 3);
}

}  // namespace
}  // namespace test
