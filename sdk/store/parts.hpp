// The parts of models: immutable bytes in checked and compressed chunks, stored once however many
// models use them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "error/progress.hpp"
#include "store/connection.hpp"

namespace footpath::store {

class Store;

struct ModelPart {
  std::string name;
  Blob bytes;
  bool is_served = true;  // or else only an update reads it
};

// Calls take(bytes) for each chunk in order. Returns false if the part is damaged or lost.
[[nodiscard]] bool read_chunks(Connection& db, std::int64_t part,
                               const std::function<void(Blob)>& take);
// Nothing if the part is damaged or lost.
std::optional<std::vector<std::uint8_t>> read_part(Connection& db, std::int64_t part);

// Those of its chunks, which tell a part's content without reading it.
std::vector<std::int64_t> stored_checksums(Connection& db, std::int64_t part);
std::vector<std::int64_t> checksums_of(Blob bytes);

// Gives the model an equal part that is stored already, or else writes one in short stages.
void stage_part(Store& store, std::int64_t model, const ModelPart& part, Progress& progress);

void delete_unused_parts(Connection& db);

}  // namespace footpath::store
