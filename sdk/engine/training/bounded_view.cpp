#include "engine/training/bounded_view.hpp"

#include <algorithm>

namespace footpath::engine {

fp::SessionBuilder lay_out_stretches(const fp_sessions& sessions,
                                     std::span<const sessions::Stretch> stretches,
                                     UserNumbers& users) {
  fp::SessionBuilder arrays;
  std::uint64_t views = 0;
  for (const sessions::Stretch& stretch : stretches) views += stretch.last - stretch.first;
  arrays.reserve(stretches.size(), views);
  for (const sessions::Stretch& stretch : stretches) {
    for (auto at = stretch.first; at < stretch.last; ++at) arrays.add(fp::event_at(sessions, at));
    arrays.add_searches(sessions::searches_of(sessions, stretch));
    arrays.end_session(users.number(sessions.users[stretch.session]));
  }
  return arrays;
}

BoundedView::BoundedView(const fp_view& source, std::size_t max_views) : raw_(source) {
  fp_sessions all = *source.sessions;
  const auto weights = sessions::counted_weights(all, source.item_count, max_views);
  if (std::equal(weights.begin(), weights.end(), all.weights)) return;
  all.weights = weights.data();

  const auto stretches = sessions::counted_stretches(all);
  fp::SessionBuilder counted = lay_out_stretches(all, stretches, users_);
  origins_.reserve(stretches.size());
  for (const sessions::Stretch& stretch : stretches) origins_.push_back(stretch.first);
  whole_users_.reserve(all.count);
  for (const std::uint32_t user : std::span(all.users, all.count)) {
    whole_users_.push_back(users_.number(user));
  }
  whole_ = *source.sessions;
  whole_.users = whole_users_.data();

  raw_ = *counted_
              .emplace(fp::View(&source), std::move(counted),
                       fp::SourceNumbers{.users = users_.owners})
              .raw();
  raw_.whole = &whole_;
  raw_.origins = origins_.data();
}

}  // namespace footpath::engine
