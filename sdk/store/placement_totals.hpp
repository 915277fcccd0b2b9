// Sums over a placement's impressions: its results, and the checkpoint of what it has learned.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "store/experiments.hpp"

namespace footpath::store {

struct ResultRow {
  std::string placement;
  std::string day;
  std::string model;
  std::int64_t position = 0;  // 0 for whole answers
  Counts counts;
};

std::vector<ResultRow> read_results(Connection& db);

struct AttentionCheckpoint {
  std::int64_t request = 0;  // the last impression and response that it covers
  std::int64_t response = 0;
  std::int64_t faded_at = 0;
  std::vector<std::pair<std::string, std::vector<std::uint8_t>>> records;  // by placement
};

AttentionCheckpoint read_attention(Connection& db);
std::int64_t attention_request(Connection& db);
void put_attention(Connection& db, const AttentionCheckpoint& checkpoint);

}  // namespace footpath::store
