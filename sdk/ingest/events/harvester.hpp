// Turns the chunks of a log or an event file into events.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "ingest/bytes/chunks.hpp"
#include "ingest/detection/detect.hpp"
#include "ingest/events/harvest.hpp"
#include "ingest/events/log_cleaner.hpp"

namespace footpath::ingest {

// Serves one thread.
class Harvester {
 public:
  // Records that start within the first `known_bytes` of the source are passed over.
  Harvester(const Format& format, const Habits& habits, const urls::SiteRules& rules,
            std::uint64_t known_bytes);

  // `directive` is the last #Fields line before the chunk, in a format that has them.
  Harvest harvest(const Chunk& chunk, std::string_view directive);
  // Those in the last harvest.
  std::vector<RouterFetch> take_router_fetches() { return cleaner_.take_router_fetches(); }

 private:
  const char* take(std::string_view line, bool ended, Harvest& harvest);
  [[nodiscard]] bool looks_cut(std::string_view line) const;

  const Format& format_;
  const Habits& habits_;
  const urls::SecretFilter& secrets_;
  std::uint64_t first_new_;
  std::unique_ptr<LineParser> parser_;
  LogCleaner cleaner_;
  Row row_;
  std::string buffer_;
  std::size_t usual_entries_ = 0;
  std::size_t usual_strings_ = 0;
};

}  // namespace footpath::ingest
