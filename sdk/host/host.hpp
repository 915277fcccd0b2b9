// The table of services that a plugin is given.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "footpath/plugin.h"
#include "host/plugins.hpp"
#include "platform/shared_bytes.hpp"
#include "settings/settings.hpp"

namespace footpath::host {

// The allocator aligns it as fp_bytes promises.
using Bytes = std::vector<std::uint8_t>;
// What a plugin wrote through fp_job.part, by name.
using Parts = std::map<std::string, SharedBytes>;

// It must outlive every Host made with it.
struct Environment {
  const Plugins& plugins;
  unsigned threads = 1;
  std::function<void(std::string message)> log;  // may be empty; called from any thread
  // The same, for a plugin that reads a setting which it has not declared.
  std::function<void(const Plugin& plugin, const char* setting)> on_undeclared;
};

// One plugin under one set of settings, and the parts of the model that it is to load or update.
class Host {
 public:
  Host(const Environment& environment, const Plugin& plugin, const Settings& settings,
       Parts parts = {}, int depth = 0);
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  ~Host() = default;

  [[nodiscard]] const fp_host* raw() const { return &raw_; }
  [[nodiscard]] const Plugin& plugin() const { return plugin_; }
  [[nodiscard]] const Parts& parts() const { return parts_; }
  [[nodiscard]] bool has_defaults() const { return has_defaults_; }

 private:
  struct Services;
  struct Value {
    double number = 0;
    std::string text;
  };

  const Environment& environment_;
  const Plugin& plugin_;
  const std::vector<Plugin>& installed_;  // a registration must not shift a list that is being read
  std::map<std::string, Value, std::less<>> values_;
  bool has_defaults_;
  Parts parts_;
  int depth_;  // how many plugins have opened one another to get here
  fp_host raw_;
};

}  // namespace footpath::host
