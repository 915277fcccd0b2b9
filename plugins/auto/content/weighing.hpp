// Learns what each member's word on an item's content is worth, on items whose views are held out.
#pragma once

#include <vector>

#include "../fold.hpp"
#include "../report.hpp"

namespace footpath::blend {

// Sets the content_weight of the members that take new items. Takes out and returns those that find
// nothing to learn from on this site, as without attributes or vectors. They belong in reserve, and
// must not sway the rest of the fit.
std::vector<MemberSpec> weigh_by_content(TrainingContext& context, Ensemble& ensemble,
                                         Report& report);

}  // namespace footpath::blend
