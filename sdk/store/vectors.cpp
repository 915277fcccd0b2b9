#include "store/vectors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "error/error.hpp"
#include "store/items.hpp"
#include "store/list_journal.hpp"

namespace footpath::store {
namespace {

using Share = std::int16_t;
constexpr double whole_share = std::numeric_limits<Share>::max();

// Five rows of this size fill a page. A whole vector of 1,024 numbers would leave half of one
// empty.
constexpr std::size_t piece_bytes = 780;
constexpr std::int64_t pieces_per_item = 256;
static_assert(sizeof(float) + max_vector_size * sizeof(Share) < piece_bytes * pieces_per_item);

std::int64_t first_piece(ItemId item) { return static_cast<std::int64_t>(item) * pieces_per_item; }

constexpr const char* how_to_change_models =
    "to change models, first remove them all with `footpath clear-vectors`";

}  // namespace

std::string pack_vector(std::span<const float> numbers, std::string_view item) {
  if (numbers.empty()) return "";
  const auto refusal = [&](Code code, std::string_view why) {
    return Error(code, fmt::format("the vector of the item \"{}\" {}", item, why));
  };
  if (numbers.size() > max_vector_size) {
    throw refusal(Code::limit,
                  fmt::format("has more than the limit of {} numbers", max_vector_size));
  }
  float largest = 0;
  for (const float& number : numbers) {
    if (!std::isfinite(number)) {
      throw refusal(Code::invalid_argument,
                    fmt::format("has {} as number {}", std::isnan(number) ? "NaN" : "infinity",
                                &number - numbers.data() + 1));
    }
    largest = std::max(largest, std::abs(number));
  }
  if (largest == 0) throw refusal(Code::invalid_argument, "is all zeros, so it has no direction");
  std::string packed(sizeof largest + (numbers.size() * sizeof(Share)), '\0');
  std::memcpy(packed.data(), &largest, sizeof largest);
  const double scale = whole_share / largest;
  for (std::size_t at = 0; at < numbers.size(); ++at) {
    const auto share = static_cast<Share>(std::lround(numbers[at] * scale));
    std::memcpy(&packed[sizeof largest + (at * sizeof share)], &share, sizeof share);
  }
  return packed;
}

std::size_t packed_size(std::string_view packed) {
  return packed.size() < sizeof(float) ? 0 : (packed.size() - sizeof(float)) / sizeof(Share);
}

VectorSpace read_vector_space(Connection& db) {
  Rows row = db.query(
      "SELECT vector_size, vector_model FROM items, site"
      " WHERE items.id = (SELECT min(id) FROM item_vectors) / ?",
      pieces_per_item);
  if (!row.next()) return {};
  return {static_cast<std::size_t>(row.integer(0)), std::string(row.text(1))};
}

std::int64_t count_vectors(Connection& db) {
  return db.integer("SELECT count(*) FROM items WHERE vector_size");
}

void check_vector_model(const VectorSpace& space, std::string_view model) {
  if (space.size == 0 || space.model == model) return;
  const auto origin = [](std::string_view name) {
    return name.empty() ? "supplied with items" : fmt::format("made by the model \"{}\"", name);
  };
  throw Error(Code::invalid_argument,
              fmt::format("the stored vectors were {}, and cannot be mixed with vectors {}; {}",
                          origin(space.model), origin(model), how_to_change_models));
}

void check_vectors(Connection& db, std::span<const ItemChange> changes, std::string_view model) {
  const auto size_in = [](const ItemChange& one) {
    return one.vector ? packed_size(*one.vector) : 0;
  };
  const auto first = std::ranges::find_if(changes, size_in);
  if (first == changes.end()) return;
  const VectorSpace space = read_vector_space(db);
  const std::size_t wanted = space.size == 0 ? size_in(*first) : space.size;
  for (const ItemChange& change : changes) {
    const std::size_t size = size_in(change);
    if (size == 0 || size == wanted) continue;
    throw Error(
        Code::invalid_argument,
        fmt::format("the vector of the item \"{}\" has a length of {}, but {}", change.item, size,
                    space.size == 0 ? fmt::format("that of \"{}\" has {}", first->item, wanted)
                                    : fmt::format("the stored vectors have {}; {}", wanted,
                                                  how_to_change_models)));
  }
  try {
    check_vector_model(space, model);
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("the item \"{}\": {}", first->item, error.what()));
  }
}

std::string read_packed_vector(Connection& db, ItemId item) {
  std::string packed;
  for (Rows rows = db.query("SELECT bytes FROM item_vectors WHERE id >= ? AND id < ? ORDER BY id",
                            first_piece(item), first_piece(item) + pieces_per_item);
       rows.next();) {
    const Blob piece = rows.blob(0);
    packed.append(reinterpret_cast<const char*>(piece.data()), piece.size());
  }
  return packed;
}

bool read_vector(Connection& db, ItemId item, std::span<float> numbers) {
  const std::string packed = read_packed_vector(db, item);
  if (packed.empty() || packed_size(packed) != numbers.size()) return false;
  float largest = 0;
  std::memcpy(&largest, packed.data(), sizeof largest);
  const double scale = largest / whole_share;
  for (std::size_t at = 0; at < numbers.size(); ++at) {
    Share share = 0;
    std::memcpy(&share, &packed[sizeof largest + (at * sizeof share)], sizeof share);
    numbers[at] = static_cast<float>(share * scale);
  }
  // Plugins are promised both.
  return std::ranges::all_of(numbers, [](float number) { return std::isfinite(number); }) &&
         std::ranges::any_of(numbers, [](float number) { return number != 0; });
}

bool put_vector(Connection& db, ItemId item, std::string_view packed, std::int64_t revision,
                std::string_view model) {
  if (packed == read_packed_vector(db, item)) return false;
  if (db.integer("SELECT min(id) FROM item_vectors") == 0) {
    db.run("UPDATE site SET vector_model = ?", OrNull{model});
  }
  db.run("UPDATE items SET vector_size = ?, vector_revision = ? WHERE id = ?", packed_size(packed),
         revision, item);
  std::int64_t id = first_piece(item);
  db.run("DELETE FROM item_vectors WHERE id >= ? AND id < ?", id, id + pieces_per_item);
  for (std::size_t at = 0; at < packed.size(); at += piece_bytes) {
    const std::string_view piece = packed.substr(at, piece_bytes);
    db.run("INSERT INTO item_vectors VALUES (?, ?)", id++,
           Blob(reinterpret_cast<const std::uint8_t*>(piece.data()), piece.size()));
  }
  return true;
}

std::int64_t clear_vectors(Connection& db) {
  db.run("DELETE FROM item_vectors");
  drop_replaced_vectors(db);
  return db.run(
      "UPDATE items SET vector_size = 0, vector_revision = ?1, content_revision = ?1, revision = ?1"
      " WHERE vector_size",
      advance_items_revision(db));
}

}  // namespace footpath::store
