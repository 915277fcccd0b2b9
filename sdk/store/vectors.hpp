// Items' vectors. All in one database have one size and one origin.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "store/connection.hpp"
#include "store/records.hpp"

namespace footpath::store {

inline constexpr std::size_t max_vector_size = 16'384;

// The stored form: the largest magnitude as a float, then each number's share of it in 16 bits.
// No numbers give no bytes. Throws, naming the item, unless they are fit to be a vector.
std::string pack_vector(std::span<const float> numbers, std::string_view item);
std::size_t packed_size(std::string_view packed);

struct VectorSpace {
  std::size_t size = 0;  // 0 while no item has a vector
  std::string model;     // empty unless they are a named model's embeddings of the items' text
};

VectorSpace read_vector_space(Connection& db);
std::int64_t count_vectors(Connection& db);
// Throws unless vectors from `model` may join those in `space`.
void check_vector_model(const VectorSpace& space, std::string_view model);
// The same, and that the changes' vectors have the right size.
void check_vectors(Connection& db, std::span<const ItemChange> changes, std::string_view model);

// Empty if the item has none.
std::string read_packed_vector(Connection& db, ItemId item);
// Whether the item has a vector of that size.
bool read_vector(Connection& db, ItemId item, std::span<float> numbers);

// Takes what check_vectors() has passed, or no bytes to remove it. Returns whether it changed.
bool put_vector(Connection& db, ItemId item, std::string_view packed, std::int64_t revision,
                std::string_view model = "");
// Returns how many there were.
std::int64_t clear_vectors(Connection& db);

}  // namespace footpath::store
