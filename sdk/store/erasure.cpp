#include "store/erasure.hpp"

#include <algorithm>
#include <vector>

#include "error/limits.hpp"
#include "store/arrivals.hpp"
#include "store/imports.hpp"
#include "store/impressions.hpp"
#include "store/items.hpp"
#include "store/lock_in_time.hpp"
#include "store/models.hpp"
#include "store/sightings.hpp"
#include "store/site.hpp"
#include "store/timeline.hpp"
#include "store/tombstones.hpp"
#include "store/transfer.hpp"
#include "store/users.hpp"

namespace footpath::store {
namespace {

constexpr std::size_t items_per_sweep_stage = 20'000;

std::vector<ItemId> selected_items(Connection& db, const char* query) {
  std::vector<ItemId> items;
  for (Rows rows = db.query(query); rows.next();) {
    items.push_back(static_cast<ItemId>(rows.integer(0)));
  }
  return items;
}

// A model that was fitted before a rewrite may hold events that the file no longer does.
void mark_models_that_saw(Connection& db, std::span<const std::string> names) {
  db.run("UPDATE models SET stale = 1 WHERE rewrites != (SELECT rewrites FROM revisions)");
  for (const std::string& name : names) {
    db.run(
        "UPDATE models SET stale = 1 WHERE sequence >= (SELECT min(id) FROM blocks WHERE owner = "
        "?)",
        name);
  }
}

// Their events are elsewhere, so only their visitors tell whether anyone else has opened them. One
// that is left with none is no longer remote, and the sweep decides by this file's events.
void leave_remote_items(Connection& db, std::span<const std::string> names, Erased& erased) {
  std::vector<std::uint32_t> marks(names.size());
  std::ranges::transform(names, marks.begin(), Visitors::mark_of);
  std::ranges::sort(marks);
  const std::int64_t revision = advance_items_revision(db);
  for (const ItemId item : selected_items(db, "SELECT id FROM items WHERE last_remote NOT NULL")) {
    ItemSighting sighting = read_sighting(db, item);
    if (!sighting.visitors.remove(marks)) continue;
    put_sighting(db, sighting, revision);
    if (!sighting.visitors.marks().empty()) continue;
    Rows row = db.query("SELECT name FROM items WHERE id = ?", item);
    if (row.next()) erased.remote_items.emplace(row.text(0));
  }
  for (const std::string& item : erased.remote_items) {
    db.run("UPDATE items SET last_remote = NULL WHERE name = ?", item);
  }
}

// Returns whether the item was erased.
bool sweep_item(Connection& db, ItemId item, const ItemSighting* seen, std::int64_t revision) {
  const ItemSighting stored = read_sighting(db, item);
  if (seen == nullptr && erase_if_undeclared(db, item)) return true;
  ItemSighting now = seen == nullptr ? ItemSighting{.item = item} : *seen;
  // Expiry does not unsay that a page was served. An undo does, and leaves the earliest time.
  if (stored.last_served != min_time) now.last_served = stored.last_served;
  if (now.named != stored.named || now.last_served != stored.last_served ||
      now.visitors.marks() != stored.visitors.marks()) {
    put_sighting(db, now, revision);
  }
  return false;
}

}  // namespace

void erase_users(Store& store, std::span<const std::string> names, Erased& erased) {
  store.write([&](Connection& db) {
    mark_models_that_saw(db, names);
    bool found_any = false;
    for (const std::string& name : names) {
      add_tombstones(db, name);
      const bool had_impressions = erase_impressions(db, name);
      const auto events = erase_owner(db, name);
      if (!events && !had_impressions) continue;
      found_any = true;
      erased.users.insert(name);
      erased.events += events.value_or(0);
    }
    leave_remote_items(db, names, erased);
    if (found_any) begin_epoch(db);
    // Even if no one was found: release 1.0 left items behind, and kept no such notes.
    db.run("UPDATE revisions SET unswept = unswept + 1, unscrubbed = unscrubbed + 1");
    // No one knows whose request each 404 was.
    db.run("UPDATE revisions SET sweep_missing_before = ?", never);
  });
}

std::int64_t oldest_remote_time(Connection& db) {
  return db.integer("SELECT coalesce(min(last_remote), ?) FROM items WHERE last_remote NOT NULL",
                    never);
}

void expire_traces(Store& store, std::int64_t cutoff) {
  const auto is_due = [&](Connection& db) {
    return oldest_remote_time(db) < cutoff || db.integer("SELECT unswept FROM revisions") != 0;
  };
  if (!is_due(*Store::Reader(store))) return;
  store.write([&](Connection& db) {
    db.run("UPDATE items SET last_remote = NULL WHERE last_remote < ?", cutoff);
    db.run(
        "UPDATE revisions SET unswept = unswept + 1,"
        " sweep_missing_before = max(?1, coalesce(sweep_missing_before, ?1))",
        cutoff);
  });
}

bool has_traces(Connection& db) {
  return db.integer("SELECT unswept OR unscrubbed FROM revisions") != 0;
}

void sweep_items(Store& store) {
  if ((*Store::Reader(store)).integer("SELECT unswept FROM revisions") == 0) return;
  // An import holds the ids of items whose events it has yet to store.
  const FileLock lock = lock_in_time(store.path() + "-import", store.busy_timeout(), "an import");
  drop_undone_events(store);
  Sightings sightings;
  const auto count = [&](const Block& block) { sightings.add(block); };
  std::int64_t unswept = 0;
  std::int64_t counted_until = 0;
  std::vector<ItemId> items;
  {
    const Store::Reader reader(store);
    const Transaction snapshot(*reader, Transaction::Kind::read);
    unswept = (*reader).integer("SELECT unswept FROM revisions");
    counted_until = read_revisions(*reader).sequence;
    for_each_block(*reader, count);
    items = selected_items(*reader, "SELECT id FROM items WHERE last_remote IS NULL ORDER BY id");
  }
  for (std::span rest(items); !rest.empty(); Store::let_others_write()) {
    const auto stage = rest.first(std::min(rest.size(), items_per_sweep_stage));
    rest = rest.subspan(stage.size());
    store.write([&](Connection& db) {
      for_each_block(db, count, counted_until);  // those observed meanwhile
      counted_until = read_revisions(db).sequence;
      const std::int64_t revision = advance_items_revision(db);
      bool erased = false;
      for (const ItemId item : stage)
        erased |= sweep_item(db, item, sightings.find(item), revision);
      if (!erased) return;
      db.run("UPDATE models SET stale = 1");
      db.run("UPDATE revisions SET unscrubbed = unscrubbed + 1");
      note_rewrite(db);
      forget_arrivals(db);
      begin_epoch(db);
    });
  }
  store.write([&](Connection& db) {
    db.run("DELETE FROM claims WHERE block NOT IN (SELECT id FROM blocks)");
    const auto unlisted = db.run(
        "DELETE FROM missing_pages WHERE name NOT IN (SELECT name FROM items)"
        " AND time < (SELECT sweep_missing_before FROM revisions)");
    db.run(
        "UPDATE revisions SET unswept = iif(unswept = ?, 0, unswept), unscrubbed = unscrubbed + ?",
        unswept, unlisted > 0);
    db.run("UPDATE revisions SET sweep_missing_before = NULL WHERE NOT unswept");
  });
}

void scrub_if_due(Store& store) {
  const std::int64_t due = (*Store::Reader(store)).integer("SELECT unscrubbed FROM revisions");
  if (due == 0) return;
  delete_abandoned_models(store);
  remove_unused_caches(store);
  store.scrub();
  store.write([&](Connection& db) {
    db.run("UPDATE revisions SET unscrubbed = 0 WHERE unscrubbed = ?", due);
  });
}

}  // namespace footpath::store
