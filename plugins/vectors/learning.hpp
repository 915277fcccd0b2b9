// Learns from what people viewed which directions of the vectors matter.
#pragma once

#include <footpath/host.hpp>
#include <footpath/json_writer.hpp>

#include "preference.hpp"

namespace vectors {

// Adds the weights of the parts to `report`, an open object.
Preference learn_preference(const fp::Host& host, const fp::View& view, const fp::Job& job,
                            const Table& table, fp::Json& report);

}  // namespace vectors
