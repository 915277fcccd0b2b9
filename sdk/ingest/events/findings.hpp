// What an import's events turned out to be, for the report.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/events/harvest.hpp"
#include "ingest/report.hpp"

namespace footpath::ingest {

class Findings {
 public:
  [[nodiscard]] bool wants_sample() const { return sample_.size() < rows_shown; }
  void add_to_sample(const FoundEvent& event);
  void count_type(std::string_view type, std::uint64_t events);
  void count_owner(const store::Block& block);

  // Warns if a placeholder has most of the events that were counted since the last call.
  void end_file(FileReport& file);
  // Adds "sample", and "types" with the most frequent first.
  void add_to(Json& report) const;

 private:
  std::vector<std::string> sample_;  // JSON
  std::map<std::string, std::uint64_t, std::less<>> types_;
  std::map<std::string, std::uint64_t> placeholders_;
  std::uint64_t events_of_file_ = 0;
};

// Whether it is what programs write for an id that they do not have.
bool is_placeholder(std::string_view id);

}  // namespace footpath::ingest
