// An import's report, for people.
#pragma once

#include <string>

#include "library.hpp"

namespace cli {

// `kind` is that of the report's first part.
void print_import(const std::string& kind, const Json& report);

}  // namespace cli
