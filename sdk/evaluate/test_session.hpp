// Replays a held-out session, and makes the queries that serving would make of it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "evaluate/plan.hpp"
#include "evaluate/training_view.hpp"

namespace footpath::evaluate {

class TestSession {
 public:
  TestSession(const TrainingView& training, const Plan& plan, std::uint32_t whole_session);

  // The query after the session's first `shown` views, which may not fall from call to call.
  // It is valid until the next call.
  [[nodiscard]] fp_query query_after(std::uint64_t shown);
  // As the protocol arranges them.
  [[nodiscard]] std::span<const fp::Event> events() const { return events_; }
  [[nodiscard]] const engine::ItemMask& allowed() const { return allowed_; }

 private:
  void add_history(std::uint64_t room);

  const TrainingView& training_;
  const bool keep_seen_;
  const std::vector<fp::Event> events_;
  std::uint64_t shown_ = 0;
  bool as_user_ = false;
  std::span<const std::uint32_t> history_;
  const char* registration_ = "";
  engine::ItemMask allowed_;
  fp::SessionBuilder sessions_;
};

}  // namespace footpath::evaluate
