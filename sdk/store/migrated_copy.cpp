#include "store/migrated_copy.hpp"

#include <filesystem>

namespace footpath::store {

MigratedCopy::MigratedCopy(Connection& original, std::span<const Migration> steps) {
  const std::string path = make_temporary_file();
  try {
    const auto open_copy = [&] {
      auto copy = std::make_unique<Connection>(path, Connection::Access::write,
                                               std::chrono::milliseconds());
      copy->run_script("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF");
      return copy;
    };
    {
      const Transaction snapshot(original, Transaction::Kind::read);
      state_ = state_of(original);
      Progress unwatched;
      open_copy()->copy_from(original, unwatched, "copying");
    }
    prepare_schema(*open_copy(), false, steps);
    file_.emplace(path);
  } catch (...) {
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
    throw;
  }
}

// The counters only rise, so their sum changes with any of them.
MigratedCopy::State MigratedCopy::state_of(Connection& original) {
  return {original.integer("PRAGMA user_version"),
          original.integer(
              "SELECT sequence + items + models + settings + types + rewrites FROM revisions")};
}

std::unique_ptr<Connection> MigratedCopy::connect() const {
  return std::make_unique<Connection>(file_->path(), Connection::Access::immutable,
                                      std::chrono::milliseconds());
}

}  // namespace footpath::store
