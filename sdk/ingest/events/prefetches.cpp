#include "ingest/events/prefetches.hpp"

#include <xxhash.h>

#include <cstdlib>
#include <utility>
#include <vector>

namespace footpath::ingest {
namespace {

// A page fetches its links sooner than a person can choose one.
constexpr std::int64_t prefetch_milliseconds = 2000;
// In case a log's clock stands still.
constexpr std::size_t max_remembered_requests = 100'000;

std::size_t strings_size(const Harvest::Entry& entry) {
  return std::size_t{entry.owner_size} + entry.item_size + entry.type_size + entry.text_size;
}

void skip_entries(Harvest& harvest, const std::vector<bool>& skipped) {
  std::string strings;
  std::size_t kept = 0;
  for (std::size_t index = 0, at = 0; index < skipped.size(); ++index) {
    const Harvest::Entry entry = harvest.entries[index];
    if (skipped[index]) {
      --harvest.tally.kept;
      harvest.tally.skip(Skip::asset);
    } else {
      strings.append(harvest.strings, at, strings_size(entry));
      harvest.entries[kept++] = entry;
    }
    at += strings_size(entry);
  }
  harvest.entries.resize(kept);
  harvest.strings = std::move(strings);
}

}  // namespace

void PrefetchFilter::remove_from(Harvest& harvest, std::span<const RouterFetch> fetches) {
  // Until a log shows such a request, it pays nothing.
  if (harvest.entries.empty() || (fetches.empty() && entries_before_ == 0)) return;
  std::vector<bool> prefetched(harvest.entries.size());
  const char* strings = harvest.strings.data();
  for (std::size_t index = 0; index < prefetched.size(); ++index) {
    const Harvest::Entry& entry = harvest.entries[index];
    LastRequest request{.time = entry.values.time, .entry = entries_before_ + index};
    const bool by_router = !fetches.empty() && fetches.front().entry == index;
    if (by_router) {
      request.origin = fetches.front().origin;
      fetches = fetches.subspan(1);
    }
    const auto [place, is_first] = last_.try_emplace(XXH3_64bits(strings, entry.owner_size));
    const LastRequest last = std::exchange(place.value(), request);
    if (by_router && !is_first && std::abs(request.time - last.time) <= prefetch_milliseconds) {
      prefetched[index] = true;
      // Links that scroll into view come together, and the first is no more a view than the rest.
      if (last.origin == request.origin && last.entry >= entries_before_) {
        prefetched[last.entry - entries_before_] = true;
      }
    }
    strings += strings_size(entry);
  }
  entries_before_ += prefetched.size();

  const std::int64_t now = harvest.entries.back().values.time;
  decltype(last_) recent;
  for (const auto& [visitor, request] : last_) {
    if (request.entry + max_remembered_requests >= entries_before_ &&
        std::abs(now - request.time) <= prefetch_milliseconds) {
      recent.emplace(visitor, request);
    }
  }
  last_ = std::move(recent);
  skip_entries(harvest, prefetched);
}

}  // namespace footpath::ingest
