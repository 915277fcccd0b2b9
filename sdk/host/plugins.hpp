// Finds plugins, loads them, and checks their entries.
#pragma once

#include <atomic>
#include <filesystem>
#include <list>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "footpath/wrapper/plugin_model.hpp"
#include "settings/settings.hpp"

namespace footpath::host {

struct Plugin {
  const fp_plugin* entry;
  std::string file;  // empty if the application gave the entry itself
  Settings defaults;

  [[nodiscard]] std::string_view name() const { return entry->name; }
  [[nodiscard]] bool offers(std::string_view id) const { return offer<void>(id) != nullptr; }

  [[nodiscard]] bool stands_alone() const {
    const auto* tail = offer<fp_tail>(FP_TAIL);
    return tail != nullptr && (tail->flags & FP_TAIL_STANDS_ALONE) != 0 && offers(FP_RECOMMENDER);
  }

  // Null if it is not offered.
  template <class Table>
  [[nodiscard]] const Table* offer(std::string_view id) const {
    return fp::find_offer<Table>(*entry, id);
  }
};

// Throws an Error that names the file and the reason.
Plugin load_plugin(const std::filesystem::path& file);
// The same for an entry in the application's own memory.
Plugin plugin_from(const fp_plugin& entry);

// Safe to use from many threads. What it gives stays valid, and unchanged, for as long as it lives.
class Plugins {
 public:
  struct Failure {
    std::string file;
    std::string message;
  };

  // Looks in `first`, beside the library, in `folders`, then in FOOTPATH_PLUGIN_PATH. The first
  // plugin with a name has it.
  explicit Plugins(std::span<const std::string> folders, std::vector<Plugin> first = {});

  // Replaces one that was added under the same name. Throws if a file has the name.
  void add(const fp_plugin& entry);

  [[nodiscard]] const Plugin* find(std::string_view name) const;
  // Throws an Error that says why there is none.
  [[nodiscard]] const Plugin& get(std::string_view name) const;
  [[nodiscard]] const std::vector<Plugin>& all() const { return *current_; }  // by name
  [[nodiscard]] const std::vector<Failure>& failures() const { return failures_; }

 private:
  void load_folder(const std::filesystem::path& folder, bool must_exist);

  std::mutex adding_;
  std::list<std::vector<Plugin>> versions_;  // a running call may still point into an earlier one
  std::atomic<const std::vector<Plugin>*> current_;
  std::vector<Failure> failures_;
};

}  // namespace footpath::host
