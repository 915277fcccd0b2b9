#include "store/schema.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <cstring>
#include <optional>

#include "error/error.hpp"
#include "store/database_file.hpp"
#include "store/page_trailer.hpp"

namespace footpath::store {
namespace {

void refuse_if_newer(Connection& connection, std::int64_t version, std::size_t known) {
  if (static_cast<std::uint64_t>(version) <= known) return;
  connection.leave_untouched();
  throw Error(Code::too_new,
              fmt::format("{} has format version {}, and this Footpath reads up to {}; upgrade "
                          "Footpath to open it",
                          connection.path(), version, known));
}

std::size_t stored_version(Connection& connection, std::size_t known) {
  const std::int64_t version = connection.integer("PRAGMA user_version");
  refuse_if_newer(connection, version, known);
  return static_cast<std::size_t>(version);
}

// It lets free pages be given back. Like checksums, it takes a new file or a VACUUM.
constexpr const char* keep_map_of_pages = "PRAGMA auto_vacuum = INCREMENTAL";

// While it lives, pages are laid out with room for a checksum, and written with one.
class AddingChecksums {
 public:
  explicit AddingChecksums(Connection& connection) : file_(connection.file()) {
    int bytes = trailer_bytes;
    sqlite3_file_control(connection.handle(), "main", SQLITE_FCNTL_RESERVE_BYTES, &bytes);
    file_.set_adding_checksums(true);
  }
  AddingChecksums(const AddingChecksums&) = delete;
  AddingChecksums& operator=(const AddingChecksums&) = delete;
  ~AddingChecksums() { file_.set_adding_checksums(false); }

 private:
  DatabaseFile& file_;
};

class ChangingSchema {
 public:
  explicit ChangingSchema(Connection& connection) : file_(connection.file()) {
    file_.accept_blank_pages(true);
  }
  ChangingSchema(const ChangingSchema&) = delete;
  ChangingSchema& operator=(const ChangingSchema&) = delete;
  ~ChangingSchema() { file_.accept_blank_pages(false); }

 private:
  DatabaseFile& file_;
};

}  // namespace

std::int64_t big_endian_at(const std::vector<std::uint8_t>& header, std::size_t offset) {
  std::int64_t value = 0;
  for (std::size_t at = offset; at < offset + 4; ++at) value = value << 8 | header[at];
  return value;
}

bool is_outdated(Connection& connection, bool may_create, std::span<const Migration> steps) {
  // Any statement would replay or checkpoint a stranger's journal, so look at the bytes first.
  const auto header = connection.header();
  const bool ours = header.size() == 100 &&
                    std::memcmp(header.data(), "SQLite format 3", 16) == 0 &&
                    big_endian_at(header, 68) == application_id;
  if (!ours && !(header.empty() && may_create)) {
    throw Error(Code::not_a_database,
                fmt::format("{} is not a Footpath database; check the path, or name a new file",
                            connection.path()));
  }
  if (ours) refuse_if_newer(connection, big_endian_at(header, 60), steps.size());
  return stored_version(connection, steps.size()) < steps.size();
}

void prepare_schema(Connection& connection, bool may_create, std::span<const Migration> steps) {
  std::optional<AddingChecksums> adding;
  if (may_create && connection.header().empty()) adding.emplace(connection);
  if (!is_outdated(connection, may_create, steps)) return;

  const ChangingSchema changing(connection);
  // A new file's layout is fixed by its first write, so there the pragma must begin the writing.
  Transaction transaction(connection, adding ? Transaction::Kind::read : Transaction::Kind::write);
  if (adding) connection.run_script(keep_map_of_pages);
  for (const Migration step : steps.subspan(stored_version(connection, steps.size()))) {
    step(connection);
  }
  connection.run_script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                                    application_id, steps.size()));
  transaction.commit();
}

void add_checksums(Connection& connection) {
  DatabaseFile& file = connection.file();
  const auto has_checksums = [&] {
    connection.run("PRAGMA user_version");  // reads the first page
    return file.has_checksums();
  };
  // A running Footpath 1.0 would go on writing pages, and those would then count as damaged.
  if (has_checksums() || file.log_files() == nullptr || !file.try_exclude_other_programs()) return;
  try {
    if (!has_checksums()) {
      // This may write the first page, which must not claim checksums before the others have them.
      connection.run_script(keep_map_of_pages);
      const AddingChecksums adding(connection);
      connection.run("VACUUM");
      sqlite3_wal_checkpoint_v2(connection.handle(), "main", SQLITE_CHECKPOINT_TRUNCATE, nullptr,
                                nullptr);
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // Busy, or no room for the copy. The file works as it is, and the next open tries again.
  }
  file.admit_other_programs();
}

}  // namespace footpath::store
