// A database whose engine also has the probe plugin.
#pragma once

#include "support/engine.hpp"

namespace test {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

inline constexpr std::int64_t minute = 60'000;
inline constexpr std::int64_t noon = 1'700'000'000'000;

inline Json with_probe() { return {{"plugin_paths", Names{PROBE_DIR "/sound"}}}; }

struct WithProbe : testing::Test {
  Folder folder;
  std::string path = folder / "site.db";
  Engine engine{path, with_probe()};

  // From a, people go on to b and c; from x, to y and z.
  void learn_two_trails() const {
    for (const std::string user : {"p1", "p2", "p3"}) engine.view(user, {"a", "b", "c"});
    for (const std::string user : {"q1", "q2"}) engine.view(user, {"x", "y", "z"});
    engine.train("pino");
  }
};

}  // namespace test
