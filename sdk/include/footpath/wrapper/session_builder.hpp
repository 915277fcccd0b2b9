// Builds sessions, and views over them. Nothing else lays out the columns of fp_sessions, so a new
// column is added here and to Event alone.
#pragma once

#include <footpath/plugin.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <footpath/data.hpp>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace fp {

namespace detail {

// A column that takes no memory while it holds only zeros, as sizes and types mostly do.
class OptionalColumn {
 public:
  void reserve(std::size_t count) { expected_ = count; }
  void clear() {
    values_.clear();
    size_ = 0;
  }

  void push_back(std::uint32_t value) {
    ++size_;
    if (value == 0 && values_.empty()) return;
    if (values_.empty()) {
      values_.reserve(expected_);
      values_.resize(size_ - 1);
    }
    values_.push_back(value);
  }

  const std::uint32_t* data() {
    if (!values_.empty()) return values_.data();
    if (zero_count_ <= size_) {
      // The system backs such memory only where it is written to.
      zeros_.reset(static_cast<std::uint32_t*>(std::calloc(2 * size_ + 1, sizeof(std::uint32_t))),
                   std::free);
      zero_count_ = zeros_ ? 2 * size_ + 1 : 0;
      if (!zeros_) throw std::bad_alloc();
    }
    return zeros_.get();
  }

 private:
  std::vector<std::uint32_t> values_;
  std::size_t size_ = 0;
  std::size_t expected_ = 0;
  std::shared_ptr<const std::uint32_t> zeros_;
  std::size_t zero_count_ = 0;
};

}  // namespace detail

// Add a session's events and searches, then end it.
class SessionBuilder {
 public:
  void reserve(std::size_t sessions, std::size_t events) {
    starts_.reserve(sessions + 1);
    search_starts_.reserve(sessions + 1);
    users_.reserve(sessions);
    for_each_column([&](auto& column) { column.reserve(events); });
  }

  // Keeps its memory.
  void clear() {
    for_each_column([](auto& column) { column.clear(); });
    starts_.resize(1);
    search_starts_.resize(1);
    users_.clear();
    searches_.clear();
  }

  void add(const Event& event) {
    times_.push_back(event.time);
    items_.push_back(event.item);
    weights_.push_back(event.weight);
    bytes_.push_back(event.bytes);
    types_.push_back(event.type);
  }

  // Adds events `first` to `last` - 1 of a session, without its searches.
  void add(Session session, std::size_t first, std::size_t last) {
    for (std::size_t at = first; at < last; ++at) add(session[at]);
  }

  void add_search(std::string text) { searches_.push_back(std::move(text)); }
  void add_searches(Texts texts) { searches_.insert(searches_.end(), texts.begin(), texts.end()); }

  void end_session(std::uint32_t user = FP_NONE) {
    starts_.push_back(items_.size());
    search_starts_.push_back(searches_.size());
    users_.push_back(user);
  }

  // The sessions that have ended.
  std::uint32_t size() const { return static_cast<std::uint32_t>(users_.size()); }
  // Whether an event or a search was added since.
  bool has_open_session() const {
    return items_.size() > starts_.back() || searches_.size() > search_starts_.back();
  }

  // Valid until the builder changes or moves.
  const fp_sessions* raw() {
    search_pointers_.clear();
    for (const std::string& search : searches_) search_pointers_.push_back(search.c_str());
    raw_ = {.size = sizeof(fp_sessions),
            .count = size(),
            .starts = starts_.data(),
            .users = users_.data(),
            .items = items_.data(),
            .times = times_.data(),
            .weights = weights_.data(),
            .bytes = bytes_.data(),
            .search_starts = searches_.empty() ? nullptr : search_starts_.data(),
            .searches = search_pointers_.data(),
            .types = types_.data()};
    return &raw_;
  }

 private:
  template <class Change>
  void for_each_column(const Change& change) {
    change(times_);
    change(items_);
    change(weights_);
    change(bytes_);
    change(types_);
  }

  std::vector<std::int64_t> times_;
  std::vector<std::uint32_t> items_;
  std::vector<float> weights_;
  detail::OptionalColumn bytes_;
  detail::OptionalColumn types_;
  std::vector<std::uint64_t> starts_{0};
  std::vector<std::uint32_t> users_;
  std::vector<std::uint64_t> search_starts_{0};
  std::vector<std::string> searches_;
  std::vector<const char*> search_pointers_;
  fp_sessions raw_{};
};

// The source's number for each item or user of a derived view, if it numbers them anew.
struct SourceNumbers {
  std::optional<Items> items;
  std::optional<Items> users;
};

// Other sessions over the items and users of a view. That view and the numbers must outlive it.
class DerivedView {
 public:
  DerivedView(const View& source, SessionBuilder sessions, SourceNumbers numbers = {})
      : source_(source.raw()), sessions_(std::move(sessions)), numbers_(numbers) {
    const auto count = [](std::optional<Items> own, std::uint32_t all) {
      return own ? static_cast<std::uint32_t>(own->size()) : all;
    };
    raw_ = {.size = sizeof(fp_view),
            .item_count = count(numbers.items, source.item_count()),
            .user_count = count(numbers.users, source.user_count()),
            .sessions = sessions_.raw(),
            .context = this,
            .item = item,
            .registration = registration,
            .session_gap = source.session_gap()};
  }
  DerivedView(const DerivedView&) = delete;
  DerivedView& operator=(const DerivedView&) = delete;

  const fp_view* raw() const { return &raw_; }
  View view() const { return View(&raw_); }

 private:
  static const fp_item* item(const fp_view* view, std::uint32_t item) {
    const auto& self = *static_cast<const DerivedView*>(view->context);
    if (item >= view->item_count) return nullptr;
    const std::optional<Items>& own = self.numbers_.items;
    return self.source_->item(self.source_, own ? (*own)[item] : item);
  }

  static const char* registration(const fp_view* view, std::uint32_t user) {
    const auto& self = *static_cast<const DerivedView*>(view->context);
    if (user >= view->user_count) return nullptr;
    const std::optional<Items>& own = self.numbers_.users;
    return self.source_->registration(self.source_, own ? (*own)[user] : user);
  }

  const fp_view* source_;
  SessionBuilder sessions_;
  SourceNumbers numbers_;
  fp_view raw_{};
};

}  // namespace fp
