#include "engine/sharding/packing.hpp"

#include <tsl/robin_map.h>

#include <algorithm>

#include "engine/sharding/shards.hpp"
#include "engine/site/snapshot.hpp"
#include "error/limits.hpp"
#include "ingest/events/ledger.hpp"
#include "store/arrays.hpp"
#include "store/imports.hpp"
#include "store/tombstones.hpp"
#include "store/transfer.hpp"

namespace footpath::engine {
namespace {

// The sections of each kind of parcel:
//   "items"   names, when each was last served, names of missing pages, when each was last missed,
//             ItemHeads, their visitors end to end, and when each had its last event
//   "key"     the visitor key, Tombstones
//   "ledger"  the visitor key, LedgerHeads, their digests end to end, Tombstones
//   "events"  the visitor key, items' names, types' names, BlockHeads, Events, and for each block
//             its user, session and texts. An Event's item is a place, from 1, among these names

constexpr std::int64_t no_time = INT64_MIN;
constexpr std::size_t blocks_per_step = 4096;

struct LedgerHead {
  std::int64_t head;
  std::int64_t length;
  std::uint64_t digest_size;
};

struct ItemHead {
  std::uint16_t named;
  std::uint16_t visitor_count;
};

struct BlockHead {
  std::int64_t source_order;
  std::uint32_t event_count;
  std::uint16_t text_count;  // a stored block has at most 4,096 events
  std::uint16_t from_log;
};

static_assert(sizeof(store::Event) == 40, "a change here needs a new mark for parcels");

// Takes `count` values from the front.
template <class Value>
std::span<const Value> take_values(std::span<const Value>& rest, std::size_t count) {
  require_of_parcel(count <= rest.size());
  return std::exchange(rest, rest.subspan(count)).first(count);
}

// An event without a time never expires, so it is the last.
tsl::robin_map<ItemId, std::int64_t> last_event_times(store::Connection& db) {
  tsl::robin_map<ItemId, std::int64_t> times;
  store::for_each_block(db, [&](const store::Block& block) {
    for (const store::Event& event : block.events) {
      std::int64_t& last = times.try_emplace(event.item, no_time).first.value();
      last = std::max(last, store::has_time(event.time) ? event.time : store::never);
    }
  });
  return times;
}

std::optional<std::int64_t> time_if_any(std::int64_t time) {
  return time == no_time ? std::nullopt : std::optional(time);
}

std::string pack_items(store::Connection& db) {
  const auto own_times = last_event_times(db);
  std::string names;
  std::vector<std::int64_t> served;
  std::vector<std::int64_t> last_events;
  std::vector<ItemHead> heads;
  std::vector<std::uint32_t> visitors;
  store::for_each_sighting(db, [&](std::string_view item, const store::ItemSighting& sighting) {
    append_name(names, item);
    served.push_back(sighting.last_served.value_or(no_time));
    const auto own = own_times.find(sighting.item);
    last_events.push_back(std::max(sighting.last_remote.value_or(no_time),
                                   own == own_times.end() ? no_time : own->second));
    const std::vector<std::uint32_t>& marks = sighting.visitors.marks();
    heads.push_back(
        {static_cast<std::uint16_t>(sighting.named), static_cast<std::uint16_t>(marks.size())});
    visitors.insert(visitors.end(), marks.begin(), marks.end());
  });
  std::string missing;
  std::vector<std::int64_t> missed;
  for (const auto& [item, time] : store::read_missing_pages(db)) {
    append_name(missing, item);
    missed.push_back(time);
  }
  return make_parcel(
      {{"kind", "items"}},
      {text_blob(names), store::as_blob(served), text_blob(missing), store::as_blob(missed),
       store::as_blob(heads), store::as_blob(visitors), store::as_blob(last_events)});
}

// How many of the ledger's entries were there after the last unpacking. The rest are its own.
std::size_t count_inherited_sources(store::Connection& db) {
  std::size_t count = 0;
  for (const store::ImportRow& import : store::read_imports(db)) {
    count = parse_json(import.report, "an import's report").value("known_sources", count);
  }
  return count;
}

std::string pack_ledger(store::Connection& db) {
  std::vector<LedgerHead> heads;
  std::string digests;
  for (const store::LedgerEntry& entry : store::read_ledger(db)) {
    heads.push_back({entry.head, entry.length, entry.digest.size()});
    digests += entry.digest;
  }
  return make_parcel(
      {{"kind", "ledger"}, {"inherited", std::min(count_inherited_sources(db), heads.size())}},
      {store::read_site(db).visitor_key, store::as_blob(heads), text_blob(digests),
       store::as_blob(store::read_tombstones(db))});
}

std::string pack_whole(store::Store& store, const std::string& kind) {
  const store::Store::Reader reader(store);
  const store::Transaction transaction(*reader, store::Transaction::Kind::read);
  if (kind == "key") {
    return make_parcel({{"kind", kind}}, {store::read_site(*reader).visitor_key,
                                          store::as_blob(store::read_tombstones(*reader))});
  }
  return kind == "items" ? pack_items(*reader) : pack_ledger(*reader);
}

// The events of some of the owners.
class EventShare {
 public:
  void add(const store::Block& block, const Catalogue& catalogue) {
    heads_.push_back({block.source_order, static_cast<std::uint32_t>(block.events.size()),
                      static_cast<std::uint16_t>(block.texts.size()),
                      static_cast<std::uint16_t>(block.from_log)});
    append_name(texts_, block.user);
    append_name(texts_, block.session);
    for (const std::string& text : block.texts) append_name(texts_, text);
    for (store::Event event : block.events) {
      if (event.item != ItemId::none) {
        const auto [entry, added] = places_.try_emplace(event.item, places_.size() + 1);
        if (added) append_name(items_, catalogue[event.item].name);
        event.item = ItemId{entry->second};
      }
      events_.push_back(event);
    }
  }

  [[nodiscard]] std::string parcel(const store::Site& site, std::int64_t stamps) const {
    std::string types;
    for (const std::string& type : site.event_types) append_name(types, type);
    return make_parcel({{"kind", "events"}, {"stamps", stamps}},
                       {site.visitor_key, text_blob(items_), text_blob(types),
                        store::as_blob(heads_), store::as_blob(events_), text_blob(texts_)});
  }

 private:
  tsl::robin_map<ItemId, std::uint32_t> places_;
  std::string items_;
  std::vector<BlockHead> heads_;
  std::vector<store::Event> events_;
  std::string texts_;
};

void pack_shares(store::Store& store, std::size_t count, const ParcelSink& sink,
                 Progress& progress) {
  Snapshot snapshot(store, &progress);
  std::vector<EventShare> shares(count);
  std::size_t blocks = 0;
  store::for_each_block(snapshot.db(), [&](const store::Block& block) {
    if (blocks++ % blocks_per_step == 0) progress.step("packing", blocks, 0);
    const std::string& owner = block.user.empty() ? block.session : block.user;
    shares[digest_of(owner) % count].add(block, snapshot.catalogue());
  });
  const std::int64_t stamps = store::count_stamps(snapshot.db());
  snapshot.done_reading();
  for (EventShare& share : shares) sink(std::exchange(share, {}).parcel(snapshot.site(), stamps));
}

// Stages parcels as one import.
class Unpacker {
 public:
  Unpacker(store::Store& store, Progress& progress)
      : store_(store),
        writer_(store, progress),
        ledger_(store::read_ledger(*store::Store::Reader(store))),
        stored_sources_(ledger_.size()) {}

  void add(const Parcel& parcel) {
    if (parcel.is("items")) {
      add_items(parcel);
      return;
    }
    adopt_key(parcel.section(0));
    source_ = writer_.begin_source();
    if (parcel.is("key")) add_tombstones(parcel.section(1));
    if (parcel.is("ledger")) add_ledger(parcel);
    if (parcel.is("events")) add_events(parcel);
  }

  std::string publish() {
    store::ImportResult result{.items = sightings_.all()};
    const auto added = std::span(ledger_).subspan(stored_sources_);
    result.ledger.assign(added.begin(), added.end());
    result.report = to_text({{"lines", 0},
                             {"events", events_},
                             {"skipped", Json::object()},
                             {"items", sightings_.all().size()},
                             {"known_sources", ledger_.size()}});
    writer_.publish(result, [&](store::Connection& db) { store::put_tombstones(db, tombstones_); });
    return result.report;
  }

 private:
  void adopt_key(store::Blob key) {
    require_of_parcel(key.size() == sizeof(urls::VisitorKey));
    store_.write([&](store::Connection& db) {
      if (store::adopt_visitor_key(db, key)) return;
      throw Error(Code::invalid_argument,
                  "a parcel names visitors by another key; before they import, unpack one "
                  "database's \"ledger\" into all the others");
    });
  }

  std::vector<ItemId> ids_of(store::Blob section) {
    const auto names = names_in(section);
    std::vector<std::string_view> unknown;
    for (const std::string_view name : names) {
      if (ids_.contains(name)) continue;
      check_id(name, "an item in a parcel");
      unknown.push_back(name);
    }
    const auto added = writer_.item_ids(unknown);
    for (std::size_t at = 0; at < added.size(); ++at) ids_.emplace(unknown[at], added[at]);
    std::vector<ItemId> ids(names.size());
    std::ranges::transform(names, ids.begin(), [&](std::string_view name) { return ids_[name]; });
    return ids;
  }

  void add_items(const Parcel& parcel) {
    const auto ids = ids_of(parcel.section(0));
    const auto served = store::as_array<std::int64_t>(parcel.section(1));
    const auto missing = names_in(parcel.section(2));
    const auto missed = store::as_array<std::int64_t>(parcel.section(3));
    const auto heads = store::as_array<ItemHead>(parcel.section(4));
    const auto all_visitors = store::as_array<std::uint32_t>(parcel.section(5));
    const auto last_events = store::as_array<std::int64_t>(parcel.section(6));
    require_of_parcel(served.size() == ids.size() && last_events.size() == ids.size() &&
                      heads.size() == ids.size() && missed.size() == missing.size());
    std::span visitors(all_visitors);
    for (std::size_t at = 0; at < ids.size(); ++at) {
      const auto marks = take_values(visitors, heads[at].visitor_count);
      sightings_.add({.item = ids[at],
                      .last_served = time_if_any(served[at]),
                      .named = heads[at].named != 0,
                      .last_remote = time_if_any(last_events[at]),
                      .visitors = store::Visitors({marks.begin(), marks.end()})});
    }
    std::vector<store::MissingPage> pages;
    pages.reserve(missing.size());
    for (std::size_t at = 0; at < missing.size(); ++at) {
      pages.push_back({std::string(missing[at]), missed[at]});
    }
    writer_.stage(pages);
  }

  void add_tombstones(store::Blob section) {
    const auto tombstones = store::as_array<store::Tombstone>(section);
    tombstones_.insert(tombstones_.end(), tombstones.begin(), tombstones.end());
  }

  void add_ledger(const Parcel& parcel) {
    std::vector<store::LedgerEntry> entries;
    store::Blob digests = parcel.section(2);
    for (const auto& [head, length, size] : store::as_array<LedgerHead>(parcel.section(1))) {
      entries.push_back(
          {0, head, length, std::string(blob_text(take_values(digests, size))), source_});
    }
    add_tombstones(parcel.section(3));
    std::span<const store::LedgerEntry> own = entries;
    const auto inherited = take_values(own, parcel.header.at("inherited"));
    const auto holds = [](std::span<const store::LedgerEntry> all, const store::LedgerEntry& one) {
      return std::ranges::any_of(all, [&](const auto& it) { return ingest::same_source(it, one); });
    };
    for (const store::LedgerEntry& entry : own) {
      for (const store::LedgerEntry& known : ledger_) {
        if (!ingest::may_overlap(entry, known) || holds(inherited, known)) continue;
        throw Error(Code::bad_input,
                    "two databases have read the same content; read it again in a new one that "
                    "has unpacked this one's \"ledger\"");
      }
    }
    for (const store::LedgerEntry& entry : entries) {
      if (!holds(ledger_, entry)) ledger_.push_back(entry);
    }
  }

  void add_events(const Parcel& parcel) {
    const auto items = ids_of(parcel.section(1));
    std::vector<store::TypeId> types;
    for (const auto type : names_in(parcel.section(2))) types.push_back(writer_.type_id(type));
    const auto all_events = store::as_array<store::Event>(parcel.section(4));
    const auto all_texts = names_in(parcel.section(5));
    // Events without times come after those of earlier parcels, as with files.
    const std::uint64_t stamps = parcel.header.at("stamps");
    require_of_parcel(stamps < std::uint64_t{1} << 48);
    const std::int64_t shift =
        stamps == 0 ? 0 : writer_.reserve_stamps(stamps) - store::first_untimed_stamp;

    std::vector<store::Block> blocks;
    std::span events(all_events);
    std::span texts(all_texts);
    for (const BlockHead& head : store::as_array<BlockHead>(parcel.section(3))) {
      const auto names = take_values(texts, 2 + head.text_count);
      const auto taken = take_values(events, head.event_count);
      require_of_parcel(!taken.empty() && !(names[0].empty() && names[1].empty()));
      blocks.push_back({std::string(names[0]),
                        std::string(names[1]),
                        head.from_log != 0,
                        head.source_order,
                        {taken.begin(), taken.end()},
                        {names.begin() + 2, names.end()}});
      localize(blocks.back(), items, types, shift);
    }
    const store::Omitted omitted = writer_.stage(blocks);
    for (const store::Block& block : blocks) sightings_.add(block);
    events_ += all_events.size() - omitted.repeated - omitted.erased;
  }

  // Puts this database's ids and stamps in place of the parcel's.
  static void localize(store::Block& block, std::span<const ItemId> items,
                       std::span<const store::TypeId> types, std::int64_t shift) {
    for (store::Event& event : block.events) {
      const auto item = static_cast<std::size_t>(event.item);
      const auto type = static_cast<std::size_t>(event.type);
      require_of_parcel(item <= items.size() && type < types.size() &&
                        event.text <= block.texts.size() && event.is_finite() &&
                        event.time >= store::first_untimed_stamp && event.time <= max_time);
      if (!store::has_time(event.time)) event.time += shift;
      event.type = types[type];
      if (item != 0) event.item = items[item - 1];
    }
  }

  store::Store& store_;
  store::ImportWriter writer_;
  std::vector<store::LedgerEntry> ledger_;  // the stored entries, then those to add
  std::size_t stored_sources_;
  tsl::robin_map<std::string_view, ItemId> ids_;
  store::Sightings sightings_;
  std::size_t events_ = 0;
  std::int64_t source_ = 0;
  std::vector<store::Tombstone> tombstones_;
};

}  // namespace

void pack(Engine& engine, const Settings& options, const ParcelSink& sink, Progress& progress) {
  const std::string& kind = options.text("kind");
  if (kind == "events") {
    pack_shares(engine.store, options.integer("parts"), sink, progress);
    return;
  }
  if (options.integer("parts") != 1) {
    throw Error(Code::invalid_argument, "only events can be packed in parts");
  }
  if (kind == "pilot") {
    pack_pilot(engine, options, sink, progress);
  } else {
    sink(pack_whole(engine.store, kind));
  }
}

std::string unpack(Engine& engine, store::Blob parcels, Progress& progress) {
  const Parcels given(parcels, {"events", "items", "ledger", "key"});
  engine.store.require_writable();
  Unpacker unpacker(engine.store, progress);
  std::size_t done = 0;
  for (const Parcel& parcel : given.all()) {
    progress.step("unpacking", done++, given.all().size());
    unpacker.add(parcel);
  }
  progress.step("saving", 0, 0);
  return unpacker.publish();
}

}  // namespace footpath::engine
