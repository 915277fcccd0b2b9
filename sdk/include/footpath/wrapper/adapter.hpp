// The C tables of a plugin class. plugin.hpp says which member gives which ability.
#pragma once

#include <footpath/plugin.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <footpath/data.hpp>
#include <footpath/failure.hpp>
#include <footpath/host.hpp>
#include <footpath/json_writer.hpp>
#include <span>
#include <string>
#include <vector>

namespace fp {

// Receives a model's groups, in order.
class Groups {
 public:
  Groups(fp_group_sink sink, void* context) : sink_(sink), context_(context) {}

  // `details` is a JSON object, or empty.
  void add(Items members, Items typical = {}, const std::string& details = {}) const {
    const fp_group group{sizeof(fp_group),
                         static_cast<std::uint32_t>(members.size()),
                         static_cast<std::uint32_t>(typical.size()),
                         members.data(),
                         typical.data(),
                         details.empty() ? nullptr : details.c_str()};
    sink_(context_, &group);
  }

 private:
  fp_group_sink sink_;
  void* context_;
};

namespace detail {

// The C functions of the plugin class P. Only those that P has a member for are instantiated.
template <class P>
struct Adapter {
  static const P& self(const void* model) { return *static_cast<const P*>(model); }

  static fp_status fit(const fp_host* host, const fp_view* view, const fp_job* job,
                       fp_error* error) {
    return guard(error, [&] {
      Job(job).progress("fitting", 0, 0);
      P::fit(Host(host), View(view), Job(job));
    });
  }

  static fp_status load(const fp_host* host, fp_bytes bytes, void** model, fp_error* error) {
    return guard(error, [&] { *model = new P(Host(host), from_raw(bytes)); });
  }

  static void unload(void* model) { delete static_cast<P*>(model); }

  static fp_status recommend(const void* model, const fp_query* query, fp_hits* raw,
                             fp_error* error) {
    raw->count = 0;
    raw->work = 0;
    Hits hits(raw);
    return guard(error, [&] { self(model).recommend(Query(query), hits); });
  }

  static fp_status score(const void* model, const fp_query* query, const std::uint32_t* candidates,
                         std::uint32_t count, float* scores, fp_error* error) {
    std::fill_n(scores, count, 0.0F);
    return guard(error, [&] {
      self(model).score(Query(query), Items(candidates, count), std::span(scores, count));
    });
  }

  static fp_status update(const fp_host* host, fp_bytes model, fp_bytes state,
                          const fp_change* change, const fp_job* job, fp_error* error) {
    return guard(error, [&] {
      P::update(Host(host), from_raw(model), from_raw(state), Change(change), Job(job));
    });
  }

  static fp_status count(const fp_host* host, fp_bytes earlier, const fp_change* change,
                         std::uint32_t shard, std::uint32_t shard_count, const fp_job* job,
                         fp_error* error) {
    return guard(error, [&] {
      P::count_shard(Host(host), from_raw(earlier), Change(change), shard, shard_count, Job(job));
    });
  }

  static std::vector<Bytes> parts(const fp_bytes* raw, std::uint32_t count) {
    std::vector<Bytes> all(count);
    std::transform(raw, raw + count, all.begin(), from_raw);
    return all;
  }

  static fp_status sum(const fp_host* host, const fp_bytes* counts, std::uint32_t count,
                       const fp_job* job, fp_error* error) {
    return guard(error, [&] { P::sum_counts(Host(host), parts(counts, count), Job(job)); });
  }

  static fp_status prune(const fp_host* host, fp_bytes counts, const fp_job* job, fp_error* error) {
    return guard(error, [&] { P::prune_shard(Host(host), from_raw(counts), Job(job)); });
  }

  static fp_status merge(const fp_host* host, const fp_bytes* shards, std::uint32_t count,
                         const fp_job* job, fp_error* error) {
    return guard(error, [&] { P::merge_shards(Host(host), parts(shards, count), Job(job)); });
  }

  static fp_status pilot(const fp_host* host, const fp_view* sample, const fp_job* job,
                         fp_error* error) {
    return guard(error, [&] { P::fit_pilot(Host(host), View(sample), Job(job)); });
  }

  static fp_status count_by_plan(const fp_host* host, fp_bytes plan, const fp_view* view,
                                 std::uint32_t shard, std::uint32_t shard_count, const fp_job* job,
                                 fp_error* error) {
    return guard(error, [&] {
      P::count_by_plan(Host(host), from_raw(plan), View(view), shard, shard_count, Job(job));
    });
  }

  static fp_status merge_with_pilot(const fp_host* host, fp_bytes pilot, const fp_bytes* shards,
                                    std::uint32_t count, const fp_job* job, fp_error* error) {
    return guard(error, [&] {
      P::merge_with_pilot(Host(host), from_raw(pilot), parts(shards, count), Job(job));
    });
  }

  static fp_status explain(const void* model, const fp_query* query, const fp_hits* hits,
                           fp_writer writer, fp_error* error) {
    return guard(error, [&] {
      fp_hits copy = *hits;
      Json json;
      self(model).explain(Query(query), Hits(&copy), json.begin_array());
      write(writer, json.end_array().text());
    });
  }

  static fp_status gather(const void* model, const fp_query* query, fp_clues* clues,
                          fp_error* error) {
    return guard(error, [&] { self(model).gather(Query(query), *clues); });
  }

  static fp_status put_item(void* model, std::uint32_t item, const fp_item* content,
                            fp_error* error) {
    return guard(error, [&] { static_cast<P*>(model)->put_item(item, *content); });
  }

  static fp_status start(void* model, std::uint32_t fitted_count, std::uint32_t item_count,
                         fp_bytes saved, fp_error* error) {
    return guard(error, [&] {
      static_cast<P*>(model)->start_tail(Checkpoint{fitted_count, item_count, from_raw(saved)});
    });
  }

  static fp_status follow(void* model, const fp_event* event, fp_error* error) {
    return guard(error, [&] { static_cast<P*>(model)->follow_event(*event); });
  }

  static fp_status save(const void* model, fp_writer saved, fp_error* error) {
    return guard(error, [&] { self(model).save_tail(saved); });
  }

  static fp_status list(const void* model, fp_group_sink sink, void* context, fp_writer writer,
                        fp_error* error) {
    return guard(error, [&] {
      Json quality;
      self(model).list_groups(Groups(sink, context), quality);
      if (!quality.text().empty()) write(writer, quality.text());
    });
  }

  static fp_status assign(const void* model, const fp_query* query, std::uint32_t* group,
                          fp_error* error) {
    return guard(error, [&] { *group = self(model).assign(Query(query)); });
  }

  static fp_status fold(const void* model, const fp_query* query, fp_writer profile,
                        fp_error* error) {
    return guard(error, [&] { self(model).fold(Query(query), profile); });
  }

  static fp_status describe(const void* model, const fp_query* query, fp_writer writer,
                            fp_error* error) {
    return guard(error, [&] {
      Json json;
      self(model).describe(Query(query), json);
      write(writer, json.text());
    });
  }

  static fp_status cluster(const fp_host* host, const fp_vectors* vectors, const fp_job* job,
                           std::uint32_t* labels, fp_error* error) {
    return guard(error, [&] {
      P::cluster(Host(host), *vectors, Job(job), std::span(labels, vectors->row_count));
    });
  }
};

// The class that is served for P. A header may wrap some plugins in one that adds a tail.
template <class P>
struct Live {
  using Type = P;
};

// Room for every ability, and for the null id that ends the list.
using Offers = std::array<fp_offer, 12>;

template <class P>
Offers offers_of() {
  using A = Adapter<P>;
  Offers offers{};
  auto next = offers.begin();
  if constexpr (requires { &P::fit; } || !requires { &P::cluster; }) {
    static fp_recommender table{sizeof table, A::fit, A::load, A::unload, A::recommend, nullptr};
    if constexpr (requires { &P::score; }) table.score = A::score;
    *next++ = {FP_RECOMMENDER, &table};
  }
  if constexpr (requires { &P::update; }) {
    static const fp_updater table{sizeof table, A::update};
    *next++ = {FP_UPDATER, &table};
  }
  if constexpr (requires { &P::count_shard; }) {
    static const fp_sharder table{sizeof table, A::count, A::sum, A::prune, A::merge};
    *next++ = {FP_SHARDER, &table};
  }
  if constexpr (requires { &P::fit_pilot; }) {
    static const fp_piloted_sharder table{sizeof table, A::pilot, A::count_by_plan,
                                          A::sum,       A::prune, A::merge_with_pilot};
    *next++ = {FP_PILOTED_SHARDER, &table};
  }
  if constexpr (requires { &P::explain; }) {
    static const fp_explainer table{sizeof table, A::explain};
    *next++ = {FP_EXPLAINER, &table};
  }
  if constexpr (requires { &P::gather; }) {
    static const fp_signals table{sizeof table, A::gather};
    *next++ = {FP_SIGNALS, &table};
  }
  if constexpr (requires { &P::put_item; }) {
    static const fp_catalogue table{sizeof table, A::put_item};
    *next++ = {FP_CATALOGUE, &table};
  }
  if constexpr (requires { &P::follow_event; }) {
    static fp_tail table{sizeof table, 0, 0, A::start, A::follow, A::save};
    if constexpr (requires { P::kTailWindow; }) table.window = P::kTailWindow;
    if constexpr (requires { requires P::kStandsAlone; }) table.flags |= FP_TAIL_STANDS_ALONE;
    if constexpr (requires { requires P::kDefersUpdates; }) table.flags |= FP_TAIL_DEFERS_UPDATES;
    *next++ = {FP_TAIL, &table};
  }
  if constexpr (requires { &P::list_groups; }) {
    static fp_groups table{sizeof table, P::kGroupKind, A::list, nullptr};
    if constexpr (requires { &P::assign; }) table.assign = A::assign;
    *next++ = {FP_GROUPS, &table};
  }
  if constexpr (requires { &P::fold; }) {
    static const fp_profiler table{sizeof table, A::fold, A::describe};
    *next++ = {FP_PROFILER, &table};
  }
  if constexpr (requires { &P::cluster; }) {
    static const fp_clusterer table{sizeof table, A::cluster};
    *next++ = {FP_CLUSTERER, &table};
  }
  return offers;
}

template <class P>
const char* settings_of() {
  if constexpr (requires { P::kSettings; }) return P::kSettings;
  return nullptr;
}

}  // namespace detail

}  // namespace fp
