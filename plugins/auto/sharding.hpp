// The blend on many machines: piloted_sharder/1. The pilot is a whole blend of a sample of the
// users. Its counting members, associations and tallies are then replaced by those of everyone.
#pragma once

#include <cstdint>
#include <footpath/data.hpp>
#include <footpath/host.hpp>
#include <span>

namespace footpath::blend::sharding {

void fit_pilot(const fp::Host& host, const fp::View& sample, const fp::Job& job);
void count(const fp::Host& host, fp::Bytes plan, const fp::View& view, std::uint32_t shard,
           std::uint32_t shard_count, const fp::Job& job);
void sum(const fp::Host& host, std::span<const fp::Bytes> counts, const fp::Job& job);
void prune(const fp::Host& host, fp::Bytes counts, const fp::Job& job);
void merge(const fp::Host& host, fp::Bytes pilot, std::span<const fp::Bytes> shards,
           const fp::Job& job);

}  // namespace footpath::blend::sharding
