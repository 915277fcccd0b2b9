#include "store/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "error/error.hpp"
#include "store/models.hpp"
#include "store/vectors.hpp"
#include "store/vfs.hpp"

namespace footpath::store {
namespace {

using Problems = std::vector<std::string>;

// Damage ends one step of the check, and not those after it.
void note_damage(Problems& problems, const std::function<void()>& step) {
  try {
    step();
  } catch (const Error& error) {
    if (error.code() != Code::damaged && error.code() != Code::not_a_database) throw;
    if (std::ranges::count(problems, error.what()) == 0) problems.emplace_back(error.what());
  }
}

// Of SQLite's ways to read, only a backup takes in every page, the free ones too.
void check_pages(Connection& db, Progress& progress) {
  Connection nowhere(discarding_database, Connection::Access::write, {});
  nowhere.run("PRAGMA journal_mode = OFF");
  nowhere.copy_from(db, progress, "checking pages");
}

void check_structure(Connection& db, Problems& problems) {
  for (Rows rows = db.query("PRAGMA integrity_check(20)"); rows.next();) {
    if (rows.text(0) == "ok") continue;
    problems.push_back(fmt::format("its tables and indexes are not in order: {}", rows.text(0)));
  }
}

void check_vector_sizes(Connection& db, Problems& problems) {
  const std::size_t size = read_vector_space(db).size;
  for (Rows rows = db.query("SELECT id, name, vector_size FROM items WHERE vector_size");
       rows.next();) {
    const auto item = static_cast<ItemId>(rows.integer(0));
    if (std::cmp_equal(rows.integer(2), size) && packed_size(read_packed_vector(db, item)) == size)
      continue;
    problems.push_back(fmt::format("the vector of the item \"{}\" is not whole", rows.text(1)));
    return;
  }
}

void check_model(Connection& db, const ModelRow& model) {
  std::set<std::string> parts{"items", "model"};  // which every model has
  for (std::string& name : read_part_names(db, model)) parts.insert(std::move(name));
  for (const std::string& part : parts) read_model_part(db, model, part);
}

}  // namespace

std::vector<std::string> check(Store& store, Progress& progress) {
  Problems problems;
  note_damage(problems, [&] {
    const Store::Reader reader(store);
    Connection& db = *reader;
    db.run("PRAGMA shrink_memory");  // cached pages would hide what the disk has now
    const Transaction snapshot(db, Transaction::Kind::read);
    db.run("PRAGMA user_version");  // fixes the state that is checked
    check_pages(db, progress);
    progress.step("checking tables", 0, 0);
    note_damage(problems, [&] { check_structure(db, problems); });
    note_damage(problems, [&] { check_vector_sizes(db, problems); });
    const std::vector<ModelRow> models = read_models(db);
    for (std::size_t at = 0; at < models.size(); ++at) {
      progress.step("checking models", at, models.size());
      note_damage(problems, [&] { check_model(db, models[at]); });
      note_damage(problems, [&] { check_cache(store, db, models[at].id); });
    }
  });
  return problems;
}

std::vector<std::string> check(const std::string& path, StoreOptions options, Progress& progress) {
  options.read_only = true;
  Problems problems;
  note_damage(problems, [&] {
    try {
      Store store(path, options);
      problems = check(store, progress);
    } catch (const Error& error) {
      if (error.code() != Code::too_new) throw;
      // The version may be what is damaged, which reading its page shows.
      Connection(real_path(path), Connection::Access::read, options.busy_timeout)
          .run("PRAGMA user_version");
      throw;
    }
  });
  return problems;
}

}  // namespace footpath::store
