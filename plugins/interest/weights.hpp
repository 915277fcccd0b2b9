// What the parts of a score weigh, where the lower layer has 1.
#pragma once

#include <algorithm>
#include <footpath/plugin.hpp>

#include "catalogue.hpp"
#include "groups.hpp"
#include "profile.hpp"

namespace interest {

struct Weights {
  float classes;
  float taste;
  float group_items;

  // Those that the user has set, and the usual ones for the rest.
  static Weights of_settings(const fp::Host& host);
  // The same, but the rest are chosen on held-out views. `groups` were fitted on all the views.
  static Weights fit(const fp::Host& host, const fp::View& view, const fp::Job& job,
                     const Catalogue& catalogue, const Groups& groups);
};

// The latent factors give way to a profile that says much: they count half at 40 terms.
inline float factor_share(const Layers& layers) {
  const float known = static_cast<float>(layers.terms.size()) / 40;
  return 1 / (1 + known * known);
}

// The factors reorder the items that the text has matched, and find no others. They lower a score
// to a tenth at most.
inline float added_by_factors(float matched, float affinity) {
  return matched <= 0 ? 0 : std::max(affinity, -0.9F * matched);
}

}  // namespace interest
