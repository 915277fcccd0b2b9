// What the engine asks of ingest: reading files.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "error/progress.hpp"
#include "settings/settings.hpp"
#include "store/attributes.hpp"
#include "store/import_writer.hpp"
#include "urls/site_rules.hpp"

namespace footpath::ingest {

// footpath_import's options, in the form that Settings takes.
std::string_view import_option_declarations();

// Throws if the setting log_format cannot describe an access log.
void check_log_format(const Settings& stored);

// What reports and errors call the file.
std::string shown_name(const std::string& path, const Settings& options);

struct ImportJob {
  std::span<const std::string> paths;
  const Settings& options;
  const Settings& stored;  // with this import's changes
  const urls::SiteRules& rules;
  unsigned threads;
  Progress& progress;
  bool has_events = false;  // the option "columns" was then written for those
};

// Stages the events of logs and event files. The caller publishes them.
store::ImportResult stage_events(const ImportJob& job, store::ImportWriter& writer);

template <class Change>
struct Listing {
  std::vector<Change> changes;
  std::string report;  // JSON
};

Listing<store::ItemChange> read_items(const ImportJob& job, const store::AttributeCounts& stored);

using NameTest = std::function<bool(const std::string&)>;

Listing<store::UserChange> read_users(const ImportJob& job, const NameTest& is_erased);
// A draft is left out or, if it is stored already, withdrawn.
Listing<store::ItemChange> read_pages(const ImportJob& job, const NameTest& is_stored);

}  // namespace footpath::ingest
