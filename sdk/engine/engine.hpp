// An open database with its plugins. What can be done with one is in the headers beside this.
#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "engine/placements/assignments.hpp"
#include "engine/placements/attention.hpp"
#include "engine/placements/attribution.hpp"
#include "engine/serving/serving.hpp"
#include "engine/serving/slot_file.hpp"
#include "host/host.hpp"
#include "settings/settings.hpp"
#include "store/store.hpp"

namespace footpath::engine {

// What no call's report carries. Safe to use from many threads.
class Warnings {
 public:
  void add(std::string message);
  std::vector<std::string> take();

 private:
  std::mutex mutex_;
  std::vector<std::string> messages_;
};

struct Engine {
  // `options` are those of "open".
  Engine(const std::string& path, const Settings& options);

  // The entry must outlive the engine.
  void register_plugin(const fp_plugin& entry);

  Warnings warnings;
  store::Store store;
  host::Plugins plugins;
  host::Environment environment;
  Serving serving;
  SlotFile bookmarks;
  Assignments assignments;
  Attention attention;
  Attribution attribution;
};

}  // namespace footpath::engine
