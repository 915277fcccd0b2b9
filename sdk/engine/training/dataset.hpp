// What plugins fit on and update from, read out of a snapshot, which must outlive it.
#pragma once

#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/models/numbering.hpp"
#include "engine/site/snapshot.hpp"
#include "engine/training/bounded_view.hpp"
#include "error/progress.hpp"
#include "host/view.hpp"
#include "platform/clock.hpp"

namespace footpath::engine {

// Every item, and every session that the rules keep.
class Dataset {
 public:
  // Events past `horizon` are set aside; see store::Timeline. `types` are as in ModelRow.
  // Items that `describer` declares have the content that it gives them.
  Dataset(const Snapshot& snapshot, Progress& progress, std::int64_t horizon = clock_horizon(),
          std::span<const std::string> types = {}, const Snapshot* describer = nullptr);

  // What plugins fit on, and what happened. Each numbers the users in its own way.
  [[nodiscard]] const fp_view& view() const { return bounded_->raw(); }
  [[nodiscard]] const fp_view& whole() const { return *whole_->raw(); }
  [[nodiscard]] const Numbering& numbering() const { return numbering_; }
  [[nodiscard]] std::vector<std::string> users() const;  // by their numbers in view()
  // The earliest time that was set aside, or store::never. An update needs to know it.
  [[nodiscard]] std::int64_t earliest_ahead() const { return earliest_ahead_; }

 private:
  Numbering numbering_;
  std::vector<std::string> users_;
  std::unique_ptr<host::View> whole_;
  std::optional<BoundedView> bounded_;
  std::int64_t earliest_ahead_ = store::never;
};

// The sessions that events after a sequence number have touched.
class Change {
 public:
  // `earliest_ahead` is that of the fit or update before. Throws host::Refit if an event that it
  // set aside no longer is, or the reverse.
  Change(const Snapshot& snapshot, std::int64_t since, std::span<const ItemId> old_items,
         Progress& progress, std::int64_t earliest_ahead = store::never,
         std::int64_t horizon = clock_horizon(), std::span<const std::string> types = {});

  [[nodiscard]] const fp_change& raw() const { return raw_; }
  [[nodiscard]] const Numbering& numbering() const { return numbering_; }
  [[nodiscard]] std::int64_t earliest_ahead() const { return earliest_ahead_; }
  // Throws whatever kept a plugin from reading everything.
  void rethrow_failure() const;

 private:
  static const fp_view* everything(const fp_change* change) noexcept;

  const Snapshot& snapshot_;
  Progress& progress_;
  std::int64_t horizon_;
  std::vector<std::string> types_;
  std::int64_t earliest_ahead_;
  Numbering numbering_;
  std::vector<std::uint32_t> renumber_;
  std::vector<std::string> users_;
  std::unique_ptr<host::View> added_;
  fp::SessionBuilder removed_;
  std::mutex mutex_;
  std::unique_ptr<Dataset> everything_;
  std::exception_ptr failure_;
  fp_change raw_{};
};

}  // namespace footpath::engine
