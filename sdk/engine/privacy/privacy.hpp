// Handing out, erasing and expiring what is held on people.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "engine/engine.hpp"

namespace footpath::engine {

// Sends JSON lines: everyone's events if `user` is empty, else all that is held on that user.
void export_events(Engine& engine, const std::string& user,
                   const std::function<void(std::string_view)>& sink);

// Erases users, and all that their events left behind. Returns the report.
std::string forget(Engine& engine, std::span<const std::string> users);

// Drops the events that are too old to keep, and what they leave behind. Returns how many.
std::int64_t expire(Engine& engine);

// The two halves of expire(). The second erases the items that no event names any more, fits the
// stale models again and rewrites the file, each only if it is due.
std::int64_t drop_expired_events(Engine& engine);
void finish_erasing(Engine& engine);
void finish_erasing(Engine& engine, Progress& progress);

}  // namespace footpath::engine
