// Checkpoints of the models' tails. They can be made again from the events, so any may be dropped.
#pragma once

#include <cstdint>
#include <vector>

#include "store/models.hpp"

namespace footpath::store {

// How far the checkpoint of this fit reaches under the present settings, or 0 if there is none.
std::int64_t checkpoint_sequence(Connection& db, const ModelRow& model);
std::vector<std::uint8_t> read_checkpoint(Connection& db, const ModelRow& model);

// Whether a tail that was begun at these revisions is still one of this file.
bool may_checkpoint(Connection& db, const ModelRow& model, const Revisions& begun);
void put_checkpoint(Connection& db, const ModelRow& model, std::int64_t sequence, Blob bytes);

// Makes every process go on from the checkpoints. Returns the new revision.
std::int64_t restart_tails(Connection& db);

}  // namespace footpath::store
