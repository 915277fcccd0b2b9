// The parts of models: immutable bytes in checked chunks, stored once however many models use them.
#pragma once

#include <cstdint>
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
};

// Nothing if the part is damaged or lost.
std::optional<std::vector<std::uint8_t>> read_part(Connection& db, std::int64_t part);

// Gives the model an equal part that is stored already, or else writes one in short stages.
void stage_part(Store& store, std::int64_t model, const ModelPart& part, Progress& progress);

void delete_unused_parts(Connection& db);

}  // namespace footpath::store
