#include "ingest/events/batcher.hpp"

#include <algorithm>
#include <utility>

#include "store/arrivals.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

// A larger batch puts more of a user's events in one block; a smaller one takes less memory.
constexpr std::size_t batch_events = 1 << 19;
constexpr std::size_t batch_name_bytes = 32 << 20;
constexpr std::size_t bytes_beside_name = 96;

std::vector<std::string> names_in(const NameTable& table) {
  std::vector<std::string> names;
  names.reserve(table.size());
  for (std::uint32_t number = 0; number < table.size(); ++number) names.emplace_back(table[number]);
  return names;
}

}  // namespace

FOOTPATH_PER_LINE void name_block(store::Block& block, std::string_view owner) {
  block.from_log = (owner.back() & Harvest::from_log) != 0;
  block.user = take_until(owner, '\0');
  block.session = take_until(owner, '\0');
}

FOOTPATH_PER_LINE void Batcher::add(const Harvest& harvest) {
  std::string_view rest = harvest.strings;
  const auto take = [&rest](std::size_t size) {
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(size);
    return taken;
  };
  const auto place = [&](NameTable& table, std::size_t size) {
    return size == 0 ? 0 : table.number(take(size)) + 1;
  };
  std::vector<std::string_view> owners;
  std::vector<std::string_view> items;
  owners.reserve(harvest.entries.size());
  items.reserve(harvest.entries.size());
  std::size_t at = events_.size();
  // Growing step by step would copy as much again, into memory that is all new.
  if (at > batch_events / 16) events_.reserve(batch_events + batch_events / 4);
  for (const Harvest::Entry& entry : harvest.entries) {
    store::Event& event = events_.emplace_back(entry.values);
    if ((owners.emplace_back(take(entry.owner_size)).back() & Harvest::untimed) != 0)
      event.time = store::first_untimed_stamp + static_cast<std::int64_t>(untimed_events_++);
    if (entry.item_size > 0) items.push_back(take(entry.item_size));
    event.type = store::TypeId{place(types_, entry.type_size)};
    event.text = place(texts_, entry.text_size);
  }
  const std::vector<std::uint32_t> item_numbers = items_.numbers(items);
  for (auto next = item_numbers.begin(); const Harvest::Entry& entry : harvest.entries)
    events_[at++].item = store::ItemId{entry.item_size > 0 ? *next++ + 1 : 0};
  const std::vector<std::uint32_t> owner_numbers = owners_.numbers(owners);
  event_owners_.insert(event_owners_.end(), owner_numbers.begin(), owner_numbers.end());
  add_requests(harvest);
  add_missing(harvest);
}

// Of the harvest whose events are the last.
[[gnu::noinline]] void Batcher::add_requests(const Harvest& harvest) {
  const std::size_t first = events_.size() - harvest.entries.size();
  for (const auto& [entry, request] : harvest.requests) {
    store::Event event = events_[first + entry];
    if (request == 0 || event.item == store::ItemId::none) continue;
    event.time = harvest.entries[entry].values.time;  // never a stamp
    store::Block block;
    name_block(block, owners_[event_owners_[first + entry]]);
    requests_.push_back({request, event, store::visitor_mark(block)});
  }
}

void Batcher::add_missing(const Harvest& harvest) {
  std::string_view rest = harvest.missing_names;
  for (const auto& [size, time] : harvest.missing) {
    const std::uint32_t number = missing_.number(rest.substr(0, size));
    rest.remove_prefix(size);
    if (number == missing_times_.size()) missing_times_.push_back(time);
    missing_times_[number] = std::max(missing_times_[number], time);
  }
}

bool Batcher::is_full() const {
  std::size_t name_bytes = 0;
  for (const NameTable* table : {&owners_, &items_, &types_, &texts_, &missing_}) {
    name_bytes += table->text_bytes() + table->size() * bytes_beside_name;
  }
  return events_.size() >= batch_events || name_bytes >= batch_name_bytes;
}

Batch Batcher::take() {
  Batch batch{.requests = std::exchange(requests_, {}),
              .types = names_in(types_),
              .texts = names_in(texts_),
              .untimed_events = std::exchange(untimed_events_, 0)};
  std::vector<store::ItemId> item_places(items_.size() + 1);
  batch.items.reserve(items_.size());
  for (const std::uint32_t number : items_.sorted()) {
    batch.items.emplace_back(items_[number]);
    item_places[number + 1] = static_cast<store::ItemId>(batch.items.size());
  }
  sort_by_owner(batch, item_places);
  for (store::CarriedRequest& request : batch.requests)
    request.event.item = item_places[static_cast<std::size_t>(request.event.item)];
  for (const std::uint32_t number : missing_.sorted())
    batch.missing.push_back({std::string(missing_[number]), missing_times_[number]});

  for (NameTable* table : {&owners_, &items_, &types_, &texts_, &missing_}) table->clear();
  events_.clear();
  event_owners_.clear();
  missing_times_.clear();
  return batch;
}

// An owner's events come close together in time, so moving each to its place touches little memory
// at once. Fetching each owner's in turn would jump all over it.
FOOTPATH_PER_LINE void Batcher::sort_by_owner(Batch& batch,
                                              const std::vector<store::ItemId>& item_places) const {
  std::vector<std::uint32_t> next(owners_.size());  // how many events each has, and then where
  for (const std::uint32_t number : event_owners_) ++next[number];
  batch.owners.reserve(owners_.size());
  batch.owner_names.reserve(owners_.text_bytes());
  for (std::uint32_t start = 0; const std::uint32_t number : owners_.sorted()) {
    batch.owner_names += owners_[number];
    batch.owners.push_back({static_cast<std::uint32_t>(owners_[number].size()), next[number]});
    start += std::exchange(next[number], start);
  }
  batch.events.resize(events_.size());
  batch.type_counts.resize(types_.size() + 1);
  for (std::size_t at = 0; store::Event event : events_) {
    ++batch.type_counts[static_cast<std::size_t>(event.type)];
    event.item = item_places[static_cast<std::size_t>(event.item)];
    batch.events[next[event_owners_[at++]]++] = event;
  }
}

}  // namespace footpath::ingest
