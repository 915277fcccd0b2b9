#include "store/parts.hpp"

#include <xxhash.h>
#include <zstd.h>

#include <algorithm>

#include "error/error.hpp"
#include "store/store.hpp"

namespace footpath::store {
namespace {

constexpr std::size_t chunk_bytes = 1 << 20;
constexpr std::size_t chunks_per_stage = 8;
constexpr int compression_level = 1;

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

// A chunk is stored compressed only if that makes it shorter, which is how a reader tells.
std::vector<std::uint8_t> stored_form(Blob chunk) {
  std::vector<std::uint8_t> stored(chunk.size());
  const std::size_t size =
      ZSTD_compress(stored.data(), stored.size(), chunk.data(), chunk.size(), compression_level);
  if (ZSTD_isError(size) != 0 || size >= chunk.size()) return {chunk.begin(), chunk.end()};
  stored.resize(size);
  return stored;
}

// The bytes themselves are compared, so that a fit never takes over a damaged part.
bool holds(Connection& db, std::int64_t part, Blob bytes) {
  std::size_t number = 0;
  bool is_equal = true;
  const auto compare = [&](Blob chunk) {
    is_equal = is_equal && std::ranges::equal(chunk, chunk_of(bytes, number++));
  };
  return read_chunks(db, part, compare) && is_equal;
}

// 0 if there is none.
std::int64_t find_equal_part(Connection& db, Blob bytes, std::span<const std::int64_t> sums) try {
  for (Rows rows = db.query("SELECT id FROM parts WHERE size = ?", bytes.size()); rows.next();) {
    const std::int64_t part = rows.integer(0);
    if (std::ranges::equal(stored_checksums(db, part), sums) && holds(db, part, bytes)) return part;
  }
  return 0;
} catch (const Error& error) {
  if (error.code() != Code::damaged) throw;
  return 0;
}

}  // namespace

bool read_chunks(Connection& db, std::int64_t part, const std::function<void(Blob)>& take) {
  std::vector<std::uint8_t> plain;
  std::optional<std::size_t> left;
  Rows rows = db.query(
      "SELECT size, checksum, bytes FROM parts JOIN part_chunks ON part = id WHERE id = ?"
      " ORDER BY number",
      part);
  while (rows.next()) {
    if (!left) left = rows.integer(0);
    const std::size_t size = std::min(*left, chunk_bytes);
    Blob chunk = rows.blob(2);
    if (chunk.size() != size) {
      plain.resize(size);
      if (ZSTD_decompress(plain.data(), size, chunk.data(), chunk.size()) != size) return false;
      chunk = plain;
    }
    if (chunk_checksum(chunk) != rows.integer(1)) return false;
    take(chunk);
    *left -= size;
  }
  return left == 0;
}

std::optional<std::vector<std::uint8_t>> read_part(Connection& db, std::int64_t part) {
  std::vector<std::uint8_t> bytes;
  bytes.reserve(
      db.integer("SELECT min(size, count(*) * ?) FROM parts JOIN part_chunks ON part = id"
                 " WHERE id = ? AND size > 0",
                 chunk_bytes, part));
  const auto append = [&](Blob chunk) { bytes.insert(bytes.end(), chunk.begin(), chunk.end()); };
  if (!read_chunks(db, part, append)) return std::nullopt;
  return bytes;
}

std::vector<std::int64_t> stored_checksums(Connection& db, std::int64_t part) {
  std::vector<std::int64_t> sums;
  Rows rows = db.query("SELECT checksum FROM part_chunks WHERE part = ? ORDER BY number", part);
  while (rows.next()) sums.push_back(rows.integer(0));
  return sums;
}

std::vector<std::int64_t> checksums_of(Blob bytes) {
  std::vector<std::int64_t> sums(chunk_count(bytes));
  for (std::size_t at = 0; at < sums.size(); ++at) sums[at] = chunk_checksum(chunk_of(bytes, at));
  return sums;
}

void stage_part(Store& store, std::int64_t model, const ModelPart& part, Progress& progress) {
  const std::vector<std::int64_t> sums = checksums_of(part.bytes);
  std::int64_t id = find_equal_part(*Store::Reader(store), part.bytes, sums);
  bool is_stored = false;
  store.write([&](Connection& db) {
    // The last model that used it may have been dropped since.
    is_stored = db.integer("SELECT 1 FROM parts WHERE id = ?", id) != 0;
    if (!is_stored) {
      db.run("INSERT INTO parts VALUES (NULL, ?)", part.bytes.size());
      id = db.integer("SELECT last_insert_rowid()");
    }
    db.run("INSERT INTO model_parts VALUES (?, ?, ?, ?)", model, part.name, id, part.is_served);
  });
  // Others write while the next stage is compressed.
  for (std::size_t first = 0; !is_stored && first < sums.size(); first += chunks_per_stage) {
    progress.step("saving", first * chunk_bytes, part.bytes.size());
    std::vector<std::vector<std::uint8_t>> chunks(std::min(chunks_per_stage, sums.size() - first));
    for (std::size_t at = 0; at < chunks.size(); ++at) {
      chunks[at] = stored_form(chunk_of(part.bytes, first + at));
    }
    store.write([&](Connection& db) {
      for (std::size_t at = 0; at < chunks.size(); ++at) {
        db.run("INSERT INTO part_chunks VALUES (?, ?, ?, ?)", id, first + at, sums[first + at],
               Blob(chunks[at]));
      }
    });
  }
}

void delete_unused_parts(Connection& db) {
  db.run("DELETE FROM parts WHERE id NOT IN (SELECT part FROM model_parts)");
  db.run("DELETE FROM part_chunks WHERE part NOT IN (SELECT id FROM parts)");
}

}  // namespace footpath::store
