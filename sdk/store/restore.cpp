#include "store/restore.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "error/error.hpp"
#include "platform/durable.hpp"
#include "store/backup.hpp"
#include "store/check.hpp"
#include "store/database_file.hpp"
#include "store/draft.hpp"
#include "store/model_cache.hpp"
#include "store/schema.hpp"
#include "store/site.hpp"
#include "store/store.hpp"

namespace footpath::store {
namespace {

enum class Occupant : std::uint8_t { none, ours, unrecognizable };

// What is at the path. Throws if that is something which must not be replaced.
Occupant find_occupant(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) return Occupant::none;
  if (!std::filesystem::is_regular_file(path, ignored)) {
    throw Error(Code::not_a_database, fmt::format("{} is not a file; check the path", path));
  }
  if (is_frozen(path)) {
    throw Error(Code::read_only, fmt::format("{} is read-only; allow writing to it", path));
  }
  Connection db(path, Connection::Access::read, {});
  const auto header = db.header();
  if (header.empty()) return Occupant::none;
  if (header.size() < 100) return Occupant::unrecognizable;
  if (big_endian_at(header, 68) == application_id &&
      big_endian_at(header, 60) <= std::ssize(migrations())) {
    return Occupant::ours;
  }
  // Damage can make our file look like another program's, or like a later version's. Only one
  // that SQLite finds sound is believed.
  try {
    if (Rows rows = db.query("PRAGMA quick_check(1)"); !rows.next() || rows.text(0) != "ok") {
      return Occupant::unrecognizable;
    }
  } catch (const Error& error) {
    if (error.code() != Code::damaged && error.code() != Code::not_a_database) throw;
    return Occupant::unrecognizable;
  }
  if (db.integer("PRAGMA application_id") == application_id) {
    // The log may hold a sound copy of a header that is damaged in the file.
    if (std::cmp_less_equal(db.integer("PRAGMA user_version"), migrations().size())) {
      return Occupant::ours;
    }
    throw Error(Code::too_new, fmt::format("{} is of a later version of Footpath; restore with "
                                           "that version, or remove the file first",
                                           path));
  }
  throw Error(
      Code::not_a_database,
      fmt::format("{} is not a Footpath database; check the path, or remove the file first", path));
}

// Opening a backup would leave side files beside it, so one at rest is copied byte for byte.
void copy_backup(const std::string& backup, const Draft& draft,
                 std::chrono::milliseconds busy_timeout, Progress& progress) {
  namespace fs = std::filesystem;
  progress.step("copying", 0, 0);
  const auto is_at_rest = [&] {
    return !fs::exists(backup + "-wal") && !fs::exists(backup + "-journal");
  };
  const auto written = fs::last_write_time(backup);
  if (is_at_rest()) {
    copy_privately(backup, draft.path());
    if (is_at_rest() && fs::last_write_time(backup) == written) return;
    fs::remove(draft.path());
  }
  Connection source(backup, Connection::Access::read, busy_timeout);
  draft.fill_from(source, progress);
}

// Brings the draft to today's format, verifies it, and marks it as unlike any other file.
void prepare_draft(const Draft& draft, const std::string& backup, Progress& progress) {
  try {
    Store staged(draft.path(), {.create = false});
    const std::vector<std::string> problems = check(staged, progress);
    if (!problems.empty()) {
      throw Error(Code::damaged,
                  fmt::format("the backup {} is damaged, so nothing was restored: {}", draft.path(),
                              problems.front()));
    }
    staged.write([](Connection& db) {
      begin_epoch(db);
      db.run("UPDATE revisions SET lineage = random()");
    });
    // Closing does this too, but would not say if it failed.
    empty_log(draft.path(), {});
  } catch (const Error& error) {
    throw draft.blame(error, backup);
  }
}

bool has_damaged_first_page(const std::string& path, std::chrono::milliseconds busy_timeout) try {
  Connection(path, Connection::Access::read, busy_timeout).run("PRAGMA user_version");
  return false;
} catch (const Error& error) {
  return error.code() == Code::damaged;
}

// One transaction of the live file, which every connection to it sees as it would any other.
// False if the file is too damaged for that.
bool overwrite_in_place(const std::string& path, const Draft& draft,
                        std::chrono::milliseconds busy_timeout, Progress& progress) {
  try {
    Connection staged(draft.path(), Connection::Access::write, busy_timeout);
    Connection live(path, Connection::Access::write, busy_timeout);
    live.file().accept_damaged_pages();
    live.run_script("PRAGMA synchronous = FULL");
    if (live.integer("PRAGMA page_size") != staged.integer("PRAGMA page_size")) return false;
    copy_database(staged, live, "restoring", progress);
  } catch (const Error& error) {
    // SQLite takes a file for read-only if its header names a later way of writing.
    if (error.code() == Code::read_only && has_damaged_first_page(path, busy_timeout)) return false;
    if (error.code() != Code::damaged && error.code() != Code::not_a_database) throw;
    return false;
  }
  try {
    empty_log(path, std::min(busy_timeout, std::chrono::milliseconds(200)));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // The new content is safe in the log, and a later checkpoint will move it.
  }
  return true;
}

// The path may have been mistyped, and the file be no database at all.
std::string keep_aside(const std::string& path) {
  std::string kept = path + "-replaced";
  for (int number = 2; std::filesystem::exists(kept); ++number) {
    kept = fmt::format("{}-replaced-{}", path, number);
  }
  copy_privately(path, kept);
  return kept;
}

}  // namespace

std::string restore(const std::string& path, const std::string& backup,
                    std::chrono::milliseconds busy_timeout, Progress& progress) {
  const std::string target = real_path(path);
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(backup, ignored)) {
    throw Error(Code::not_found, fmt::format("there is no backup at {}", backup));
  }
  if (std::filesystem::equivalent(target, backup, ignored)) {
    throw Error(Code::invalid_argument,
                fmt::format("{} is the database itself; name a backup of it", backup));
  }
  const std::string source = real_path(backup);
  if (source == Draft::path_for(target)) {
    throw Error(Code::invalid_argument,
                fmt::format("{} is the name of restore's own working file; rename it", backup));
  }
  const Draft draft(target, progress);
  copy_backup(source, draft, busy_timeout, progress);
  prepare_draft(draft, backup, progress);

  // What an import or a training has staged belongs to the old content, so they finish first.
  const auto waiting = [&] { progress.step("waiting", 0, 0); };
  const FileLock no_import(target + "-import", waiting);
  const FileLock no_training(target + "-train", waiting);
  progress.step("restoring", 0, 0);
  const Occupant occupant = find_occupant(target);
  std::string kept;
  if (occupant != Occupant::ours || !overwrite_in_place(target, draft, busy_timeout, progress)) {
    if (std::filesystem::exists(target)) copy_access(target, draft.path());
    if (occupant == Occupant::unrecognizable) kept = keep_aside(target);
    draft.publish();
  }
  remove_all_caches(target, progress);
  return kept;
}

}  // namespace footpath::store
