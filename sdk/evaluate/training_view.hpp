// The database as it would be had the held-out views never happened.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/serving/item_mask.hpp"
#include "engine/training/session_pile.hpp"
#include "host/view.hpp"

namespace footpath::evaluate {

struct ItemFacts {
  bool is_there_unviewed;  // at the fit
  bool servable;
  std::int64_t published;  // 0 if not given
};

// Items and users are numbered anew: even the existence of one that only a held-out session
// names would tell a model something. `whole` and `facts` must outlive it.
class TrainingView {
 public:
  // It holds the first fitted_views[s] views of each session s.
  TrainingView(const fp_view& whole, std::span<const ItemFacts> facts,
               std::span<const std::uint32_t> fitted_views);
  TrainingView(const TrainingView&) = delete;
  TrainingView& operator=(const TrainingView&) = delete;
  ~TrainingView() = default;

  [[nodiscard]] const fp_view& raw() const { return *view_->raw(); }
  [[nodiscard]] const fp_view& whole() const { return whole_; }
  [[nodiscard]] const engine::ItemMask& servable() const { return servable_; }
  [[nodiscard]] std::span<const ItemFacts> facts() const { return facts_; }  // by whole item
  // The time of its newest view, or 0 if none has one.
  [[nodiscard]] std::int64_t now() const { return now_; }

  // Gives the next number to an item that has none. raw() stays as it is.
  std::uint32_t add_item(std::uint32_t whole_item);

  // From the whole view's number, or FP_NONE; and back.
  [[nodiscard]] std::uint32_t number(std::uint32_t whole_item) const {
    return numbers_[whole_item];
  }
  [[nodiscard]] std::uint32_t whole_item(std::uint32_t item) const { return items_[item]; }

  // The sessions here, oldest first, that a held-out one's user began before it.
  [[nodiscard]] std::span<const std::uint32_t> history_of(std::uint32_t whole_session) const;

 private:
  const fp_view& whole_;
  std::span<const ItemFacts> facts_;
  std::int64_t now_ = 0;
  std::vector<std::uint32_t> numbers_;                   // by whole item
  std::vector<std::vector<std::uint32_t>> sessions_of_;  // by whole user
  // These three give the whole view's numbers.
  std::vector<std::uint32_t> items_;
  engine::UserNumbers users_;
  std::vector<std::uint32_t> sessions_;
  engine::ItemMask servable_;
  std::unique_ptr<fp::DerivedView> view_;
};

}  // namespace footpath::evaluate
