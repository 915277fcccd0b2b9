#include "store/parts.hpp"

#include <xxhash.h>

#include <algorithm>

#include "error/error.hpp"
#include "platform/large_pages.hpp"
#include "store/store.hpp"

namespace footpath::store {
namespace {

constexpr std::size_t chunk_bytes = 1 << 20;
constexpr std::size_t chunks_per_stage = 8;

std::int64_t chunk_checksum(Blob bytes) {
  return static_cast<std::int64_t>(XXH3_64bits(bytes.data(), bytes.size()));
}

// An empty part has one chunk too, so that a part with none is known to be lost.
std::size_t chunk_count(Blob bytes) {
  return std::max<std::size_t>(1, (bytes.size() + chunk_bytes - 1) / chunk_bytes);
}

Blob chunk_of(Blob bytes, std::size_t number) {
  const Blob rest = bytes.subspan(number * chunk_bytes);
  return rest.first(std::min(rest.size(), chunk_bytes));
}

bool holds(Connection& db, std::int64_t part, Blob bytes) {
  for (std::size_t number = 0; number < chunk_count(bytes); ++number) {
    const Blob chunk = chunk_of(bytes, number);
    Rows row =
        db.query("SELECT bytes FROM part_chunks WHERE part = ? AND number = ? AND checksum = ?",
                 part, number, chunk_checksum(chunk));
    if (!row.next() || !std::ranges::equal(row.blob(0), chunk)) return false;
  }
  return true;
}

// The bytes themselves are compared, so that a fit never takes over a damaged part. 0 if none.
std::int64_t find_equal_part(Connection& db, Blob bytes) try {
  for (Rows rows = db.query("SELECT id FROM parts WHERE size = ?", bytes.size()); rows.next();) {
    if (holds(db, rows.integer(0), bytes)) return rows.integer(0);
  }
  return 0;
} catch (const Error& error) {
  if (error.code() != Code::damaged) throw;
  return 0;
}

}  // namespace

std::optional<std::vector<std::uint8_t>> read_part(Connection& db, std::int64_t part) {
  std::vector<std::uint8_t> bytes;
  bytes.reserve(db.integer("SELECT sum(length(bytes)) FROM part_chunks WHERE part = ?", part));
  prefer_large_pages(bytes.data(), bytes.capacity());
  std::optional<std::size_t> size;
  Rows rows = db.query(
      "SELECT size, checksum, bytes FROM parts JOIN part_chunks ON part = id WHERE id = ?"
      " ORDER BY number",
      part);
  while (rows.next()) {
    const Blob chunk = rows.blob(2);
    if (chunk_checksum(chunk) != rows.integer(1)) return std::nullopt;
    bytes.insert(bytes.end(), chunk.begin(), chunk.end());
    size = rows.integer(0);
  }
  if (bytes.size() != size) return std::nullopt;
  return bytes;
}

void stage_part(Store& store, std::int64_t model, const ModelPart& part, Progress& progress) {
  std::int64_t id = find_equal_part(*Store::Reader(store), part.bytes);
  bool is_stored = false;
  store.write([&](Connection& db) {
    // The last model that used it may have been dropped since.
    is_stored = db.integer("SELECT 1 FROM parts WHERE id = ?", id) != 0;
    if (!is_stored) {
      db.run("INSERT INTO parts VALUES (NULL, ?)", part.bytes.size());
      id = db.integer("SELECT last_insert_rowid()");
    }
    db.run("INSERT INTO model_parts VALUES (?, ?, ?)", model, part.name, id);
  });
  const std::size_t chunks = is_stored ? 0 : chunk_count(part.bytes);
  for (std::size_t first = 0; first < chunks; first += chunks_per_stage) {
    if (first > 0) Store::let_others_write();
    progress.step("saving", first * chunk_bytes, part.bytes.size());
    store.write([&](Connection& db) {
      for (auto number = first; number < std::min(chunks, first + chunks_per_stage); ++number) {
        const Blob chunk = chunk_of(part.bytes, number);
        db.run("INSERT INTO part_chunks VALUES (?, ?, ?, ?)", id, number, chunk_checksum(chunk),
               chunk);
      }
    });
  }
}

void delete_unused_parts(Connection& db) {
  db.run("DELETE FROM parts WHERE id NOT IN (SELECT part FROM model_parts)");
  db.run("DELETE FROM part_chunks WHERE part NOT IN (SELECT id FROM parts)");
}

}  // namespace footpath::store
