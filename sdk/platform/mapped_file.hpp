// A whole file in memory, of which all processes share one copy.
#pragma once

#include <string>

#include "platform/shared_bytes.hpp"

namespace footpath {

// Empty if the file cannot be mapped. The bytes outlast the file's name, and a fork. No one may
// write to the file meanwhile.
SharedBytes map_file(const std::string& path);

}  // namespace footpath
