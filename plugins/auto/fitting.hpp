// Fits all the parts of the blend's model, and writes it.
#pragma once

#include <vector>

#include "stored_blend.hpp"

namespace footpath::blend {

// Gives the ensemble that it found among `members`.
Ensemble fit_blend(const fp::Host& host, const fp::View& view, std::vector<MemberSpec> members,
                   const fp::Job& job);

// Keeps the ensemble and the tail's ranker.
void update_blend(const fp::Host& host, const StoredBlend& earlier, const fp::Change& change,
                  const fp::Job& job);

}  // namespace footpath::blend
