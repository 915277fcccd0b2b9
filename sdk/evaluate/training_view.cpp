#include "evaluate/training_view.hpp"

#include <algorithm>

namespace footpath::evaluate {

TrainingView::TrainingView(const fp_view& whole, std::span<const ItemFacts> facts,
                           std::span<const std::uint32_t> fitted_views)
    : whole_(whole),
      facts_(facts),
      numbers_(whole.item_count, FP_NONE),
      sessions_of_(whole.user_count) {
  const fp_sessions& all = *whole.sessions;
  std::vector<bool> viewed(whole.item_count);
  std::size_t events = 0;
  for (std::uint32_t session = 0; session < all.count; ++session) {
    if (fitted_views[session] == 0) continue;
    sessions_.push_back(session);
    for (std::uint32_t at = 0; at < fitted_views[session]; ++at, ++events) {
      const fp::Event event = fp::Session(&all, session)[at];
      viewed[event.item] = true;
      if (event.time >= FP_FIRST_TIME && (now_ == 0 || event.time > now_)) now_ = event.time;
    }
  }
  items_.reserve(whole.item_count);  // the view points into it
  for (std::uint32_t item = 0; item < whole.item_count; ++item) {
    if (viewed[item] || facts[item].is_there_unviewed) add_item(item);
  }
  fp::SessionBuilder kept;
  kept.reserve(sessions_.size(), events);
  for (const std::uint32_t number : sessions_) {
    const fp::Session session(&all, number);
    for (std::size_t at = 0; at < fitted_views[number]; ++at) {
      fp::Event event = session[at];
      event.item = numbers_[event.item];
      kept.add(event);
    }
    if (fitted_views[number] == session.size()) kept.add_searches(session.searches());
    if (session.user() != FP_NONE) sessions_of_[session.user()].push_back(kept.size());
    kept.end_session(users_.number(session.user()));
  }
  view_ = std::make_unique<fp::DerivedView>(fp::View(&whole), std::move(kept),
                                            fp::SourceNumbers{items_, users_.owners});
}

std::uint32_t TrainingView::add_item(std::uint32_t whole_item) {
  const auto number = static_cast<std::uint32_t>(items_.size());
  items_.push_back(whole_item);
  servable_.resize(number + 1);
  if (facts_[whole_item].servable) servable_.add(number);
  return numbers_[whole_item] = number;
}

std::span<const std::uint32_t> TrainingView::history_of(std::uint32_t whole_session) const {
  const std::uint32_t user = whole_.sessions->users[whole_session];
  if (user == FP_NONE) return {};
  const std::vector<std::uint32_t>& own = sessions_of_[user];
  return {own.begin(), std::ranges::partition_point(own, [&](std::uint32_t session) {
            return sessions_[session] < whole_session;
          })};
}

}  // namespace footpath::evaluate
