#include "ingest/events/stager.hpp"

#include <span>
#include <utility>

#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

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

std::int64_t Stager::begin_source(std::int64_t order, std::int64_t continues) {
  source_order_ = order;
  return writer_.begin_source(continues);
}

void Stager::end_source(FileReport& report) {
  admit(gather_rest());
  Portion portion;
  for (bool more = true; more; insert(portion)) more = pack(portion);
  const auto [repeated, erased] = std::exchange(omitted_, {});
  report.tally.kept -= repeated + erased;
  report.tally.skipped[static_cast<std::size_t>(Skip::erased)] += erased;
  report.already_imported += repeated;
  findings_.end_file(report);
}

std::optional<Batch> Stager::gather(const Harvest& harvest) {
  if (findings_.wants_sample()) add_sample(harvest, findings_);
  hosts_.add(harvest.hosts);
  batcher_.add(harvest);
  return batcher_.is_full() ? std::optional(batcher_.take()) : std::nullopt;
}

void Stager::admit(Batch batch) {
  for (std::size_t at = 0; at < batch.type_counts.size(); ++at) {
    findings_.count_type(at == 0 ? "view" : batch.types[at - 1], batch.type_counts[at]);
  }
  Admitted next{.items = writer_.item_ids(
                    std::vector<std::string_view>(batch.items.begin(), batch.items.end())),
                .types = {store::TypeId::view}};
  next.items.insert(next.items.begin(), store::ItemId::none);
  for (const std::string& type : batch.types) next.types.push_back(writer_.type_id(type));
  if (batch.untimed_events > 0)
    next.earlier_stamps = writer_.reserve_stamps(batch.untimed_events) - store::first_untimed_stamp;
  for (const store::CarriedRequest& request : batch.requests)
    next.give_ids(requests_.emplace_back(request).event);
  writer_.stage(batch.missing);
  next.batch = std::move(batch);
  admitted_ = std::move(next);
}

bool Stager::pack(Portion& portion) {
  // Blocks pass through several steps, so only as many are made at once as stay in the caches.
  constexpr std::size_t most_blocks = 1 << 12;
  constexpr std::size_t most_events = 1 << 15;
  const Batch& batch = admitted_.batch;
  const std::size_t earlier_events = admitted_.events;
  // A user's sessions stay together, so that what is stored of that user is read once.
  const auto user_goes_on = [&](const std::string& user) {
    return !user.empty() && user == &batch.owner_names[admitted_.name_bytes];
  };
  std::size_t used = 0;
  while (admitted_.owners < batch.owners.size() &&
         ((used < most_blocks && admitted_.events - earlier_events < most_events) ||
          user_goes_on(portion.blocks[used - 1].user))) {
    if (used == portion.blocks.size()) portion.blocks.emplace_back();
    store::Block& block = portion.blocks[used++];
    admitted_.take_block(block);
    block.source_order = source_order_;
    findings_.count_owner(block);
  }
  portion.rows.clear();
  if (used == 0) return false;
  const auto blocks = std::span(portion.blocks).first(used);
  const store::Omitted omitted = writer_.pack(blocks, portion.rows);
  omitted_.repeated += omitted.repeated;
  omitted_.erased += omitted.erased;
  for (const store::Block& block : blocks) sightings_.add(block);
  if (admitted_.owners < batch.owners.size()) return true;
  admitted_ = {};
  return false;
}

void Stager::Admitted::give_ids(store::Event& event) const {
  event.item = items[static_cast<std::size_t>(event.item)];
  event.type = types[static_cast<std::size_t>(event.type)];
  if (!store::has_time(event.time)) event.time += earlier_stamps;
}

FOOTPATH_PER_LINE void Stager::Admitted::take_block(store::Block& block) {
  const Batch::Owner owner = batch.owners[owners++];
  name_block(block, std::string_view(batch.owner_names).substr(name_bytes, owner.name_size));
  name_bytes += owner.name_size;
  const auto own = std::span(batch.events).subspan(events, owner.events);
  events += owner.events;
  // Else each block that is used again would grow in time to the size of the largest.
  constexpr std::size_t kept_events = 32;
  if (block.events.capacity() > kept_events) block.events = std::vector<store::Event>();
  block.events.assign(own.begin(), own.end());
  block.texts.clear();
  for (store::Event& event : block.events) {
    give_ids(event);
    if (event.text == 0) continue;
    block.texts.push_back(batch.texts[event.text - 1]);
    event.text = static_cast<std::uint32_t>(block.texts.size());
  }
}

}  // namespace footpath::ingest
