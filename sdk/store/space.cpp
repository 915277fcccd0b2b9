#include "store/space.hpp"

#include <filesystem>

#include "error/error.hpp"
#include "store/backup.hpp"
#include "store/store.hpp"

namespace footpath::store {

Space read_space(Connection& db) {
  constexpr std::int64_t incremental = 2;
  const std::int64_t page_size = db.integer("PRAGMA page_size");
  const bool can_shrink = db.integer("PRAGMA auto_vacuum") == incremental;
  std::error_code no_log;
  const std::uintmax_t log = std::filesystem::file_size(db.path() + "-wal", no_log);
  return {.pages = page_size * db.integer("PRAGMA page_count"),
          .free_pages = can_shrink ? page_size * db.integer("PRAGMA freelist_count") : 0,
          .log = no_log ? 0 : static_cast<std::int64_t>(log)};
}

void give_back_free_pages(Store& store) {
  constexpr std::int64_t long_log = 4 << 20;
  Space space = read_space(*Store::Reader(store));
  if (space.free_pages < least_space_to_give_back && space.log < long_log) return;
  while (space.free_pages > 0) {
    store.write([&](Connection& db) {
      db.run_script("PRAGMA incremental_vacuum(2048)");
      space = read_space(db);
    });
    Store::let_others_write();
  }
  try {
    empty_log(store.path(), {});
  } catch (const Error& error) {
    // With a long reader in the way, the file gets shorter at a later checkpoint.
    if (error.code() != Code::busy) throw;
  }
}

}  // namespace footpath::store
