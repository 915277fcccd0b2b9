// The view that plugins fit on: the sessions, less what one user repeats too often.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/training/session_pile.hpp"
#include "host/view.hpp"
#include "sessions/stretches.hpp"

namespace footpath::engine {

// Each stretch as a session. `users` numbers the users anew, as they are met.
fp::SessionBuilder lay_out_stretches(const fp_sessions& sessions,
                                     std::span<const sessions::Stretch> stretches,
                                     UserNumbers& users);

// `source` must outlive it.
class BoundedView {
 public:
  BoundedView(const fp_view& source, std::size_t max_views);
  BoundedView(const BoundedView&) = delete;
  BoundedView& operator=(const BoundedView&) = delete;
  ~BoundedView() = default;

  [[nodiscard]] const fp_view& raw() const { return raw_; }
  [[nodiscard]] std::uint32_t source_user(std::uint32_t user) const {
    return raw_.whole == nullptr ? user : users_.owners[user];
  }

 private:
  fp_view raw_;
  // These are unused if every view counts in full.
  UserNumbers users_;
  std::optional<fp::DerivedView> counted_;
  std::vector<std::uint64_t> origins_;
  std::vector<std::uint32_t> whole_users_;
  fp_sessions whole_{};
};

}  // namespace footpath::engine
