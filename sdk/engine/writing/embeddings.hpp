// Lets the application's encoder keep items' vectors in step with their text. See footpath.h.
#pragma once

#include <string>
#include <string_view>

#include "engine/engine.hpp"

namespace footpath::engine {

std::string texts_to_embed(Engine& engine, const Settings& options);
std::string put_embeddings(Engine& engine, std::string_view json);
std::string clear_vectors(Engine& engine);

}  // namespace footpath::engine
