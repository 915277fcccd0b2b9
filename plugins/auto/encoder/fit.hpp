// Learns the encoder and the items' embeddings together, by foretelling each next new item.
#pragma once

#include <footpath/host.hpp>
#include <span>
#include <vector>

#include "encoder.hpp"

namespace footpath::blend {

// Item i has number rows[i] of `embeddings`, which come as a first guess and are improved in place.
// Gives the encoder's parameters, or none if no sequence goes from one such item to another.
std::vector<float> fit_encoder(fp::Sessions sequences, std::span<const std::uint32_t> rows,
                               std::span<fp::Embedding> embeddings, const fp::Job& job);

}  // namespace footpath::blend
