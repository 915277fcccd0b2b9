// Which views models count, so that no one person can outweigh the others by repeating themselves.
#pragma once

#include <cstddef>
#include <cstdint>
#include <footpath/data.hpp>
#include <vector>

namespace footpath::sessions {

// Consecutive views of one session: events `first` to `last` - 1 of all the sessions' events.
struct Stretch {
  std::uint32_t session = 0;
  bool is_last = false;  // of its session
  std::uint64_t first = 0;
  std::uint64_t last = 0;
};

// A session's searches go with its last stretch.
fp::Texts searches_of(const fp_sessions& sessions, const Stretch& stretch);

// By event. Of one person's views of an item, the heaviest `max_views` count, and of equal ones the
// latest; 0 is no limit. The heaviest keeps its weight w, the others weigh at most 1 / w, but for
// heavy types in other sessions, and those left out weigh 0. A session without a user is a person.
std::vector<float> counted_weights(const fp_sessions& sessions, std::uint32_t item_count,
                                   std::size_t max_views);

// Cuts the sessions where a view weighs 0, since joining its neighbours would make a step that
// nobody took. Oldest first.
std::vector<Stretch> counted_stretches(const fp_sessions& sessions);

// Drops the stretches that the two lists have in common: those with the same user and content.
void drop_common(const fp_sessions& sessions, std::vector<Stretch>& stretches,
                 const fp_sessions& other_sessions, std::vector<Stretch>& other_stretches);

}  // namespace footpath::sessions
