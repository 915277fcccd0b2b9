// The models to compare, from their names, the settings given and the sweep.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/plugins.hpp"
#include "store/models.hpp"

namespace footpath::evaluate {

struct Candidate {
  std::string name;  // with the settings that were changed, such as "pino:rank=mean"
  const host::Plugin* plugin;
  Settings settings;
  std::vector<std::string> own_keys;  // set in its name, and so left alone by a sweep
  bool is_yardstick = false;
  std::vector<std::string> types;  // as in ModelRow
};

// Throws if a name or a setting is wrong. `options` are those of "evaluate".
std::vector<Candidate> choose_candidates(const host::Plugins& plugins,
                                         std::span<const store::ModelRow> stored,
                                         const Settings& options,
                                         std::vector<std::string>& warnings);

// The stored models as they were trained, and the fallback. Warns of those whose plugin is missing.
std::vector<Candidate> stored_candidates(const host::Plugins& plugins,
                                         std::span<const store::ModelRow> stored,
                                         std::vector<std::string>& warnings);

// Marks the yardstick among the candidates, or adds it as the last.
void add_yardstick(const host::Plugins& plugins, std::vector<Candidate>& candidates,
                   std::vector<std::string>& warnings);

}  // namespace footpath::evaluate
