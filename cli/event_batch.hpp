// observe --batch: one JSON event per line of standard input.
#pragma once

#include <cstdint>

#include "library.hpp"

namespace cli {

// Returns how many events it stored. Lines that arrive together are stored together, before more
// are waited for, so a program can keep it running. An error says what was stored before it.
std::uint64_t observe_batch(const Database& database);

}  // namespace cli
