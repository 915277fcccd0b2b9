// Looking at what a database holds. The JSON is as footpath.h gives it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/engine.hpp"

namespace footpath::engine {

std::string stats(Engine& engine);
std::string list_plugins(const host::Plugins& plugins);
std::string list_models(Engine& engine);
void drop_model(Engine& engine, const std::string& name);
// An empty name is grouping_model().
std::string list_clusters(Engine& engine, const std::string& model);

// The stored models whose plugins offer an ability, the last fitted first.
std::vector<std::string> models_offering(Engine& engine, std::string_view ability);
// The last fitted of the models that make groups. Throws if there is none.
std::string grouping_model(Engine& engine);

}  // namespace footpath::engine
