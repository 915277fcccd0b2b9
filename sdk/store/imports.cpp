#include "store/imports.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "error/error.hpp"
#include "error/limits.hpp"
#include "platform/clock.hpp"
#include "platform/file_lock.hpp"
#include "store/arrivals.hpp"
#include "store/claims.hpp"
#include "store/events.hpp"
#include "store/items.hpp"
#include "store/site.hpp"

namespace footpath::store {
namespace {

constexpr std::size_t rows_per_undo_stage = 2000;
constexpr std::int64_t only_claimed = -1;  // as a block's source

template <class... Values>
std::vector<std::int64_t> integers(Connection& db, const char* query, const Values&... values) {
  std::vector<std::int64_t> all;
  for (Rows rows = db.query(query, values...); rows.next();) all.push_back(rows.integer(0));
  return all;
}

// A source that a later one went on from is part of that one. Any other loses its import.
void disown_sources(Connection& db, std::int64_t import, std::set<std::int64_t>& heirs) {
  for (const std::int64_t source :
       integers(db, "SELECT id FROM sources WHERE import = ? ORDER BY id DESC", import)) {
    const std::int64_t heir =
        db.integer("SELECT min(import) FROM sources WHERE continues = ?", source);
    db.run("UPDATE sources SET import = nullif(?, 0) WHERE id = ?", heir, source);
    if (heir != 0) {
      heirs.insert(heir);
      continue;
    }
    // The entry that it continued had left its marks to this one.
    db.run(
        "UPDATE ledger SET digest = CAST(ledger.digest || substr(later.digest, 17) AS BLOB)"
        " FROM ledger AS later WHERE later.source = ?1 AND later.head = ledger.head"
        " AND length(ledger.digest) = 16"
        " AND ledger.source = (SELECT continues FROM sources WHERE id = ?1)",
        source);
    db.run("DELETE FROM ledger WHERE source = ?", source);
  }
  for (const std::int64_t claimant :
       integers(db,
                "WITH undone AS (SELECT id FROM sources WHERE import IS NULL)"
                " SELECT DISTINCT sources.import FROM claims"
                " JOIN sources ON sources.id = claims.source JOIN blocks ON blocks.id = block"
                " WHERE sources.import AND (blocks.source IN undone OR blocks.source = ?"
                " AND EXISTS (SELECT 1 FROM claims AS own WHERE own.block = blocks.id"
                " AND own.source IN undone))",
                only_claimed)) {
    heirs.insert(claimant);
  }
}

void restore_missing_pages(Connection& db, std::int64_t import) {
  db.run(
      "UPDATE items SET revision = ? WHERE revision"
      " AND name IN (SELECT name FROM missing_pages WHERE import = ?)",
      advance_items_revision(db), import);
  db.run("DELETE FROM missing_pages WHERE import = ? AND earlier IS NULL", import);
  db.run("UPDATE missing_pages SET time = earlier, earlier = NULL, import = 0 WHERE import = ?",
         import);
}

// Keeps the events that others claim, and returns how many went.
std::int64_t reduce_to_claims(Connection& db, std::int64_t id, const std::set<std::int64_t>& undone,
                              std::map<ItemId, std::int64_t>& last_served) {
  std::vector<SourceClaim> claims = read_claims(db, id);
  std::erase_if(claims, [&](const SourceClaim& one) { return undone.contains(one.source); });
  db.run("DELETE FROM claims WHERE block = ?", id);
  Claim claimed;
  for (const SourceClaim& one : claims) claimed.add(one.claim);

  std::vector<Claim> renumbered(claims.size());
  const std::int64_t dropped = drop_from_block(db, id, [&](const Block& block) {
    std::vector<bool> goes(block.events.size());
    std::size_t kept = 0;
    const std::vector<std::uint32_t> places = newest_first(block.events);
    for (std::size_t rank = 0; rank < places.size(); ++rank) {
      const Event& event = block.events[places[rank]];
      goes[places[rank]] = !claimed.has(rank);
      for (std::size_t at = 0; at < claims.size(); ++at) {
        if (claims[at].claim.has(rank)) renumbered[at].add(kept);
      }
      if (claimed.has(rank)) {
        ++kept;
      } else if (block.from_log) {
        std::int64_t& time = last_served.try_emplace(event.item, event.time).first->second;
        time = std::max(time, event.time);
      }
    }
    return goes;
  });
  for (std::size_t at = 0; at < claims.size(); ++at) {
    if (!renumbered[at].empty()) put_claim(db, id, claims[at].source, renumbered[at]);
  }
  db.run("UPDATE blocks SET source = ? WHERE id = ?", only_claimed, id);
  return dropped;
}

}  // namespace

std::vector<ImportRow> read_imports(Connection& db) {
  std::vector<ImportRow> imports;
  for (Rows rows = db.query(
           "SELECT id, time, report FROM imports WHERE published AND NOT undone ORDER BY id");
       rows.next();) {
    imports.push_back({rows.integer(0), rows.integer(1), std::string(rows.text(2))});
  }
  return imports;
}

std::int64_t begin_import(Connection& db) {
  db.run("INSERT INTO imports (first_block) SELECT sequence + 1 FROM revisions");
  return db.integer("SELECT last_insert_rowid()");
}

void publish_import(Connection& db, std::int64_t import, std::string_view report) {
  db.run("UPDATE imports SET published = ?, report = ?, time = ? WHERE id = ?",
         advance_sequence(db), report, clock_time(), import);
}

void for_each_block_of(Connection& db, std::int64_t import, std::int64_t since,
                       const std::function<void(const Block&)>& visit) {
  Rows rows = db.query(
      "SELECT sequence, * FROM sequenced_blocks WHERE import = ?1 AND first_time + span >= ?2"
      " AND id >= (SELECT first_block FROM imports WHERE id = ?1)",
      import, since);
  for (Block block; rows.next(); visit(block)) read_block(rows, block);
}

UndoneImport undo_import(Store& store, std::int64_t import, Progress& progress) {
  const FileLock lock(store.path() + "-import", [&] { progress.step("waiting", 0, 0); });
  drop_undone_events(store);
  progress.step("undoing", 0, 0);
  UndoneImport undone;
  store.write([&](Connection& db) {
    {
      Rows row = db.query("SELECT report, undone FROM imports WHERE id = ? AND published", import);
      const bool exists = row.next();
      if (!exists || row.integer(1) != 0) {
        throw Error(Code::not_found,
                    exists ? fmt::format("import {} is undone already", import)
                           : fmt::format("there is no import {} to undo; `footpath imports` lists "
                                         "them",
                                         import));
      }
      undone.report = row.text(0);
    }
    // The row stays, since blocks that others claim are published through it.
    db.run("UPDATE imports SET undone = 1 WHERE id = ?", import);
    disown_sources(db, import, undone.shared_with);
    restore_missing_pages(db, import);
    db.run("UPDATE responses SET import = ? WHERE import = ?",
           undone.shared_with.empty() ? import : *undone.shared_with.begin(), import);
    db.run("DELETE FROM responses WHERE import = ?", import);
    undone.lists = undo_lists(db, import);
    undone.shared_with.insert(undone.lists.heirs.begin(), undone.lists.heirs.end());
    if (undone.lists.items + undone.lists.users > 0) {
      db.run("UPDATE models SET stale = 1");
      note_rewrite(db);
      forget_arrivals(db);
      begin_epoch(db);
    }
    db.run("UPDATE revisions SET unswept = unswept + 1");
  });
  undone.events = drop_undone_events(store);
  return undone;
}

std::int64_t drop_undone_events(Store& store) {
  std::set<std::int64_t> undone;
  std::vector<std::int64_t> blocks;
  {
    const Store::Reader reader(store);
    const auto sources = integers(*reader, "SELECT id FROM sources WHERE import IS NULL");
    if (sources.empty()) return 0;
    undone.insert(sources.begin(), sources.end());
    blocks = integers(*reader,
                      "WITH undone AS (SELECT id FROM sources WHERE import IS NULL)"
                      " SELECT id FROM blocks WHERE source IN undone OR source = ? AND EXISTS"
                      " (SELECT 1 FROM claims WHERE block = id AND claims.source IN undone)",
                      only_claimed);
  }
  // An import that was killed leaves claims, which must keep no event.
  store.write([](Connection& db) {
    db.run("DELETE FROM claims WHERE source NOT IN (SELECT id FROM sources)");
  });
  std::int64_t dropped = 0;
  for (std::span rest(blocks); !rest.empty(); Store::let_others_write()) {
    const auto stage = rest.first(std::min(rest.size(), rows_per_undo_stage));
    rest = rest.subspan(stage.size());
    store.write([&](Connection& db) {
      std::map<ItemId, std::int64_t> last_served;
      std::int64_t events = 0;
      for (const std::int64_t id : stage) events += reduce_to_claims(db, id, undone, last_served);
      // The sweep works these out again.
      for (const auto& [item, time] : last_served) {
        db.run("UPDATE items SET last_served = ? WHERE id = ? AND last_served = ?", min_time, item,
               time);
      }
      if (events == 0) return;
      note_dropped_events(db, events);
      begin_epoch(db);
      dropped += events;
    });
  }
  store.write([&](Connection& db) {
    db.run("DELETE FROM claims WHERE source IN (SELECT id FROM sources WHERE import IS NULL)");
    db.run("DELETE FROM sources WHERE import IS NULL");
    if (blocks.empty()) return;
    reset_clock(db);
    forget_arrivals(db);
    begin_epoch(db);
  });
  return dropped;
}

}  // namespace footpath::store
