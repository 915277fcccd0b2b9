// Stores events that readers are to see at once.
#pragma once

#include <span>
#include <string_view>

#include "engine/engine.hpp"
#include "ingest/events/harvest.hpp"

namespace footpath::engine {

// All or none. The events are checked already. One that is not timed gets the present time.
void write_live(Engine& engine, std::span<const ingest::FoundEvent> events);

}  // namespace footpath::engine
