// Events as JSON that is in memory. Unlike a file, it may have no malformed event.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/events/harvest.hpp"
#include "urls/secrets.hpp"

namespace footpath::ingest {

using EventVisitor = std::function<void(const FoundEvent&)>;

// Returns warnings. Throws at a malformed line, which it numbers from `first_line`.
std::vector<std::string> read_event_lines(std::string_view lines, std::int64_t first_line,
                                          const urls::SecretFilter& secrets,
                                          const EventVisitor& visit);

// The same for a JSON array, whose events it numbers from 1.
std::vector<std::string> read_event_list(std::string_view list, const urls::SecretFilter& secrets,
                                         const EventVisitor& visit);

}  // namespace footpath::ingest
