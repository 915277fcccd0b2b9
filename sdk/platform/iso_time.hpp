#pragma once

#include <cstdint>
#include <string>

namespace footpath {

// Such as 2024-03-05T10:30:00Z, with milliseconds if there are any.
std::string iso_time(std::int64_t milliseconds);

}  // namespace footpath
