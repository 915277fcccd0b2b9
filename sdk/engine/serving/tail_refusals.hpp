// The dislikes that a tail has met and that still stand. It cannot take back what it has counted,
// but from then on it keeps the item out of that visitor's events.
#pragma once

#include <cstdint>
#include <footpath/model_bytes.hpp>
#include <footpath/wrapper/session_builder.hpp>
#include <map>
#include <utility>

#include "sessions/rules.hpp"
#include "store/arrivals.hpp"

namespace footpath::engine {

// It has a bounded size, and forgets the oldest.
class TailRefusals {
 public:
  TailRefusals() = default;
  explicit TailRefusals(fp::ModelReader& reader);
  void write(fp::ModelWriter& writer) const;

  // Takes in an event on the item with this number. Returns whether the item is then refused.
  bool note(const store::Arrival& arrival, std::uint32_t item, const sessions::Signal& signal);

  // The event, with the visitor's refused items out of what came before. Valid until the next call.
  fp_event without_refused(const fp_event& event, std::uint64_t visitor);

 private:
  void forget_older_half();

  std::map<std::pair<std::uint64_t, std::uint32_t>, std::int64_t> times_;  // by visitor and item
  fp::SessionBuilder sessions_;
  fp_query before_{};
};

}  // namespace footpath::engine
