// Writes the model: the traits, each item's views, and a row of traits for each item.
#pragma once

#include <footpath/data.hpp>
#include <footpath/host.hpp>

namespace affinity {

inline constexpr const char* kFormat = "affinity/1";

void fit_model(const fp::View& view, const fp::Job& job);

}  // namespace affinity
