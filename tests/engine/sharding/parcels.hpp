// The calls for fitting on many machines, as tests like them.
#pragma once

#include <numeric>

#include "support/engine.hpp"

namespace shards_test {

using test::Engine;
using test::Json;
using test::Names;
using testing::HasSubstr;
using Parcels = std::vector<std::string>;

inline std::int32_t keep_parcel(void* parcels, const char* data, size_t size) {
  static_cast<Parcels*>(parcels)->emplace_back(data, size);
  return 0;
}

inline std::string joined(const Parcels& parcels) {
  return std::accumulate(parcels.begin(), parcels.end(), std::string());
}

inline Parcels pack(const Engine& engine, const char* kind, std::size_t parts = 1) {
  Parcels parcels;
  const Json options{{"kind", kind}, {"parts", parts}};
  test::check(footpath_pack(engine.get(), options.dump().c_str(), keep_parcel, nullptr, &parcels));
  return parcels;
}

inline Json unpack(const Engine& engine, const Parcels& parcels) {
  const std::string all = joined(parcels);
  return test::call(footpath_unpack, engine.get(), all.data(), all.size(), nullptr, nullptr);
}

struct Counts {
  Parcels shards;
  Json report;
};

inline Counts count(const Engine& engine, const Json& options, const Parcels& earlier = {}) {
  const std::string all = joined(earlier);
  Counts counts;
  counts.report = test::call(footpath_count_shards, engine.get(), all.data(), all.size(),
                             options.dump().c_str(), keep_parcel, nullptr, &counts.shards);
  return counts;
}

inline std::string sum(const Engine& engine, const Parcels& counts, bool prune = true) {
  const std::string all = joined(counts);
  Parcels total;
  test::check(footpath_sum_shard(engine.get(), all.data(), all.size(),
                                 Json{{"prune", prune}}.dump().c_str(), keep_parcel, nullptr,
                                 &total));
  return total.at(0);
}

inline Json merge(const Engine& engine, const Parcels& shards) {
  const std::string all = joined(shards);
  return test::call(footpath_merge_shards, engine.get(), all.data(), all.size(), nullptr, nullptr,
                    nullptr);
}

// A line of a Combined log, so many minutes into a day.
inline std::string log_line(unsigned visitor, unsigned minute, const std::string& page,
                            int status = 200, const std::string& referrer = "-") {
  const auto two = [](unsigned number) { return std::to_string(100 + number).substr(1); };
  return "192.0.2." + std::to_string(visitor) + " - - [01/Mar/2024:" + two(minute / 60) + ":" +
         two(minute % 60) + ":00 +0000] \"GET " + page + " HTTP/1.1\" " + std::to_string(status) +
         " 100 \"" + referrer + "\" \"Mozilla/5.0 (X11; Linux x86_64) Firefox/123.0\"\n";
}

}  // namespace shards_test
