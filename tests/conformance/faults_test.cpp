// Each check fails on a plugin that has its fault, and `footpath plugins check` outlives any.
#include <sys/wait.h>

#include <array>
#include <map>

#include "support/engine.hpp"

namespace {

using test::Json;
using testing::HasSubstr;

constexpr const char* faulty_file = TEST_BUILD_DIR "/tests/conformance/faulty.so";

Json check_with_fault(const std::string& fault) {
  return test::call(footpath_check_plugin, faulty_file,
                    Json{{"settings", {{"fault", fault}}}}.dump().c_str(), nullptr, nullptr);
}

std::map<std::string, std::string> failures_in(const Json& report) {
  std::map<std::string, std::string> failures;
  for (const Json& check : report.at("checks")) {
    if (check.at("passed") == false) failures[check.at("name")] = check.at("message");
  }
  EXPECT_EQ(report.at("passed"), failures.empty());
  return failures;
}

auto has_finding(const std::string& check, const std::string& words) {
  return testing::Contains(testing::Pair(check, HasSubstr(words)));
}

struct Fault {
  const char* name;
  const char* check;
  const char* words;
};

constexpr auto faults = std::to_array<Fault>({
    {"typo", "ordinary data", R"("fualt", which it does not declare; did you mean "fault"?)"},
    {"needs no vectors", "ordinary data", "it has vectors"},
    {"needs data", "empty data", "no data"},
    {"needs two", "one session", "one session"},
    {"needs times", "no times or users", "no times"},
    {"needs short", "long session", "too long"},
    {"global", "save and load", "another model"},
    {"threads", "any thread count", "3 threads"},
    {"unsteady", "any thread count", "two fits on the same data"},
    {"silent", "cancel", "never called"},
    {"deaf", "cancel", "call 3"},
    {"unknown", "unknown items", "no one has viewed that"},
    {"ties", "ties", "order of item number"},
    {"prefix", "stable prefixes", "start of the whole list"},
    {"no mask", "mask", "not allowed"},
    {"late mask", "mask", "the one allowed item"},
    {"overrun", "room for hits", "past a capacity of 0"},
    {"stride", "room for hits", "stride"},
    {"stateful", "concurrent queries", "the answer changed"},
    {"score", "score", "recommend gives"},
    {"stale", "update", "the old model"},
    {"every row", "shards", "not the bytes that fit gives"},
    {"no removal", "updated shards", "not the bytes that fit gives"},
    {"why", "explanations", "an object for each hit"},
    {"signal", "signals", "signal 0"},
    {"closed", "new items", "the items are others"},
    {"unlisted", "groups", "not listed"},
    {"profile", "profiles", "other scores"},
    {"nameless", "profiles", "a class lacks"},
    {"fitted items", "tail", "that item is new"},
    {"live ties", "tail", "order of item number"},
    {"live prefix", "stable prefixes with a tail", "start of the whole list"},
    {"amnesia", "saved tail", "gave other answers"},
    {"unsaved", "saved tail", "learned otherwise"},
    {"sticky", "restarted tail", "answers of the fit"},
    {"spoilt", "damaged tail", "after a damaged tail"},
    {"hurried", "hurried events", "its window is 0"},
    {"needs a fit", "standing alone", "offered nothing"},
    {"hoard", "tail size", "still grows"},
    {"gaps", "cluster labels", "without gaps"},
    {"needs rows", "clustering few, equal or empty rows", "no rows"},
    {"deaf clusterer", "cancel clustering", "FP_CANCELLED"},
});

TEST(Suite, PassesThePluginWithoutAFault) {
  EXPECT_THAT(failures_in(check_with_fault("")), testing::IsEmpty());
}

TEST(Suite, NamesEachFaultUnderItsCheck) {
  for (const Fault& fault : faults) {
    EXPECT_THAT(failures_in(check_with_fault(fault.name)), has_finding(fault.check, fault.words))
        << fault.name;
  }
}

TEST(Suite, StopsWhenItsCallerCancels) {
  int calls = 0;
  const auto progress = [](void* context, const char*, uint64_t, uint64_t) {
    return ++*static_cast<int*>(context) > 10 ? 1 : 0;
  };
  EXPECT_THAT(test::failure_of([&] {
                test::call(footpath_check_plugin, faulty_file, R"({"settings": {"fault": "deaf"}})",
                           +progress, &calls);
              }),
              testing::StartsWith("cancelled"));
}

TEST(Suite, RefusesAMissingFileOrAWrongSettingButReportsAFileThatIsNoPlugin) {
  const test::Folder folder;
  const auto check = [](const std::string& file, const char* options = nullptr) {
    return test::call(footpath_check_plugin, file.c_str(), options, nullptr, nullptr);
  };
  EXPECT_THAT(test::failure_of([&] { check(folder / "none.so"); }), HasSubstr("no such file"));
  EXPECT_THAT(test::failure_of([&] { check(faulty_file, R"({"settings": {"falt": ""}})"); }),
              HasSubstr(R"(did you mean "fault")"));
  EXPECT_THAT(failures_in(check(folder.write("notes.so", "just some text"))),
              has_finding("loading", "notes.so"));
}

struct Checked {
  int status;
  std::map<std::string, std::string> failures;
};

// A sanitizer's own handler would turn the signal into an exit.
Checked run_check(const std::string& flags, const std::string& entry_fault = "") {
  const test::Folder folder;
  const std::string line = "ASAN_OPTIONS=handle_segv=0 TSAN_OPTIONS=handle_segv=0 FAULTY_ENTRY='" +
                           entry_fault + "' '" TEST_BUILD_DIR "/bin/footpath' plugins check '" +
                           faulty_file + "' --json " + flags + " 2>/dev/null >" + (folder / "out");
  const int status = std::system(line.c_str());  // NOLINT(bugprone-command-processor)
  return {WEXITSTATUS(status), failures_in(Json::parse(test::read_file(folder / "out")))};
}

TEST(CheckCommand, SucceedsOnASoundPluginEvenIfItPrints) {
  EXPECT_EQ(run_check("--set fault=chatter").status, 0);
}

TEST(CheckCommand, FailsOnAFaultyPlugin) {
  const Checked checked = run_check("--set fault=ties");
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.failures, testing::ElementsAre(testing::Key("standing alone"),
                                                     testing::Key("tail"), testing::Key("ties")));
}

TEST(CheckCommand, ReportsACrashUnderTheCheckThatCausedIt) {
  const Checked checked = run_check("--set fault=crash");
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.failures, has_finding("empty data", "crashed: Segmentation fault"));
  EXPECT_THAT(run_check("--set fault=trusting").failures, has_finding("damaged bytes", "crashed"));
  EXPECT_THAT(run_check("--set 'fault=trusting tail'").failures,
              has_finding("damaged tail", "crashed"));
  EXPECT_THAT(run_check("--set fault=exit").failures,
              has_finding("empty data", "ended the process"));
}

TEST(CheckCommand, ReportsAHangEvenIfThePluginKeepsReportingProgress) {
  const Checked checked = run_check("--set fault=hang --time-limit 1");
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.failures, has_finding("ordinary data", "hung"));
}

TEST(CheckCommand, ReportsTheFaultsOfAnEntry) {
  EXPECT_THAT(run_check("", "crash").failures, has_finding("loading", "crashed"));
  EXPECT_THAT(run_check("", "future").failures, has_finding("loading", "upgrade Footpath"));
  EXPECT_THAT(run_check("", "no recommender").failures,
              has_finding("offers", "without recommender/1"));
  EXPECT_THAT(run_check("", "no help").failures, has_finding("settings", "no help"));
  EXPECT_THAT(
      run_check("", "bad try").failures,
      has_finding("loading", R"("tune" of faulty setting "k" must be a whole number up to 5)"));
}

}  // namespace
