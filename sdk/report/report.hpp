// One HTML page that shows a site owner what a database holds. See docs/guide/report.md.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "engine/engine.hpp"
#include "error/progress.hpp"
#include "settings/settings.hpp"

namespace footpath::report {

// In the form that Settings takes.
std::string_view option_declarations();

// Sends the page, then writes any index pages. Returns the summary of footpath_report().
std::string write_report(engine::Engine& engine, const Settings& options,
                         const std::function<void(std::string_view)>& sink, Progress& progress);

}  // namespace footpath::report
