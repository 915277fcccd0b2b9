// Events as JSON lines that are in memory. Unlike a file, they may have no malformed line.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/events/harvest.hpp"
#include "urls/secrets.hpp"

namespace footpath::ingest {

// Returns warnings. Throws at a malformed line, which it numbers from `first_line`.
std::vector<std::string> read_event_lines(std::string_view lines, std::int64_t first_line,
                                          const urls::SecretFilter& secrets,
                                          const std::function<void(const FoundEvent&)>& visit);

}  // namespace footpath::ingest
