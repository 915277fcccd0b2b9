#include "engine/training/session_pile.hpp"

#include <algorithm>

#include "error/error.hpp"

namespace footpath::engine {

std::uint32_t UserNumbers::number(std::uint32_t owner) {
  if (owner == FP_NONE) return FP_NONE;
  if (owner >= by_owner.size()) by_owner.resize(owner + 1, FP_NONE);
  if (by_owner[owner] == FP_NONE) {
    by_owner[owner] = static_cast<std::uint32_t>(owners.size());
    owners.push_back(owner);
  }
  return by_owner[owner];
}

void SessionPile::add(std::uint32_t owner, std::span<const sessions::Session> sessions) {
  const std::size_t first = events_.size();
  for (const sessions::Session& session : sessions) {
    sessions_.push_back({session.views.front().time,
                         {events_.size(), session.views.size()},
                         {searches_.size(), session.searches.size()},
                         owner,
                         static_cast<std::uint32_t>(batches_.size())});
    for (const sessions::PageView& view : session.views) {
      events_.push_back(view.numbered(numbering_.number(view.item)));
      if (events_.back().item == FP_NONE) {
        throw Error(Code::damaged,
                    "an event's item is missing; restore the database from a backup");
      }
    }
    searches_.insert(searches_.end(), session.searches.begin(), session.searches.end());
  }
  batches_.push_back({first, events_.size() - first});
}

void SessionPile::require_support(std::size_t min_support, std::size_t min_length) {
  if (min_support <= 1) return;
  std::vector<std::size_t> support(numbering_.size());
  std::vector<const Piled*> counted_in(numbering_.size());
  const auto events_of = [&](const Piled& session) {
    return std::span(events_).subspan(session.events.first, session.events.size);
  };
  for (const Piled& session : sessions_) {
    for (const fp::Event& event : events_of(session)) {
      if (std::exchange(counted_in[event.item], &session) != &session) ++support[event.item];
    }
  }
  for (Piled& session : sessions_) {
    const auto events = events_of(session);
    session.events.size -= std::ranges::remove_if(events, [&](const fp::Event& event) {
                             return support[event.item] < min_support;
                           }).size();
    session.start = events.front().time;
  }
  std::erase_if(sessions_, [&](const Piled& session) { return session.events.size < min_length; });
}

std::partial_ordering SessionPile::compare(Range a, Range b) const {
  const fp::Event* all = events_.data();
  return std::lexicographical_compare_three_way(all + a.first, all + a.first + a.size,
                                                all + b.first, all + b.first + b.size);
}

// Users' names are no tie-break: a visitor's name depends on the database's key.
bool SessionPile::comes_before(const Piled& a, const Piled& b) const {
  if (a.start != b.start) return a.start < b.start;
  if (const auto order = compare(a.events, b.events); order != 0) return order < 0;
  if ((a.owner == FP_NONE) != (b.owner == FP_NONE)) return b.owner == FP_NONE;
  if (a.batch != b.batch) {
    if (const auto order = compare(batches_[a.batch], batches_[b.batch]); order != 0)
      return order < 0;
  }
  const auto searches = std::span(searches_);
  return std::ranges::lexicographical_compare(searches.subspan(a.searches.first, a.searches.size),
                                              searches.subspan(b.searches.first, b.searches.size));
}

fp::SessionBuilder SessionPile::lay_out(UserNumbers& users) && {
  std::ranges::stable_sort(sessions_,
                           [&](const Piled& a, const Piled& b) { return comes_before(a, b); });
  fp::SessionBuilder arrays;
  arrays.reserve(sessions_.size(), events_.size());
  for (const Piled& session : sessions_) {
    for (const fp::Event& event :
         std::span(events_).subspan(session.events.first, session.events.size)) {
      arrays.add(event);
    }
    for (std::string& search :
         std::span(searches_).subspan(session.searches.first, session.searches.size)) {
      arrays.add_search(std::move(search));
    }
    arrays.end_session(users.number(session.owner));
  }
  events_ = std::vector<fp::Event>();
  sessions_ = std::vector<Piled>();
  return arrays;
}

}  // namespace footpath::engine
