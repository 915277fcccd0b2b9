// How one person's events on an item bear on each other. Their latest verdict on it stands, and a
// return or a removal from the cart cancels what it undoes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sessions/rules.hpp"
#include "store/digests.hpp"

namespace footpath::sessions {

// By event, with those marked that a later one cancels. The latest are cancelled first, so the end
// of a timeline gives the same as it does within the whole.
std::vector<Signal> read_signals(const store::Timeline& timeline, const Rules& rules);

// The items whose latest verdict is against them, sorted.
std::vector<store::ItemId> refused_items(const store::Timeline& timeline,
                                         std::span<const Signal> signals);
std::vector<store::ItemId> refused_items(const store::Feedback& feedback);
// The same, the latest first.
std::vector<store::ItemId> latest_refused_items(const store::Feedback& feedback);

// The items of which the person has kept none, and shown no interest since the return. Sorted.
std::vector<store::ItemId> returned_items(const store::Feedback& feedback,
                                          const store::Timeline& recent, const Rules& rules);

// `earlier_events` is how many of the person's events were stored before these.
store::Feedback feedback_of(const store::Timeline& timeline, const Rules& rules,
                            std::int64_t earlier_events = 0);

// Whether merging the feedback of more events gives that of all of them together. Their times do
// not matter, unless they could change what is cancelled.
bool can_merge(const store::Feedback& feedback, const store::Timeline& more, const Rules& rules);
void merge(store::Feedback& feedback, const store::Feedback& more);

std::span<const store::Action> actions_on(const store::Feedback& feedback, store::ItemId item);

// Changes when an event that counted no longer does, or the reverse. 0 if none was taken back.
std::int64_t retraction_mark(const store::Feedback& feedback);

// Which actions make an item seen: with no choice of types, those that show interest.
inline bool makes_seen(const store::Action& action, const TypeChoice& types) {
  return types.is_all() ? action.weight > 0 : types.has(action.type);
}

}  // namespace footpath::sessions
