// A loaded model, as its caller sees it. The engine and blending plugins both call models through
// this, so both hold a plugin to the same contract.
#pragma once

#include <footpath/plugin.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <footpath/data.hpp>
#include <footpath/failure.hpp>
#include <footpath/model_bytes.hpp>
#include <footpath/wrapper/session_builder.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fp {

// A plugin's table with this id, or null.
template <class Table>
const Table* find_offer(const fp_plugin& plugin, std::string_view id) {
  for (const fp_offer* offer = plugin.offers; offer->id != nullptr; ++offer) {
    if (offer->id == id) return static_cast<const Table*>(offer->table);
  }
  return nullptr;
}

template <class Table>
const Table& needed_offer(const fp_plugin& plugin, const char* id) {
  const auto* table = find_offer<Table>(plugin, id);
  if (table == nullptr) bad_setting(std::string("plugin ") + plugin.name + " does not offer " + id);
  return *table;
}

// A plugin returned what plugin.h forbids. The message names it.
struct Breach : Failure {
  using Failure::Failure;
};

inline void expect_of(const fp_plugin& plugin, bool kept, const char* fault) {
  if (!kept) throw Breach(std::string("the plugin ") + plugin.name + " gave " + fault);
}

// A query without the items from `item_count` on.
class NarrowedQuery {
 public:
  NarrowedQuery(const Query& query, std::uint32_t item_count) : query_(query.copy()) {
    if (query.item_count() <= item_count) return;
    query_.item_count = item_count;
    allowed_.assign(query_.allowed, query_.allowed + (item_count / 64) + 1);
    allowed_.back() &= (std::uint64_t{1} << (item_count % 64)) - 1;
    query_.allowed = allowed_.data();
    const auto is_later = [&](std::uint32_t item) { return item >= item_count; };
    if (std::ranges::any_of(query.recent(SIZE_MAX), is_later)) drop_later_events(query);
  }
  NarrowedQuery(const NarrowedQuery&) = delete;
  NarrowedQuery& operator=(const NarrowedQuery&) = delete;

  const fp_query* raw() const { return &query_; }

 private:
  void drop_later_events(const Query& query) {
    SessionBuilder& sessions = sessions_.emplace();
    sessions.reserve(query.visits().size(), query.visits().event_count());
    query_.profiled_visits = 0;
    for (const Session session : query.visits()) {
      for (std::size_t at = 0; at < session.size(); ++at) {
        if (session[at].item < query_.item_count) sessions.add(session[at]);
      }
      sessions.add_searches(session.searches());
      if (!sessions.has_open_session() && session.index() != query.live().index()) continue;
      sessions.end_session(session.user());
      if (session.index() < query.profiled_visits()) ++query_.profiled_visits;
    }
    query_.visits = sessions.raw();
  }

  fp_query query_;
  std::vector<std::uint64_t> allowed_;
  std::optional<SessionBuilder> sessions_;
};

// Every call throws a Failure if the plugin fails, or breaks its contract. Queries may name items
// that the model does not know; it is not shown those.
class PluginModel {
 public:
  // The host and the bytes must outlive it. `item_count` is that of the view that it was fitted on.
  PluginModel(const fp_host* host, Bytes bytes, std::uint32_t item_count)
      : plugin_(host->plugin),
        recommender_(&needed_offer<fp_recommender>(*plugin_, FP_RECOMMENDER)),
        signals_(find_offer<fp_signals>(*plugin_, FP_SIGNALS)),
        explainer_(find_offer<fp_explainer>(*plugin_, FP_EXPLAINER)),
        catalogue_(find_offer<fp_catalogue>(*plugin_, FP_CATALOGUE)),
        groups_(find_offer<fp_groups>(*plugin_, FP_GROUPS)),
        profiler_(find_offer<fp_profiler>(*plugin_, FP_PROFILER)),
        tail_(find_offer<fp_tail>(*plugin_, FP_TAIL)),
        fitted_count_(item_count),
        item_count_(item_count),
        model_(nullptr, recommender_->unload) {
    void* model = nullptr;
    checked(
        [&](fp_error* error) { return recommender_->load(host, to_raw(bytes), &model, error); });
    model_.reset(model);
  }

  // For the plugin's other tables.
  void* raw() const { return model_.get(); }
  // How many items it knows.
  std::uint32_t item_count() const { return item_count_; }

  // Each of the calls below needs its ability.
  bool gives_signals() const { return signals_ != nullptr; }
  bool explains() const { return explainer_ != nullptr; }
  bool takes_items() const { return catalogue_ != nullptr; }
  bool can_assign() const { return groups_ != nullptr && groups_->assign != nullptr; }
  bool keeps_profiles() const { return profiler_ != nullptr; }
  // Null if it has none.
  const fp_tail* tail() const { return tail_; }

  // Fills the start of `room` and returns that part. Adds the plugin's work to `*work`.
  std::span<fp_hit> recommend(const Query& query, std::span<fp_hit> room,
                              std::uint64_t* work = nullptr) const {
    if (room.empty()) return room;
    std::ranges::fill(room, fp_hit{FP_NONE, 0, FP_NONE, FP_NONE, nullptr});
    fp_hits hits = hits_in(room, 0);
    ask_about(answered_count(), recommender_->recommend, query, &hits);
    expect(hits.count <= room.size(), "more hits than there was room for");
    check_hits(query, room.first(hits.count));
    if (work != nullptr) *work += hits.work;
    return room.first(hits.count);
  }

  void score(const Query& query, Items candidates, std::span<float> scores) const {
    const auto count = static_cast<std::uint32_t>(candidates.size());
    ask(recommender_->score, query, candidates.data(), count, scores.data());
    for (const float score : scores.first(count)) {
      expect(std::isfinite(score), "a score that is not finite");
    }
  }

  // The clues are unchecked, since whoever reads them can do that in the same pass.
  fp_clues gather(const Query& query) const {
    fp_clues clues{sizeof clues, 0, nullptr, 0};
    ask(signals_->gather, query, &clues);
    return clues;
  }

  // A JSON array, unchecked.
  Buffer explain(const Query& query, std::span<fp_hit> hits) const {
    const fp_hits given = hits_in(hits, hits.size());
    Buffer json;
    ask_about(answered_count(), explainer_->explain, query, &given, json.writer());
    return json;
  }

  // After a failure, the items that would leave a gap in the numbers are passed over.
  void put_item(std::uint32_t item, const fp_item& content) {
    if (item > item_count_) return;
    checked([&](fp_error* error) { return catalogue_->put_item(raw(), item, &content, error); });
    item_count_ = std::max(item_count_, item + 1);
  }

  // `item_count` is that of all items, of which `saved` may name any.
  void start_tail(std::uint32_t item_count, Bytes saved) {
    is_live_ = false;
    checked([&](fp_error* error) {
      return tail_->start(raw(), fitted_count_, item_count, to_raw(saved), error);
    });
    is_live_ = true;
  }

  void follow(const fp_event& event) {
    checked([&](fp_error* error) { return tail_->follow(raw(), &event, error); });
  }

  Buffer save_tail() const {
    Buffer saved;
    checked([&](fp_error* error) { return tail_->save(raw(), saved.writer(), error); });
    return saved;
  }

  std::uint32_t assign(const Query& query) const {
    std::uint32_t group = FP_NONE;
    ask(groups_->assign, query, &group);
    return group;
  }

  void fold(const Query& query, fp_writer profile) const { ask(profiler_->fold, query, profile); }

  // A JSON object, unchecked.
  Buffer describe(const Query& query) const {
    Buffer json;
    ask(profiler_->describe, query, json.writer());
    return json;
  }

 protected:
  void unload() { model_.reset(); }

 private:
  std::uint32_t answered_count() const { return is_live_ ? FP_NONE : item_count_; }

  template <class Function, class... Arguments>
  void ask(Function function, const Query& query, Arguments... arguments) const {
    ask_about(item_count_, function, query, arguments...);
  }

  template <class Function, class... Arguments>
  void ask_about(std::uint32_t item_count, Function function, const Query& query,
                 Arguments... arguments) const {
    const NarrowedQuery known(query, item_count);
    checked([&](fp_error* error) { return function(raw(), known.raw(), arguments..., error); });
  }

  void expect(bool kept, const char* fault) const { expect_of(*plugin_, kept, fault); }

  void check_hits(const Query& query, std::span<const fp_hit> hits) const {
    const std::uint32_t bound = std::min(answered_count(), query.item_count());
    std::vector<std::uint32_t> items;
    items.reserve(hits.size());
    float previous = HUGE_VALF;
    for (const fp_hit& hit : hits) {
      expect(hit.item < bound, "an item number out of range");
      expect(query.allows(hit.item), "an item that is not allowed");
      expect(std::isfinite(hit.score), "a score that is not finite");
      expect(hit.score <= previous, "hits that are not best first");
      expect(hit.cause == FP_NONE || hit.cause < bound, "a cause out of range");
      previous = hit.score;
      items.push_back(hit.item);
    }
    std::ranges::sort(items);
    expect(std::ranges::adjacent_find(items) == items.end(), "the same item twice");
  }

  const fp_plugin* plugin_;
  const fp_recommender* recommender_;
  const fp_signals* signals_;
  const fp_explainer* explainer_;
  const fp_catalogue* catalogue_;
  const fp_groups* groups_;
  const fp_profiler* profiler_;
  const fp_tail* tail_;
  std::uint32_t fitted_count_;
  std::uint32_t item_count_;
  bool is_live_ = false;
  std::unique_ptr<void, void (*)(void*)> model_;
};

}  // namespace fp
