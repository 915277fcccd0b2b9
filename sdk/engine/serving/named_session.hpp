// Makes the session that a query names with session_id the live one.
#pragma once

#include <memory>
#include <span>

#include "engine/serving/serving.hpp"

namespace footpath::engine {

struct NamedSession {
  // The user's state, with the session's events in its feedback.
  std::shared_ptr<const UserState> state;
  // The time of its first event, or `never` if none of them counts. Otherwise it is the
  // state's last session, and is in none of the others.
  std::int64_t start = store::never;
};

// `user` may be null. `session` is the lease's session_state(), and `continuation` was viewed next.
NamedSession join_session(const Serving::Lease& lease, const UserState* user,
                          const UserState& session, std::span<const ItemId> continuation,
                          const sessions::TypeChoice& types);

}  // namespace footpath::engine
