#include "store/model_cache.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <vector>

#include "error/error.hpp"
#include "platform/mapped_file.hpp"
#include "store/lock_in_time.hpp"
#include "store/parts.hpp"
#include "store/store.hpp"

namespace footpath::store {
namespace {

constexpr const char* lock_suffix = "-caching";
constexpr const char* cache_infix = "-model.";
constexpr std::size_t least_cached_bytes = 4 << 20;  // a smaller model is read in a moment
constexpr std::size_t part_alignment = 64;

// A cache holds a model's served parts end to end, in order of name.
struct CacheLayout {
  struct Part {
    std::string name;
    std::int64_t id;
    std::size_t offset;
    std::size_t size;
    std::vector<std::int64_t> checksums;
  };

  CacheLayout(const Store& store, Connection& db, std::int64_t model) {
    std::vector<std::int64_t> content;
    Rows rows = db.query(
        "SELECT name, part, size FROM model_parts LEFT JOIN parts ON id = part"
        " WHERE model = ? AND served ORDER BY name",
        model);
    while (rows.next()) {
      const Part& part = parts.emplace_back(
          Part{std::string(rows.text(0)), rows.integer(1), size + (-size % part_alignment),
               static_cast<std::size_t>(rows.integer(2)), stored_checksums(db, rows.integer(1))});
      size = part.offset + part.size;
      content.push_back(rows.integer(2));
      content.insert(content.end(), part.checksums.begin(), part.checksums.end());
    }
    digest = XXH3_64bits(content.data(), content.size() * sizeof(std::int64_t));
    path = fmt::format("{}{}{:016x}", store.path(), cache_infix, digest);
  }

  std::vector<Part> parts;
  std::size_t size = 0;
  std::uint64_t digest;
  std::string path;
};

// Whoever has verified a cache sets the fraction of a second in its time of change to this. Any
// write, or a copy, gives it another.
std::filesystem::file_time_type verified_time(const CacheLayout& layout,
                                              std::filesystem::file_time_type changed) {
  const std::uint64_t mark = layout.digest ^ file_id(layout.path).value_or(FileId()).inode;
  return std::chrono::floor<std::chrono::seconds>(changed) +
         std::chrono::nanoseconds(1 + (mark % 999'999'999));
}

bool matches(const CacheLayout& layout, Blob bytes) {
  return bytes.size() == layout.size &&
         std::ranges::all_of(layout.parts, [&](const CacheLayout::Part& part) {
           return checksums_of(bytes.subspan(part.offset, part.size)) == part.checksums;
         });
}

// Empty if it is missing or wrong.
SharedBytes map_cache(const CacheLayout& layout) {
  SharedBytes bytes = map_file(layout.path);
  std::error_code failure;
  const auto changed = std::filesystem::last_write_time(layout.path, failure);
  if (failure || bytes.size() != layout.size) return {};
  if (changed == verified_time(layout, changed)) return bytes;
  if (!matches(layout, bytes)) return {};
  // Where this fails, as on a read-only mount, each process verifies the file for itself.
  std::filesystem::last_write_time(layout.path, verified_time(layout, changed), failure);
  return bytes;
}

FileLock lock_caches(const std::string& database, std::chrono::milliseconds timeout) {
  return lock_in_time(database + lock_suffix, timeout, "the caching of a model");
}

std::vector<std::string> list_caches(const std::string& database) {
  std::vector<std::string> paths;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(
           std::filesystem::path(database).parent_path(), unreadable)) {
    const std::string path = entry.path().string();
    if (!path.starts_with(database + cache_infix)) continue;
    const std::string rest = path.substr(database.size() + std::string_view(cache_infix).size());
    const bool is_digest =
        rest.size() == 16 && rest.find_first_not_of("0123456789abcdef") == std::string::npos;
    if (is_digest || rest == "new") paths.push_back(path);
  }
  return paths;
}

void remove_cache(const std::string& path) {
  std::error_code failure;
  std::filesystem::remove(path, failure);
  if (failure) fail_on_file(path, "remove", failure.value());
}

// Returns false if the model is damaged.
bool write_cache(Connection& db, const CacheLayout& layout, const std::string& draft,
                 const std::string& database) {
  remove_cache(draft);
  Descriptor file(draft, Descriptor::Access::create, database);
  for (const CacheLayout::Part& part : layout.parts) {
    auto offset = static_cast<std::int64_t>(part.offset);
    const auto write = [&](Blob chunk) {
      file.write(chunk, std::exchange(offset, offset + std::ssize(chunk)));
    };
    if (!read_chunks(db, part.id, write)) return false;
  }
  file.truncate(static_cast<std::int64_t>(layout.size));
  file.sync();  // or a power cut could leave the mark of a verified file on other bytes
  return true;
}

}  // namespace

void try_to_cache_model(Store& store, std::int64_t model) try {
  const Store::Reader reader(store);
  if (!may_write_to(store.path()) || CacheLayout(store, *reader, model).size < least_cached_bytes) {
    return;
  }
  // The model is read under the lock. So if it is erased, either that shows here, or the removal of
  // its cache comes after this.
  const FileLock lock = lock_caches(store.path(), store.busy_timeout());
  const Transaction snapshot(*reader, Transaction::Kind::read);
  const CacheLayout layout(store, *reader, model);
  if (layout.parts.empty() || !may_make_file_of(layout.size) || matches(layout, map_cache(layout)))
    return;
  const std::string draft = store.path() + cache_infix + "new";
  std::error_code ignored;
  try {
    if (write_cache(*reader, layout, draft, store.path())) {
      std::filesystem::rename(draft, layout.path, ignored);
      map_cache(layout);
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // The disk may be full.
  }
  std::filesystem::remove(draft, ignored);
} catch (const Error&) {  // NOLINT(bugprone-empty-catch)
  // The model can be read without it.
}

std::optional<ServedParts> open_served_parts(Store& store, Connection& db, std::int64_t model) {
  const CacheLayout layout(store, db, model);
  SharedBytes mapped;
  if (layout.size >= least_cached_bytes) {
    mapped = map_cache(layout);
    if (mapped.empty()) {
      try_to_cache_model(store, model);
      mapped = map_cache(layout);
    }
  }
  ServedParts parts;
  for (const CacheLayout::Part& part : layout.parts) {
    if (!mapped.empty()) {
      parts[part.name] = mapped.slice(part.offset, part.size);
    } else if (auto bytes = read_part(db, part.id)) {
      parts[part.name] = std::move(*bytes);
    } else {
      return std::nullopt;
    }
  }
  return parts;
}

void check_cache(const Store& store, Connection& db, std::int64_t model) {
  const CacheLayout layout(store, db, model);
  const SharedBytes trusted = map_cache(layout);
  if (trusted.empty() || matches(layout, trusted)) return;
  throw Error(
      Code::damaged,
      fmt::format("the cache {} is damaged; delete it, and it is written again", layout.path));
}

void remove_unused_caches(Store& store) {
  // One that is being written has no name yet, but its lock has.
  if (list_caches(store.path()).empty() && !file_id(store.path() + lock_suffix)) return;
  const FileLock lock = lock_caches(store.path(), store.busy_timeout());
  std::set<std::string> used;
  const Store::Reader reader(store);
  for (Rows models = (*reader).query("SELECT id FROM models"); models.next();) {
    used.insert(CacheLayout(store, *reader, models.integer(0)).path);
  }
  for (const std::string& path : list_caches(store.path())) {
    if (!used.contains(path)) remove_cache(path);
  }
}

void remove_all_caches(const std::string& database, Progress& progress) {
  const FileLock lock(database + lock_suffix, [&] { progress.step("waiting", 0, 0); });
  for (const std::string& path : list_caches(database)) remove_cache(path);
}

}  // namespace footpath::store
