// The behavioural suite: what plugin.h promises, tried on one plugin.
#pragma once

#include <string>

#include "error/progress.hpp"
#include "footpath/plugin.h"
#include "settings/settings.hpp"

namespace footpath::conformance {

// `options` are those of "check_plugin". Each check's name is a stage of `progress` as it begins,
// so a parent process can tell where a plugin crashed. Throws if the file is missing or a setting
// is wrong; any fault of the plugin's is a finding in the report.
Json check_plugin(const std::string& file, const Settings& options, Progress& progress);
Json check_plugin(const fp_plugin& entry, const Settings& options, Progress& progress);

}  // namespace footpath::conformance
