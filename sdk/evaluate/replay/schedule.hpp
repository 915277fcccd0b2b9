// Decides which views a replay fits on, and before which of the others it asks.
#pragma once

#include <cstdint>
#include <footpath/toolkit/event_stream.hpp>
#include <optional>
#include <span>
#include <vector>

#include "evaluate/split.hpp"

namespace footpath::evaluate {

// Items and sessions have their whole numbers.
struct Schedule {
  std::vector<fp::Arrival> arrivals;  // in order of time: the last few fitted, then all others
  std::size_t cut = 0;
  std::vector<std::uint32_t> fitted_views;  // by session
  std::vector<bool> is_asked;               // by replayed view
  Split split;                              // its one fold has each session with a replayed view

  [[nodiscard]] std::span<const fp::Arrival> fitted() const {
    return std::span(arrivals).first(cut);
  }
  [[nodiscard]] std::span<const fp::Arrival> replayed() const {
    return std::span(arrivals).subspan(cut);
  }
  [[nodiscard]] std::int64_t start() const { return arrivals[cut].view.time; }
};

inline std::uint32_t session_of(const fp::Arrival& arrival) { return arrival.session - 1; }

// Nothing if the views have no order in time, or leave nothing to fit on or to ask.
std::optional<Schedule> schedule_replay(const fp_view& whole, const Plan& plan);

}  // namespace footpath::evaluate
