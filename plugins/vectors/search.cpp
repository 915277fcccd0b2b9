#include "search.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

namespace vectors {
namespace {

// The graph is used if a query allows more than one row in so many.
constexpr std::size_t kSparsestForGraph = 8;

constexpr float kLeastProduct = 1e-6F;

// Keeps the best of the items that it is offered.
class Selection {
 public:
  // With a `ceiling`, it takes only what ranks below that.
  Selection(const Table& table, const Probe& probe, std::size_t count, Found& found,
            std::optional<fp::Ranked> ceiling = {})
      : table_(table), probe_(probe), count_(count), found_(found), ceiling_(ceiling) {}

  void offer(std::uint32_t item) {
    rows_[waiting_] = table_[item];
    items_[waiting_] = item;
    waiting_ += rows_[waiting_].high == nullptr ? 0 : 1;
    if (waiting_ == rows_.size()) flush();
  }

  // Appends them to what was found.
  void finish() {
    flush();
    fp::keep_best(kept_, count_);
    found_.best.insert(found_.best.end(), kept_.begin(), kept_.end());
  }

 private:
  void flush() {
    std::array<float, kernels::kWidthStep> rough;
    table_.rough_products(probe_, {rows_.data(), waiting_}, rough.data());
    for (std::size_t at = 0; at < waiting_; ++at) {
      if (rough[at] + slack_ * rows_[at].scale < floor_) continue;
      const fp::Ranked exact(items_[at], table_.product(probe_, rows_[at]));
      if (exact.score() >= floor_ && (!ceiling_ || *ceiling_ > exact)) kept_.push_back(exact);
    }
    found_.rows_read += std::exchange(waiting_, 0);
    if (kept_.size() / 2 < count_) return;
    const auto last = kept_.begin() + static_cast<std::ptrdiff_t>(count_ - 1);
    std::ranges::nth_element(kept_, last, [](auto one, auto other) { return one > other; });
    floor_ = last->score();
    kept_.resize(count_);
  }

  const Table& table_;
  const Probe& probe_;
  std::size_t count_;
  Found& found_;
  std::optional<fp::Ranked> ceiling_;
  float slack_ = table_.slack(probe_);
  float floor_ = kLeastProduct;
  std::vector<fp::Ranked> kept_;
  std::array<Row, kernels::kWidthStep> rows_;
  std::array<std::uint32_t, kernels::kWidthStep> items_;
  std::size_t waiting_ = 0;
};

}  // namespace

Found search(const Table& table, const Graph& graph, std::size_t beam, const Probe& probe,
             const fp::Query& query, std::size_t count) {
  Found found;
  if (count == 0) return found;
  const std::uint32_t end = std::min(query.item_count(), table.item_count());
  const std::span allowed(query.raw()->allowed, (std::size_t{end} + 63) / 64);
  const auto is_broad = [&] {
    std::size_t total = 0;
    for (const std::uint64_t word : allowed) total += std::popcount(word);
    return total * kSparsestForGraph > table.fitted_items().size();
  };
  const auto admit = [&](std::uint32_t row) {
    return query.allows(table.fitted_items()[row]) && table.is_as_fitted(row);
  };
  std::vector<std::uint32_t> rows;
  if (!graph.empty() && is_broad() &&
      graph.search(table, probe, beam, admit, rows, found.rows_read)) {
    Selection near(table, probe, std::min(count, beam), found);
    for (const std::uint32_t row : rows) near.offer(table.fitted_items()[row]);
    for (const std::uint32_t item : table.later_items()) {
      if (query.allows(item)) near.offer(item);
    }
    near.finish();
  }
  if (found.best.size() == count) return found;
  Selection rest(table, probe, count - found.best.size(), found,
                 found.best.empty() ? std::nullopt : std::optional(found.best.back()));
  for (std::uint32_t at = 0; at < allowed.size(); ++at) {
    for (std::uint64_t word = allowed[at]; word != 0; word &= word - 1) {
      rest.offer(64 * at + std::countr_zero(word));
    }
  }
  rest.finish();
  return found;
}

}  // namespace vectors
