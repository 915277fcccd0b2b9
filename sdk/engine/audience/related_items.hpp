// The items that point to a wish for another, whether or not a model has been fitted.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/site/snapshot.hpp"

namespace footpath::engine {

// One person's interest in one item; below 0 if they refused it.
struct Interest {
  ItemId item;
  float strength;
};

// By ItemId: 1 for the item itself, and 0 for all but its nearest. Those are the items that the
// same people took up and, while few have, those that are described alike.
std::vector<double> relatedness(const Snapshot& snapshot, ItemId item,
                                std::span<const std::vector<Interest>> people, Progress& progress);

}  // namespace footpath::engine
