// Asks before each of the latest views, as an application would. evaluate/replay/ carries it out.
#include "evaluate/protocols/protocol.hpp"

namespace footpath::evaluate {

Protocol replay_protocol() {
  return {
      .name = "replay",
      .k = 10,
      .keep_seen = false,
      .needs_history = true,
      .needs = "views with times: earlier ones to fit on, and a later one that is new to its user"};
}

}  // namespace footpath::evaluate
