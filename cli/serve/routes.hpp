// The server's paths. Each is one call of footpath.h, and openapi.json describes it.
#pragma once

#include <vector>

#include "footpath.h"
#include "http/metrics.hpp"
#include "http/route.hpp"

namespace cli {

std::vector<http::Route> routes_for(footpath_engine* engine, const http::Metrics& metrics);

}  // namespace cli
