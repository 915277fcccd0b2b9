// What a fit found out, for whoever trains.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace footpath::blend {

struct MemberReport {
  std::string name;
  std::string role = "blended";  // or "reserve", "left out" or "failed"
  std::string failure;
  std::optional<double> mrr_alone, gain, work, bytes_per_event, content_weight;
  std::string settings = "{}";
  std::vector<std::string> warnings;  // of its latest fit
};

struct Report {
  std::string ranker = "fixed blend";  // or "learned" or "best member"
  std::size_t queries = 0;
  std::optional<double> mrr, fixed_mrr;
  std::vector<MemberReport> members;

  MemberReport& member(const std::string& name);
  // Notes a member's failure, and gives the warning for it.
  std::string fail(const std::string& name, const std::string& failure);
  std::string json() const;
};

}  // namespace footpath::blend
