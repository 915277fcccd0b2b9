#include "engine/privacy/state_folders.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "store/lock_in_time.hpp"

namespace footpath::engine {
namespace {

std::vector<std::filesystem::path> subfolders(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> found;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.is_directory()) found.push_back(entry.path());
  }
  return found;
}

void forget_in_file(const std::filesystem::path& path, std::span<const std::string> users,
                    store::Erased& erased) {
  if (!std::filesystem::exists(path)) return;
  store::Store store(path.string(), {.create = false});
  store::erase_users(store, users, erased);
  store::sweep_items(store);
  store::scrub_if_due(store);
}

}  // namespace

void forget_in_state(Engine& engine, const std::string& folder, std::span<const std::string> users,
                     store::Erased& erased) try {
  if (!std::filesystem::is_directory(folder)) {
    engine.warnings.add(fmt::format(
        "nothing was erased from {}, which is not there; correct the setting state_folders",
        folder));
    return;
  }
  const FileLock lock =
      store::lock_in_time(folder + "/lock", engine.store.busy_timeout(), "a Dask run");
  for (const auto& run : subfolders(folder)) {
    if (!run.filename().string().starts_with("run-")) continue;
    // It knows every item's visitors, so it decides which items go.
    erased.remote_items.clear();
    forget_in_file(run / "site.db", users, erased);
    for (const auto& part : subfolders(run)) {
      // Counts hold steps, and every item's id. The next run makes them again.
      std::filesystem::remove(part / "counts");
      forget_in_file(part / "events.db", users, erased);
    }
  }
} catch (const std::filesystem::filesystem_error& error) {
  throw Error(Code::io, fmt::format("{}: {}", error.path1().string(), error.code().message()));
}

}  // namespace footpath::engine
