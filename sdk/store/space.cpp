#include "store/space.hpp"

#include <filesystem>

namespace footpath::store {

Space read_space(Connection& db) {
  const std::int64_t page_size = db.integer("PRAGMA page_size");
  std::error_code no_log;
  const std::uintmax_t log = std::filesystem::file_size(db.path() + "-wal", no_log);
  return {.pages = page_size * db.integer("PRAGMA page_count"),
          .free_pages = page_size * db.integer("PRAGMA freelist_count"),
          .models = db.integer("SELECT sum(size) FROM parts"),
          .log = no_log ? 0 : static_cast<std::int64_t>(log)};
}

}  // namespace footpath::store
