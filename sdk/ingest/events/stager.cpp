#include "ingest/events/stager.hpp"

#include <xxhash.h>

#include <algorithm>
#include <utility>

#include "store/arrivals.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

// A larger batch puts more of a user's events in one block; a smaller one takes less memory.
constexpr std::size_t batch_events = 1 << 19;
constexpr std::size_t batch_name_bytes = 32 << 20;

// The numbers of the names, in the order of their bytes.
std::vector<std::uint32_t> sorted_numbers(const std::vector<std::string_view>& names) {
  // Most comparisons are settled by the first bytes, without a visit to the names.
  std::vector<std::pair<std::uint64_t, std::uint32_t>> keys(names.size());
  for (std::uint32_t number = 0; number < names.size(); ++number) {
    std::uint64_t start = 0;
    for (std::size_t at = 0; at < sizeof start; ++at) {
      start = start << 8 |
              (at < names[number].size() ? static_cast<std::uint8_t>(names[number][at]) : 0U);
    }
    keys[number] = {start, number};
  }
  std::ranges::sort(keys, [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : names[a.second] < names[b.second];
  });
  std::vector<std::uint32_t> numbers(names.size());
  std::ranges::transform(keys, numbers.begin(), [](const auto& key) { return key.second; });
  return numbers;
}

void add_sample(const Harvest& harvest, Findings& findings) {
  std::string_view rest = harvest.strings;
  const auto take = [&rest](std::size_t size) {
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(size);
    return taken;
  };
  for (const Harvest::Entry& entry : harvest.entries) {
    if (!findings.wants_sample()) return;
    std::string_view owner = take(entry.owner_size);
    findings.add_to_sample({.user = take_until(owner, '\0'),
                            .session = take_until(owner, '\0'),
                            .item = take(entry.item_size),
                            .type = take(entry.type_size),
                            .text = take(entry.text_size),
                            .values = entry.values,
                            .timed = (owner.back() & Harvest::untimed) == 0});
  }
}

}  // namespace

std::size_t NameTable::Hash::operator()(std::string_view name) const {
  return XXH3_64bits(name.data(), name.size());
}

std::uint32_t NameTable::number(std::string_view name) {
  if (const auto found = numbers_.find(name); found != numbers_.end()) return found->second;
  char* copy = static_cast<char*>(copies_.allocate(name.size(), 1));
  std::ranges::copy(name, copy);
  constexpr std::size_t overhead = 96;
  bytes_ += name.size() + overhead;
  const auto number = static_cast<std::uint32_t>(names_.size());
  numbers_.emplace(names_.emplace_back(copy, name.size()), number);
  return number;
}

void NameTable::clear() {
  if (names_.empty()) return;
  numbers_.clear();
  names_.clear();
  copies_.release();
  bytes_ = 0;
}

std::int64_t Stager::begin_source(std::int64_t order, std::int64_t continues) {
  source_order_ = order;
  return writer_.begin_source(continues);
}

void Stager::end_source(FileReport& report) {
  flush();
  const auto [repeated, erased] = std::exchange(omitted_, {});
  report.tally.kept -= repeated + erased;
  report.tally.skipped[static_cast<std::size_t>(Skip::erased)] += erased;
  report.already_imported += repeated;
  findings_.end_file(report);
}

void Stager::add(const Harvest& harvest) {
  if (findings_.wants_sample()) add_sample(harvest, findings_);
  hosts_.add(harvest.hosts);
  for (const auto& [entry, request] : harvest.requests) {
    if (request != 0) event_requests_.emplace_back(events_.size() + entry, request);
  }
  std::string_view rest = harvest.strings;
  const auto take = [&rest](std::size_t size) {
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(size);
    return taken;
  };
  const auto place = [&](NameTable& table, std::size_t size) {
    return size == 0 ? 0 : table.number(take(size)) + 1;
  };
  for (const Harvest::Entry& entry : harvest.entries) {
    event_owners_.push_back(owners_.number(take(entry.owner_size)));
    store::Event& event = events_.emplace_back(entry.values);
    event.item = store::ItemId{place(items_, entry.item_size)};
    event.type = store::TypeId{place(types_, entry.type_size)};
    event.text = place(texts_, entry.text_size);
  }
  rest = harvest.missing_names;
  for (const auto& [size, time] : harvest.missing) {
    const std::uint32_t number = missing_.number(take(size));
    if (number == missing_times_.size()) missing_times_.push_back(time);
    missing_times_[number] = std::max(missing_times_[number], time);
  }
  const std::size_t name_bytes =
      owners_.bytes() + items_.bytes() + types_.bytes() + texts_.bytes() + missing_.bytes();
  if (events_.size() >= batch_events || name_bytes >= batch_name_bytes) flush();
}

void Stager::flush() {
  if (!events_.empty()) {
    std::vector<store::Block> blocks = make_blocks();
    for (const store::Block& block : blocks) findings_.count_owner(block);
    const store::Omitted omitted = writer_.stage(blocks);
    omitted_.repeated += omitted.repeated;
    omitted_.erased += omitted.erased;
    for (const store::Block& block : blocks) sightings_.add(block);
  }
  flush_missing();
  events_.clear();
  event_owners_.clear();
  event_requests_.clear();
  for (NameTable* table : {&owners_, &items_, &types_, &texts_}) table->clear();
}

// Asked for in order, so that the store passes through its index once.
std::vector<store::ItemId> Stager::stored_item_ids() {
  const std::vector<std::uint32_t> order = sorted_numbers(items_.names());
  std::vector<std::string_view> names;
  names.reserve(order.size());
  for (const std::uint32_t number : order) names.push_back(items_.names()[number]);
  std::vector<store::ItemId> ids(order.size());
  for (std::size_t at = 0; const store::ItemId id : writer_.item_ids(names)) ids[order[at++]] = id;
  return ids;
}

std::vector<store::Block> Stager::make_blocks() {
  const std::vector<store::ItemId> item_ids = stored_item_ids();
  std::vector<store::TypeId> type_ids{store::TypeId::view};
  for (const std::string_view type : types_.names()) type_ids.push_back(writer_.type_id(type));

  struct Owner {
    std::uint32_t block = 0;
    std::uint32_t events = 0;
    bool untimed = false;
  };
  std::vector<Owner> owners(owners_.names().size());
  for (const std::uint32_t number : event_owners_) ++owners[number].events;
  std::vector<store::Block> blocks;
  blocks.reserve(owners.size());
  std::uint64_t untimed_events = 0;
  for (const std::uint32_t number : sorted_numbers(owners_.names())) {
    Owner& owner = owners[number];
    std::string_view name = owners_.names()[number];
    owner.block = static_cast<std::uint32_t>(blocks.size());
    owner.untimed = (name.back() & Harvest::untimed) != 0;
    if (owner.untimed) untimed_events += owner.events;
    store::Block& block = blocks.emplace_back();
    block.from_log = (name.back() & Harvest::from_log) != 0;
    block.user = take_until(name, '\0');
    block.session = take_until(name, '\0');
    block.source_order = source_order_;
    block.events.reserve(owner.events);
  }

  std::int64_t stamp = untimed_events > 0 ? writer_.reserve_stamps(untimed_events) : 0;
  std::vector<std::uint64_t> type_counts(type_ids.size());
  for (std::size_t i = 0; i < events_.size(); ++i) {
    const Owner& owner = owners[event_owners_[i]];
    store::Block& block = blocks[owner.block];
    store::Event& event = block.events.emplace_back(events_[i]);
    if (owner.untimed) event.time = stamp++;
    ++type_counts[static_cast<std::size_t>(event.type)];
    event.type = type_ids[static_cast<std::size_t>(event.type)];
    if (event.text != 0) {
      block.texts.emplace_back(texts_.names()[event.text - 1]);
      event.text = static_cast<std::uint32_t>(block.texts.size());
    }
    if (event.item == store::ItemId::none) continue;
    event.item = item_ids[static_cast<std::size_t>(event.item) - 1];
  }
  for (const auto& [place, request] : event_requests_) {
    store::Event event = events_[place];
    if (event.item == store::ItemId::none) continue;
    event.item = item_ids[static_cast<std::size_t>(event.item) - 1];
    event.type = type_ids[static_cast<std::size_t>(event.type)];
    requests_.push_back(
        {request, event, store::visitor_mark(blocks[owners[event_owners_[place]].block])});
  }
  for (std::size_t at = 0; at < type_counts.size(); ++at) {
    findings_.count_type(at == 0 ? "view" : types_.names()[at - 1], type_counts[at]);
  }
  return blocks;
}

void Stager::flush_missing() {
  std::vector<store::MissingPage> pages;
  for (const std::uint32_t number : sorted_numbers(missing_.names())) {
    pages.push_back({std::string(missing_.names()[number]), missing_times_[number]});
  }
  if (!pages.empty()) writer_.stage(pages);
  missing_.clear();
  missing_times_.clear();
}

}  // namespace footpath::ingest
