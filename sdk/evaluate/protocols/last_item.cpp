// Holds out each session's last view, so that every session weighs the same.
#include "evaluate/protocols/protocol.hpp"

namespace footpath::evaluate {
namespace {

std::vector<Cut> all_but_last(std::uint64_t length) {
  if (length < 2) return {};
  return {{length - 1, 1}};
}

}  // namespace

Protocol last_item_protocol() { return {.name = "last", .cuts = all_but_last}; }

}  // namespace footpath::evaluate
