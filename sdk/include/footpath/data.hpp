// Sessions, views, changes, queries and hits as spans. Each wrapper is as cheap as a pointer, and
// raw() gives the C struct for what it leaves out.
#pragma once

#include <footpath/plugin.h>

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <footpath/failure.hpp>
#include <span>
#include <string_view>

namespace fp {

using Bytes = std::span<const std::uint8_t>;
using Items = std::span<const std::uint32_t>;
using Texts = std::span<const char* const>;

inline Bytes from_raw(fp_bytes bytes) { return {bytes.data, static_cast<std::size_t>(bytes.size)}; }
inline fp_bytes to_raw(Bytes bytes) { return {bytes.data(), bytes.size()}; }

struct Event {
  std::int64_t time = 0;
  std::uint32_t item = FP_NONE;
  float weight = 1;
  std::uint32_t bytes = 0;
  std::uint32_t type = FP_TYPE_VIEW;

  auto operator<=>(const Event&) const = default;
};

// Both go by an event's place among those of all the sessions.
inline std::uint32_t type_at(const fp_sessions& all, std::uint64_t at) {
  const bool has_types = all.size > offsetof(fp_sessions, types) && all.types != nullptr;
  return has_types ? all.types[at] : FP_TYPE_VIEW;
}
inline Event event_at(const fp_sessions& all, std::uint64_t at) {
  return {all.times[at], all.items[at], all.weights[at], all.bytes[at], type_at(all, at)};
}

class Session {
 public:
  Session(const fp_sessions* all, std::uint32_t index) : all_(all), index_(index) {}

  std::uint32_t index() const { return index_; }
  std::size_t size() const { return all_->starts[index_ + 1] - all_->starts[index_]; }
  bool empty() const { return size() == 0; }
  std::uint32_t user() const { return all_->users[index_]; }
  Event operator[](std::size_t at) const { return event_at(*all_, all_->starts[index_] + at); }
  Items items() const { return slice(all_->items); }
  std::span<const std::int64_t> times() const { return slice(all_->times); }
  std::span<const float> weights() const { return slice(all_->weights); }
  std::span<const std::uint32_t> bytes() const { return slice(all_->bytes); }
  std::uint32_t type(std::size_t at) const { return type_at(*all_, all_->starts[index_] + at); }
  // Whether times() are real times, and not just an order.
  bool timed() const { return !empty() && times().front() >= FP_FIRST_TIME; }

  // The newest `count` items, which bounds the work that a long session costs.
  Items last(std::size_t count) const { return items().last(std::min(count, size())); }

  Texts searches() const {
    const std::uint64_t* starts = all_->search_starts;
    if (starts == nullptr) return {};
    return {all_->searches + starts[index_], all_->searches + starts[index_ + 1]};
  }

 private:
  template <class T>
  std::span<const T> slice(const T* events) const {
    return {events + all_->starts[index_], size()};
  }

  const fp_sessions* all_;
  std::uint32_t index_;
};

class Sessions {
 public:
  struct Iterator {
    const fp_sessions* all;
    std::uint32_t index;
    Session operator*() const { return {all, index}; }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };

  explicit Sessions(const fp_sessions* raw) : raw_(raw) {}

  const fp_sessions* raw() const { return raw_; }
  std::uint32_t size() const { return raw_->count; }
  bool empty() const { return size() == 0; }
  std::uint64_t event_count() const { return empty() ? 0 : raw_->starts[size()]; }
  Session operator[](std::uint32_t index) const { return {raw_, index}; }
  Iterator begin() const { return {raw_, 0}; }
  Iterator end() const { return {raw_, size()}; }

 private:
  const fp_sessions* raw_;
};

inline Texts categories(const fp_item& item) { return {item.categories, item.category_count}; }
inline bool is_declared(const fp_item& item) {
  return item.size > offsetof(fp_item, declared) && item.declared != 0;
}
inline std::int64_t published(const fp_item& item) {
  return item.size > offsetof(fp_item, published) ? item.published : 0;
}
inline bool has_known_text(const fp_item& item) {
  return item.size > offsetof(fp_item, flags) && (item.flags & FP_ITEM_KNOWN_TEXT) != 0;
}
inline bool has_known_vector(const fp_item& item) {
  return item.size > offsetof(fp_item, flags) && (item.flags & FP_ITEM_KNOWN_VECTOR) != 0;
}
// 0 if the item has no vector.
inline std::uint32_t vector_size(const fp_item& item) {
  return item.size > offsetof(fp_item, vector_size) ? item.vector_size : 0;
}
// Fills `numbers`, which must be vector_size() long. Each call reads the file.
inline void read_vector(const fp_item& item, std::span<float> numbers) {
  if (numbers.size() != vector_size(item)) throw Failure("an item's vector has another size");
  fp_error error{};
  if (!numbers.empty() && item.vector(&item, numbers.data(), &error) != FP_OK) {
    throw Failure(error.message);
  }
}
inline std::span<const fp_attribute> attributes(const fp_item& item) {
  if (item.size <= offsetof(fp_item, attributes)) return {};
  return {item.attributes, item.attribute_count};
}

class View {
 public:
  explicit View(const fp_view* raw) : raw_(raw) {}

  const fp_view* raw() const { return raw_; }
  std::uint32_t item_count() const { return raw_->item_count; }
  std::uint32_t user_count() const { return raw_->user_count; }
  Sessions sessions() const { return Sessions(raw_->sessions); }
  // The sessions with the repeats that models must not count, and where one of sessions() begins
  // among their events.
  Sessions whole() const { return Sessions(is_cut() ? raw_->whole : raw_->sessions); }
  std::uint64_t origin(std::uint32_t session) const {
    return (is_cut() ? raw_->origins : raw_->sessions->starts)[session];
  }

  std::int64_t session_gap() const {
    const bool is_given = raw_->size > offsetof(fp_view, session_gap) && raw_->session_gap > 0;
    return is_given ? raw_->session_gap : 1'800'000;
  }

  const fp_item& item(std::uint32_t item) const {
    const fp_item* content = raw_->item(raw_, item);
    if (content == nullptr) throw Failure("an item's text could not be read");
    return *content;
  }

  const char* registration(std::uint32_t user) const {
    const char* text = raw_->registration(raw_, user);
    if (text == nullptr) throw Failure("a user's registration could not be read");
    return text;
  }

 private:
  bool is_cut() const { return raw_->size > offsetof(fp_view, origins) && raw_->whole != nullptr; }

  const fp_view* raw_;
};

class Change {
 public:
  explicit Change(const fp_change* raw) : raw_(raw) {}

  const fp_change* raw() const { return raw_; }
  std::uint32_t item_count() const { return raw_->added->item_count; }
  // Old item number to new.
  Items renumber() const { return {raw_->renumber, raw_->old_item_count}; }
  View added() const { return View(raw_->added); }
  Sessions removed() const { return Sessions(raw_->removed); }

  View everything() const {
    const fp_view* view = raw_->everything(raw_);
    if (view == nullptr) throw Failure("the sessions could not be read");
    return View(view);
  }

 private:
  const fp_change* raw_;
};

class Query {
 public:
  explicit Query(const fp_query* raw) : raw_(raw) {}

  const fp_query* raw() const { return raw_; }
  // To change and pass on. Fields that the caller's version lacks are zero.
  fp_query copy() const {
    fp_query query{};
    std::memcpy(&query, raw_, std::min<std::size_t>(raw_->size, sizeof query));
    query.size = sizeof query;
    return query;
  }
  std::uint32_t item_count() const { return raw_->item_count; }
  bool wants_similar() const { return (raw_->flags & FP_QUERY_SIMILAR) != 0; }
  bool wants_together() const { return (raw_->flags & FP_QUERY_TOGETHER) != 0; }
  bool wants_next_session() const { return (raw_->flags & FP_QUERY_NEXT_SESSION) != 0; }
  std::int64_t now() const { return raw_->size > offsetof(fp_query, now) ? raw_->now : 0; }
  double half_life() const {
    return raw_->size > offsetof(fp_query, half_life) ? raw_->half_life : 0;
  }
  // Oldest first. The last is the live session, which may be empty.
  Sessions visits() const { return Sessions(raw_->visits); }
  Session live() const { return visits()[visits().size() - 1]; }
  const char* registration() const { return raw_->registration; }
  Bytes profile() const { return from_raw(raw_->profile); }
  std::uint32_t profiled_visits() const { return raw_->profiled_visits; }
  Texts muted_terms() const { return {raw_->muted_terms, raw_->muted_term_count}; }
  Texts muted_classes() const { return {raw_->muted_classes, raw_->muted_class_count}; }

  // The newest `count` items of all the visits, oldest first.
  Items recent(std::size_t count) const {
    const Items all(raw_->visits->items, visits().event_count());
    return all.last(std::min(count, all.size()));
  }

  // The live session's newest `count` items or, while it is empty, those of the visit before.
  Items current(std::size_t count) const {
    const bool look_back = live().empty() && visits().size() > 1;
    return (look_back ? visits()[visits().size() - 2] : live()).last(count);
  }

  bool allows(std::uint32_t item) const {
    return item < item_count() && ((raw_->allowed[item / 64] >> (item % 64)) & 1U) != 0;
  }

 private:
  const fp_query* raw_;
};

// What start_tail gets; see tail/1.
struct Checkpoint {
  std::uint32_t fitted_count;
  std::uint32_t item_count;
  Bytes saved;
};

// Room for an answer, of which the first `count` places are taken.
inline fp_hits hits_in(std::span<fp_hit> room, std::size_t count = 0) {
  return {.size = sizeof(fp_hits),
          .stride = sizeof(fp_hit),
          .capacity = static_cast<std::uint32_t>(room.size()),
          .count = static_cast<std::uint32_t>(count),
          .hits = room.data()};
}

// An answer, filled best first.
class Hits {
 public:
  explicit Hits(fp_hits* raw) : raw_(raw) {}

  fp_hits* raw() const { return raw_; }
  std::uint32_t size() const { return raw_->count; }
  std::uint32_t capacity() const { return raw_->capacity; }
  bool full() const { return size() >= capacity(); }
  fp_hit& operator[](std::uint32_t index) const {
    return *reinterpret_cast<fp_hit*>(reinterpret_cast<char*>(raw_->hits) +
                                      std::size_t{index} * raw_->stride);
  }

  // Does nothing once the answer is full.
  void push(std::uint32_t item, float score, std::uint32_t cause = FP_NONE,
            std::uint32_t group = FP_NONE, const char* member = nullptr) {
    if (!full()) (*this)[raw_->count++] = {item, score, cause, group, member};
  }

  void add_work(std::uint64_t entries) { raw_->work += entries; }

 private:
  fp_hits* raw_;
};

}  // namespace fp
