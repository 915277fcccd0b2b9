#include "evaluate/replay/histories.hpp"

#include <algorithm>
#include <footpath/toolkit/event_stream.hpp>
#include <utility>

#include "engine/serving/user_cache.hpp"
#include "error/error.hpp"

namespace footpath::evaluate {

Histories::Histories(const fp_view& whole, std::span<const std::uint32_t> fitted_views)
    : whole_(&whole), shown_(fitted_views.begin(), fitted_views.end()) {
  for (const fp::Session session : whole_.sessions()) {
    if (shown_[session.index()] < session.size()) people_.try_emplace(person_of(session.index()));
  }
  for (const fp::Session session : whole_.sessions()) {
    const auto found = people_.find(person_of(session.index()));
    if (found == people_.end() || shown_[session.index()] == 0) continue;
    const fp::Items items = session.items().first(shown_[session.index()]);
    found->second.sessions.push_back(session.index());
    found->second.seen.insert(items.begin(), items.end());
  }
}

std::uint64_t Histories::person_of(std::uint32_t session) const {
  const std::uint32_t user = whole_.sessions()[session].user();
  return user == FP_NONE ? (std::uint64_t{1} << 32U) + session : user;
}

bool Histories::add_next_view(std::uint32_t session) {
  Person& person = people_.at(person_of(session));
  if (person.sessions.empty() || person.sessions.back() != session) {
    if (shown_[session] > 0) std::erase(person.sessions, session);
    person.sessions.push_back(session);
  }
  return person.seen.insert(whole_.sessions()[session][shown_[session]++].item).second;
}

void Histories::remove_seen(std::uint32_t session, const TrainingView& training,
                            engine::ItemMask& mask) const {
  for (const std::uint32_t item : people_.at(person_of(session)).seen) {
    mask.remove(training.number(item));
  }
}

void Histories::add_latest_views(const Person& person, const TrainingView& training) {
  std::size_t first = person.sessions.size();
  std::size_t views = 0;
  while (first > 0 && views < engine::max_query_events) views += shown_[person.sessions[--first]];
  std::size_t excess = views - std::min<std::size_t>(views, engine::max_query_events);
  for (const std::uint32_t number : std::span(person.sessions).subspan(first)) {
    const fp::Session session = whole_.sessions()[number];
    // Searches have no times, so only those of a session that is over are sure to be past.
    const bool is_over = number != person.sessions.back() && shown_[number] == session.size();
    if (is_over && excess == 0) visits_.add_searches(session.searches());
    for (std::size_t at = std::exchange(excess, 0); at < shown_[number]; ++at) {
      fp::Event event = session[at];
      event.item = training.number(event.item);
      visits_.add(event);
    }
    visits_.end_session(0);
  }
}

fp_query Histories::query_of(std::uint32_t session, const TrainingView& training,
                             std::int64_t now) {
  const Person& person = people_.at(person_of(session));
  fp_query query{.size = sizeof(fp_query), .registration = "", .now = now};
  visits_.clear();
  if (person.sessions.empty()) {
    visits_.end_session();
  } else {
    add_latest_views(person, training);
    const std::uint32_t last = person.sessions.back();
    const std::int64_t end = whole_.sessions()[last][shown_[last] - 1].time;
    if (fp::has_ended(end, now, whole_.session_gap())) query.flags = FP_QUERY_NEXT_SESSION;
  }
  query.visits = visits_.raw();
  if (const std::uint32_t user = whole_.sessions()[session].user(); user != FP_NONE) {
    query.registration = whole_.raw()->registration(whole_.raw(), user);
    if (query.registration == nullptr) {
      throw Error(Code::io, "a user's registration text cannot be read");
    }
  }
  return query;
}

}  // namespace footpath::evaluate
