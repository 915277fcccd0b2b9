// What the engine knows of one user, and their say in it.
#pragma once

#include <string>

#include "engine/engine.hpp"
#include "engine/serving/query.hpp"

namespace footpath::engine {

// These return the JSON of footpath_profile() and footpath_segment().
std::string describe_user(Engine& engine, const std::string& user, const std::string& model);
std::string segment(Engine& engine, const Query& query);

// `options` are those of "mute".
void mute(Engine& engine, const std::string& user, const Settings& options);

}  // namespace footpath::engine
