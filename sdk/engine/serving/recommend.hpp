// Answers queries.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "engine/engine.hpp"
#include "engine/serving/query.hpp"
#include "error/progress.hpp"

namespace footpath::engine {

// Whether the query goes on from the pages before it, and is remembered for those after.
enum class Paging : std::uint8_t { bookmarked, none };

Answer recommend(Engine& engine, const Query& query, Paging paging = Paging::bookmarked);

// Sends one JSON object with the hits for each item that may be served, one item a line.
void recommend_all(Engine& engine, Query query, const std::function<void(std::string_view)>& sink,
                   Progress& progress);

}  // namespace footpath::engine
