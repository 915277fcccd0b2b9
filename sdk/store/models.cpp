#include "store/models.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "error/error.hpp"
#include "platform/file_lock.hpp"
#include "settings/json.hpp"
#include "store/lock_in_time.hpp"
#include "store/space.hpp"
#include "store/store.hpp"

namespace footpath::store {
namespace {

constexpr std::size_t users_per_stage = 10'000;

void delete_model(Connection& db, std::int64_t id) {
  db.run("DELETE FROM model_parts WHERE model = ?", id);
  delete_unused_parts(db);
  db.run("DELETE FROM model_users WHERE model = ?", id);
  db.run("DELETE FROM models WHERE id = ?", id);
}

// A model without a name was replaced, or left by a training that failed or was killed.
void delete_unnamed_models(Store& store) noexcept {
  try {
    store.write([](Connection& db) {
      while (const auto id = db.integer("SELECT id FROM models WHERE name IS NULL")) {
        delete_model(db, id);
      }
    });
    free_room_of_models(store);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // No reader sees them, and the next training tries again.
  }
}

bool has_place(Connection& db, const ModelRow& model) {
  if (model.id == first_model)
    return db.integer("SELECT 1 FROM models WHERE name IS NOT NULL") == 0;
  return model.id == 0 || db.integer("SELECT 1 FROM models WHERE id = ?", model.id) != 0;
}

void stage_users(Store& store, std::int64_t model, std::span<const std::string> users,
                 Progress& progress) {
  for (std::size_t first = 0; first < users.size(); first += users_per_stage) {
    progress.step("saving", first, users.size());
    store.write([&](Connection& db) {
      for (auto at = first; at < std::min(users.size(), first + users_per_stage); ++at) {
        // A user may have been forgotten while the model was fitted.
        db.run(
            "INSERT INTO model_users SELECT ?1, ?2, ?3"
            " WHERE EXISTS (SELECT 1 FROM blocks WHERE owner = ?3)",
            model, at, users[at]);
      }
    });
    Store::let_others_write();
  }
}

}  // namespace

std::vector<ModelRow> read_models(Connection& db) {
  std::vector<ModelRow> models;
  Rows rows = db.query(
      "SELECT id, name, plugin, settings, report, sequence, items_revision, settings_revision,"
      " rewrites, stale, now, events, doubled_at, types FROM models WHERE name IS NOT NULL"
      " ORDER BY place");
  while (rows.next()) {
    models.push_back({rows.integer(0),
                      std::string(rows.text(1)),
                      std::string(rows.text(2)),
                      std::string(rows.text(3)),
                      std::string(rows.text(4)),
                      {.sequence = rows.integer(5),
                       .items = rows.integer(6),
                       .settings = rows.integer(7),
                       .rewrites = rows.integer(8),
                       .now = rows.integer(10),
                       .events = rows.integer(11)},
                      rows.integer(9) != 0,
                      rows.integer(12),
                      parse_strings(rows.text(13))});
  }
  return models;
}

std::vector<std::string> read_part_names(Connection& db, const ModelRow& model) {
  std::vector<std::string> names;
  Rows rows = db.query("SELECT name FROM model_parts WHERE model = ?", model.id);
  while (rows.next()) names.emplace_back(rows.text(0));
  return names;
}

void fail_as_damaged(const ModelRow& model) {
  throw Error(Code::damaged,
              fmt::format("the model \"{}\" is damaged; train it again", model.name));
}

ServedParts open_model(Store& store, Connection& db, const ModelRow& model) {
  auto parts = open_served_parts(store, db, model.id);
  if (!parts) fail_as_damaged(model);
  return std::move(*parts);
}

std::vector<std::uint8_t> read_model_part(Connection& db, const ModelRow& model,
                                          std::string_view name) {
  auto bytes = read_part(
      db, db.integer("SELECT part FROM model_parts WHERE model = ? AND name = ?", model.id, name));
  if (!bytes) fail_as_damaged(model);
  return std::move(*bytes);
}

std::int64_t model_size(Connection& db, const ModelRow& model) {
  return db.integer(
      "SELECT sum(size) FROM parts WHERE id IN (SELECT part FROM model_parts WHERE model = ?)",
      model.id);
}

std::map<std::uint32_t, std::string> read_model_users(Connection& db, const ModelRow& model) {
  std::map<std::uint32_t, std::string> users;
  Rows rows = db.query("SELECT number, user FROM model_users WHERE model = ?", model.id);
  while (rows.next()) users.emplace_hint(users.end(), rows.integer(0), rows.text(1));
  return users;
}

bool model_has_user(Connection& db, const ModelRow& model, std::string_view user) {
  return db.integer("SELECT 1 FROM model_users WHERE user = ? AND model = ?", user, model.id) != 0;
}

bool publish_model(Store& store, const ModelRow& model, std::span<const ModelPart> parts,
                   std::span<const std::string> users, Progress& progress) {
  // With the lock, no unnamed model can be another training's work in hand.
  const FileLock lock(store.path() + "-train", [&] { progress.step("waiting", 0, 0); });
  const std::string types = strings_to_text(model.types);
  bool wanted = false;
  const auto is_wanted = [&](Connection& db) {
    return wanted = read_revisions(db).epoch == model.fitted_at.epoch && has_place(db, model);
  };
  try {
    std::int64_t id = 0;
    store.write([&](Connection& db) {
      if (!is_wanted(db)) return;
      const Revisions& at = model.fitted_at;
      db.run("INSERT INTO models VALUES (NULL, NULL, ?, ?, ?, ?, ?, ?, ?, 0, 0, ?, ?, ?, ?)",
             model.plugin, model.settings, model.report, at.sequence, at.items, at.settings,
             at.rewrites, at.events, at.now, model.doubled_at, OrNull{types});
      id = db.integer("SELECT last_insert_rowid()");
    });
    if (!wanted) return false;
    for (const ModelPart& part : parts) stage_part(store, id, part, progress);
    stage_users(store, id, users, progress);
    try_to_cache_model(store, id);  // before any query needs it
    progress.step("saving", 1, 1);
    store.write([&](Connection& db) {
      // What is replaced or thrown away may hold an erased user, who must leave the free space too.
      if (!is_wanted(db) ||
          db.integer("SELECT stale FROM models WHERE name = ?", model.name) != 0) {
        db.run("UPDATE revisions SET unscrubbed = unscrubbed + 1");
      }
      if (!wanted) return;
      if (db.integer("SELECT plugin != ? OR types IS NOT ? FROM models WHERE name = ?",
                     model.plugin, OrNull{types}, model.name)) {
        db.run("DELETE FROM profiles WHERE model = ?", model.name);
      }
      db.run("DELETE FROM tails WHERE model = ?", model.name);
      db.run("UPDATE models SET name = NULL WHERE name = ?", model.name);
      db.run(
          "UPDATE models SET name = ?, place = coalesce((SELECT place FROM models WHERE id = ?), "
          "id) WHERE id = ?",
          model.name, model.id, id);
      db.run("UPDATE revisions SET models = models + 1, sequence = sequence + 1");
    });
  } catch (...) {
    delete_unnamed_models(store);
    throw;
  }
  delete_unnamed_models(store);
  return wanted;
}

void delete_abandoned_models(Store& store) {
  if ((*Store::Reader(store)).integer("SELECT 1 FROM models WHERE name IS NULL") == 0) return;
  const FileLock lock = lock_in_time(store.path() + "-train", store.busy_timeout(), "a training");
  delete_unnamed_models(store);
}

void free_room_of_models(Store& store) try {
  remove_unused_caches(store);
  give_back_free_pages(store);
} catch (const Error& error) {
  // The models are gone all the same, and the next fit tries again.
  if (error.code() != Code::busy) throw;
}

void drop_model(Connection& db, const ModelRow& model) {
  delete_model(db, model.id);
  db.run("DELETE FROM tails WHERE model = ?", model.name);
  db.run("DELETE FROM profiles WHERE model = ?", model.name);
  db.run("UPDATE revisions SET models = models + 1, sequence = sequence + 1");
}

}  // namespace footpath::store
