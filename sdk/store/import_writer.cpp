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

  // In a dry run, each name gets its id in the real store, or else one that no name has there.
  // `staged_ids` gives the ids that names have in the store that is written to.
  template <class StagedIds>
  std::vector<ItemId> ids_for(std::span<const std::string_view> names,
                              const StagedIds& staged_ids) {
    if (!scratch) return staged_ids(names);
    std::vector<ItemId> ids = reserved_items(*Store::Reader(known), names);
    for (std::size_t at = 0; const ItemId staged : staged_ids(names)) {
      if (ids[at] == ItemId::none && staged != ItemId::none)
        ids[at] = static_cast<ItemId>(last_item + static_cast<std::int64_t>(staged));
      ++at;
    }
    return ids;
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
  // These are all that insert() changes.
  struct {
    std::size_t rows = 0;
    std::size_t events = 0;
  } turn;  // what was inserted since others were last let in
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
      const std::vector<ItemId> more =
          state_->ids_for(rest.first(std::min(rest.size(), rows_per_stage)),
                          [&](auto names) { return reserve_items(db, names); });
      ids.insert(ids.end(), more.begin(), more.end());
    });
  }
  return ids;
}

std::vector<ItemId> ImportWriter::find_items(std::span<const std::string_view> items) {
  return state_->ids_for(
      items, [&](auto names) { return reserved_items(*Store::Reader(state_->store), names); });
}

TypeId ImportWriter::type_id(std::string_view type) {
  TypeId id{};
  state_->store.write([&](Connection& db) { id = intern_type(db, type); });
  if (!state_->scratch || id == TypeId::view) return id;
  const std::int64_t known =
      (*Store::Reader(state_->known)).integer("SELECT id FROM event_types WHERE name = ?", type);
  return static_cast<TypeId>(known != 0 ? known
                                        : state_->last_type + static_cast<std::int64_t>(id));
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
  std::vector<PackedBlock> rows;
  const Omitted omitted = pack(blocks, rows);
  insert(rows);
  return omitted;
}

Omitted ImportWriter::pack(std::span<Block> blocks, std::vector<PackedBlock>& rows) {
  state_->sources.at(state_->source).is_used = true;
  const Omitted omitted = state_->remove_known(blocks);
  rows.clear();
  rows.reserve(blocks.size());
  for (const Block& block : blocks) pack_block(block, rows);
  return omitted;
}

void ImportWriter::insert(std::span<const PackedBlock> rows) {
  auto& turn = state_->turn;
  const auto is_over = [&] {
    return turn.rows >= rows_per_stage || turn.events >= events_per_stage;
  };
  while (!rows.empty()) {
    if (is_over()) {
      Store::let_others_write();
      turn = {};
    }
    std::size_t count = 0;
    for (; count < rows.size() && !is_over(); ++count, ++turn.rows)
      turn.events += static_cast<std::size_t>(rows[count].packed.count);
    const auto some = rows.first(count);
    rows = rows.subspan(count);
    std::int64_t first = 0;
    state_->store.write(
        [&](Connection& db) { first = insert_blocks(db, some, state_->import, state_->source); });
    state_->newest.add(some, first);
    state_->census.add(some);
  }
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
