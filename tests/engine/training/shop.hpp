// A shop where six people went from tea to a teapot, and six from a tent to a stove.
#pragma once

#include <fmt/core.h>

#include "engine/training/dataset.hpp"
#include "plugins/auto/sites.hpp"

namespace test {

using sites::kHour;
using sites::kStart;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

inline Names sessions_in(const fp_sessions& sessions, const footpath::engine::Snapshot& snapshot,
                         const footpath::engine::Numbering& numbering) {
  Names all(sessions.count);
  for (std::uint32_t session = 0; session < sessions.count; ++session) {
    for (auto at = sessions.starts[session]; at < sessions.starts[session + 1]; ++at) {
      all[session] += at == sessions.starts[session] ? "" : " ";
      all[session] += snapshot.catalogue()[numbering[sessions.items[at]]].name;
    }
  }
  return all;
}

struct Shop : WithEngine {
  void open_shop() const {
    sites::add(engine, sites::Visits(6, {"tea", "teapot", "cups", "strainer"}));
    sites::add(engine, sites::Visits(6, {"tent", "stove", "lamp", "mat"}), 6);
  }

  Json import_rows(const std::string& rows) {
    return engine.import({folder.write(fmt::format("{}.csv", ++files), "user,item,time\n" + rows)});
  }

  // What a plugin would fit on: each session as its items, joined by spaces.
  [[nodiscard]] Names counted() const {
    footpath::store::Store store(path, {});
    const footpath::engine::Snapshot snapshot(store);
    footpath::Progress progress;
    const footpath::engine::Dataset data(snapshot, progress);
    return sessions_in(*data.view().sessions, snapshot, data.numbering());
  }

  void expect_update_equal_to_fit(const std::string& plugin) const {
    const Json report = engine.train(plugin, {}, {{"update", true}});
    EXPECT_EQ(report["updated"], true) << report;
    engine.train(plugin, {}, {{"as", "whole"}});
    EXPECT_EQ(sites::fingerprint(path, plugin), sites::fingerprint(path, "whole")) << plugin;
  }

  int files = 0;
};

}  // namespace test
