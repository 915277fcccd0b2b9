// The rules for a list of hits, which hold before a tail is started and after. Each throws if
// broken.
#pragma once

#include "conformance/site.hpp"
#include "host/model.hpp"

namespace footpath::conformance {

void expect_ties_in_order(const host::Model& model, const Probes& probes);
void expect_stable_prefixes(const host::Model& model, const Probes& probes);
void expect_to_heed_mask(const host::Model& model, const Probes& probes);
void expect_explanations(const host::Model& model, const Probes& probes);

}  // namespace footpath::conformance
