#include "store/import_writer.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>

#include "platform/clock.hpp"
#include "platform/file_lock.hpp"
#include "store/arrivals.hpp"
#include "store/census.hpp"
#include "store/events.hpp"
#include "store/imports.hpp"
#include "store/items.hpp"
#include "store/overlap.hpp"
#include "store/site.hpp"
#include "store/store.hpp"
#include "store/tombstones.hpp"

namespace footpath::store {
namespace {

constexpr std::size_t rows_per_stage = 20'000;
constexpr std::size_t events_per_stage = 400'000;
constexpr const char* item_query = "SELECT id FROM items WHERE name = ?";

void discard_import(Store& store, std::int64_t import) {
  // A stage looks at a range of ids, so that it is short however many blocks are others'.
  std::int64_t next = 0;
  for (bool more = true; more;) {
    store.write([&](Connection& db) {
      next = std::max(next, db.integer("SELECT first_block FROM imports WHERE id = ?", import));
      db.run("DELETE FROM blocks WHERE id >= ?1 AND id < ?1 + ?2 AND import = ?3", next,
             rows_per_stage, import);
      next += rows_per_stage;
      more = next <= db.integer("SELECT max(id) FROM blocks");
      if (more) return;
      db.run("DELETE FROM items WHERE revision IS NULL");
      db.run("DELETE FROM claims WHERE source NOT IN (SELECT id FROM sources)");
      db.run("DELETE FROM imports WHERE id = ?", import);
    });
    if (more) Store::let_others_write();
  }
}

void discard_unpublished(Store& store) {
  const auto unpublished = [&] {
    return (*Store::Reader(store)).integer("SELECT id FROM imports WHERE published IS NULL");
  };
  while (const std::int64_t import = unpublished()) discard_import(store, import);
}

}  // namespace

// An empty database that lasts as long as this does.
class ScratchStore {
 public:
  ScratchStore() : store(file_.path, {}) {
    // Its blocks' ids must differ from those of any other.
    store.write([](Connection& db) { db.run("UPDATE revisions SET sequence = 1 << 60"); });
  }

 private:
  struct File {
    File() = default;
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File() {
      std::error_code ignored;
      std::filesystem::remove(path, ignored);
    }

    std::string path = make_temporary_file();
  } file_;

 public:
  Store store;
};

// The blocks of an import whose last events are the newest.
class NewestBlocks {
 public:
  void add(std::span<const PackedBlock> rows, std::int64_t id) {
    const std::int64_t horizon = clock_horizon();
    for (const auto& [block, packed] : rows) {
      const std::int64_t time = packed.first_time + packed.span;
      if (time <= horizon) newest_.emplace_back(Presence{time, visitor_mark(*block)}, id);
      ++id;
    }
    if (newest_.size() > 2 * recent_blocks) keep(recent_blocks);
  }

  void publish(Connection& db, std::int64_t import) {
    if (newest_.empty()) return;
    keep(recent_blocks);
    db.run("UPDATE imports SET recent_block = ?, recent_time = ? WHERE id = ?",
           std::ranges::min(newest_, {}, &Entry::second).second,
           std::ranges::min(newest_).first.time, import);
    keep(presences_kept);
    std::vector<Presence> presences(newest_.size());
    std::ranges::transform(newest_, presences.begin(), &Entry::first);
    advance_clock(db, std::move(presences));
  }

 private:
  using Entry = std::pair<Presence, std::int64_t>;

  void keep(std::size_t count) {
    if (newest_.size() <= count) return;
    const auto end = newest_.begin() + static_cast<std::ptrdiff_t>(count);
    std::nth_element(newest_.begin(), end, newest_.end(), std::greater());
    newest_.erase(end, newest_.end());
  }

  std::vector<Entry> newest_;
};

struct ImportWriter::State {
  struct Source {
    std::int64_t continues = 0;
    Period period;
    bool is_used = false;
  };

  State(Store& database, Progress& progress, Mode mode)
      : known(database),
        scratch(mode == Mode::dry_run ? std::make_unique<ScratchStore>() : nullptr),
        store(scratch ? scratch->store : database),
        lock(store.path() + "-import", [&] { progress.step("waiting", 0, 0); }) {}

  void read_sources(Connection& db) {
    for (Rows rows = db.query("SELECT id, continues, first_time, last_time FROM sources");
         rows.next();) {
      sources[rows.integer(0)].continues = rows.integer(1);
      overlap.add_source(rows.integer(0));
      overlap.add_stored({rows.integer(2), rows.integer(3)});
    }
    if (db.integer("SELECT last_live FROM revisions") != 0) {
      overlap.add_stored({oldest_time(db), never});
    }
  }

  Omitted remove_known(std::span<Block> blocks) {
    Omitted omitted;
    Overlap::Repeats repeats;
    {
      const Store::Reader reader(known);
      const Transaction snapshot(*reader, Transaction::Kind::read);
      std::optional<Store::Reader> staged;
      std::vector<Connection*> databases{&*reader};
      if (scratch) databases.push_back(&*staged.emplace(store));
      omitted.erased = remove_erased(blocks, read_tombstones(*reader));
      for (const Block& block : blocks) sources[source].period.add(period_of(block));
      repeats = overlap.remove_from(blocks, databases);
    }
    for (auto next = repeats.claims.begin(); next != repeats.claims.end();) {
      store.write([&](Connection& db) {
        for (std::size_t rows = 0; rows < rows_per_stage && next != repeats.claims.end();
             ++rows, ++next) {
          put_claim(db, next->first, source, next->second);
        }
      });
      if (next != repeats.claims.end()) Store::let_others_write();
    }
    omitted.repeated = repeats.events;
    has_erased = has_erased || omitted.erased > 0;
    return omitted;
  }

  // In a dry run, the id that a name has in the real store, or else one that no name has there.
  template <class Id, class Intern>
  Id id_for(const char* query, std::string_view name, std::int64_t last_id, const Intern& intern) {
    if (!scratch) return intern();
    const std::int64_t id = (*Store::Reader(known)).integer(query, name);
    return static_cast<Id>(id != 0 ? id : last_id + static_cast<std::int64_t>(intern()));
  }

  Store& known;
  std::unique_ptr<ScratchStore> scratch;
  Store& store;
  FileLock lock;
  std::int64_t last_item = 0;  // these two are those of the real store, in a dry run
  std::int64_t last_type = 0;
  std::int64_t import = 0;
  std::map<std::int64_t, Source> sources;  // the stored ones, and then this import's
  std::int64_t source = 0;
  Overlap overlap;
  bool has_erased = false;
  std::map<std::string, std::int64_t> missing;
  NewestBlocks newest;
  Census census;
};

ImportWriter::ImportWriter(Store& store, Progress& progress, Mode mode)
    : state_(std::make_unique<State>(store, progress, mode)) {
  discard_unpublished(state_->store);
  drop_undone_events(state_->store);
  state_->store.write([&](Connection& db) { state_->import = begin_import(db); });
  const Store::Reader reader(store);
  state_->read_sources(*reader);
  if (mode == Mode::real) return;
  state_->last_item = (*reader).integer("SELECT max(id) FROM items");
  state_->last_type = (*reader).integer("SELECT max(id) FROM event_types");
}

ImportWriter::~ImportWriter() {
  try {
    discard_unpublished(state_->store);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // No reader sees what is left, and the next import clears it.
  }
}

std::int64_t ImportWriter::id() const { return state_->import; }

std::int64_t ImportWriter::begin_source(std::int64_t continues) {
  auto& sources = state_->sources;
  if (state_->source != 0) state_->overlap.add_stored(sources[state_->source].period);
  state_->source = sources.empty() ? 1 : sources.rbegin()->first + 1;
  // A dry run's ids must differ from those of a real import that is not published.
  if (state_->scratch) state_->source = std::max(state_->source, std::int64_t{1} << 60);
  sources[state_->source].continues = continues;
  state_->overlap.add_source(state_->source);
  std::set<std::int64_t> lineage;
  for (std::int64_t id = state_->source; sources.contains(id) && lineage.insert(id).second;) {
    id = sources[id].continues;
  }
  state_->overlap.begin_source(std::move(lineage));
  return state_->source;
}

std::vector<LedgerEntry> ImportWriter::ledger(std::int64_t head) {
  std::vector<LedgerEntry> entries;
  const Store::Reader reader(state_->known);
  Rows rows = (*reader).query("SELECT id, length, digest, source FROM ledger WHERE head = ?", head);
  while (rows.next()) {
    entries.push_back(
        {rows.integer(0), head, rows.integer(1), std::string(rows.text(2)), rows.integer(3)});
  }
  return entries;
}

std::vector<ItemId> ImportWriter::item_ids(std::span<const std::string_view> items) {
  std::vector<ItemId> ids;
  ids.reserve(items.size());
  while (ids.size() < items.size()) {
    if (!ids.empty()) Store::let_others_write();
    const auto rest = items.subspan(ids.size());
    state_->store.write([&](Connection& db) {
      for (const auto item : rest.first(std::min(rest.size(), rows_per_stage))) {
        ids.push_back(state_->id_for<ItemId>(item_query, item, state_->last_item,
                                             [&] { return reserve_item(db, item); }));
      }
    });
  }
  return ids;
}

std::vector<ItemId> ImportWriter::find_items(std::span<const std::string_view> items) {
  const Store::Reader known(state_->known);
  const Store::Reader staged(state_->store);
  const Transaction snapshot(*known, Transaction::Kind::read);
  std::vector<ItemId> ids(items.size());
  std::ranges::transform(items, ids.begin(), [&](std::string_view item) {
    if (const std::int64_t id = (*known).integer(item_query, item)) return static_cast<ItemId>(id);
    const std::int64_t id = state_->scratch ? (*staged).integer(item_query, item) : 0;
    return static_cast<ItemId>(id == 0 ? 0 : state_->last_item + id);
  });
  return ids;
}

TypeId ImportWriter::type_id(std::string_view type) {
  TypeId id{};
  state_->store.write([&](Connection& db) {
    id = intern_type(db, type);
    if (id == TypeId::view) return;
    id = state_->id_for<TypeId>("SELECT id FROM event_types WHERE name = ?", type,
                                state_->last_type, [&] { return id; });
  });
  return id;
}

std::int64_t ImportWriter::reserve_stamps(std::uint64_t count) {
  std::int64_t used = 0;
  state_->store.write([&](Connection& db) {
    used = db.integer("SELECT stamps FROM revisions");
    db.run("UPDATE revisions SET stamps = stamps + ?", count);
  });
  return first_untimed_stamp + used;
}

Omitted ImportWriter::stage(std::span<Block> blocks) {
  state_->sources.at(state_->source).is_used = true;
  const Omitted omitted = state_->remove_known(blocks);
  std::vector<PackedBlock> rows;
  while (!blocks.empty()) {
    // Packing the next stage is the gap in which others write.
    rows.clear();
    for (std::size_t events = 0;
         !blocks.empty() && rows.size() < rows_per_stage && events < events_per_stage;
         blocks = blocks.subspan(1)) {
      pack_block(blocks.front(), rows);
      events += blocks.front().events.size();
    }
    std::int64_t first = 0;
    state_->store.write(
        [&](Connection& db) { first = insert_blocks(db, rows, state_->import, state_->source); });
    state_->newest.add(rows, first);
    state_->census.add(rows);
  }
  return omitted;
}

void ImportWriter::stage(std::span<const MissingPage> pages) {
  const std::int64_t horizon = clock_horizon();
  for (const auto& [item, time] : pages) {
    if (time > horizon) continue;  // it would keep the page from being served for good
    std::int64_t& newest = state_->missing.try_emplace(item, time).first->second;
    newest = std::max(newest, time);
  }
}

void ImportWriter::publish(const ImportResult& result,
                           const std::function<void(Connection&)>& also) {
  state_->store.write([&](Connection& db) {
    const std::int64_t revision = advance_items_revision(db);
    add_sightings(db, result.items, revision);
    for (const auto& [item, time] : state_->missing) {
      db.run(
          "INSERT INTO missing_pages VALUES (?1, ?2, ?3, NULL) ON CONFLICT DO UPDATE"
          " SET time = ?2, import = ?3, earlier = time WHERE time < ?2",
          item, time, state_->import);
      db.run("UPDATE items SET revision = ? WHERE name = ? AND revision", revision, item);
    }
    for (const LedgerEntry& entry : result.ledger) {
      db.run("REPLACE INTO ledger VALUES (nullif(?, 0), ?, ?, CAST(? AS BLOB), ?)", entry.id,
             entry.head, entry.length, entry.digest, entry.source);
      if (entry.id == 0) state_->sources.at(entry.source).is_used = true;
    }
    for (const auto& [id, source] : state_->sources) {
      if (!source.is_used) continue;
      db.run("INSERT INTO sources VALUES (?, ?, ?, ?, ?)", id, state_->import, source.continues,
             source.period.first, source.period.last);
    }
    count_published(db, state_->census, state_->import);
    state_->newest.publish(db, state_->import);
    publish_import(db, state_->import, result.report);
    also(db);
    // These are the pages that only erased users had opened.
    if (state_->has_erased && db.run("DELETE FROM items WHERE revision IS NULL") > 0) {
      db.run("UPDATE revisions SET unscrubbed = unscrubbed + 1");
    }
  });
}

}  // namespace footpath::store
