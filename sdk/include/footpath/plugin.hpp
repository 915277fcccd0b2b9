// Turns a class into a plugin. It needs C++20 and the standard library, and links nothing.
//
//   class Mine {
//    public:
//     static constexpr const char* kName = "mine";
//     static constexpr const char* kDescription = "What it does";
//     static void fit(const fp::Host&, const fp::View&, const fp::Job&);
//     Mine(const fp::Host&, fp::Bytes model);
//     void recommend(const fp::Query&, fp::Hits&) const;
//   };
//   FP_PLUGIN(Mine)
//
// Any of these may throw. Each further public member adds the ability of that name in plugin.h:
//
//   static constexpr const char* kSettings = R"([{"name": ...}])";
//   void score(const Query&, Items candidates, std::span<float> scores) const;
//   static void update(const Host&, Bytes model, Bytes state, const Change&, const Job&);
//   void explain(const Query&, const Hits&, Json&) const;  // one object per hit, no brackets
//   void gather(const Query&, fp_clues&) const;  // see clues.hpp
//   void put_item(std::uint32_t item, const fp_item&);
//   static constexpr std::uint32_t kGroupKind = FP_GROUPS_OF_ITEMS;  // needed with list_groups
//   void list_groups(const Groups&, Json& quality) const;
//   std::uint32_t assign(const Query&) const;
//   void fold(const Query&, fp_writer profile) const;  // with describe
//   void describe(const Query&, Json&) const;
//   static void cluster(const Host&, const fp_vectors&, const Job&, std::span<std::uint32_t>);
//   void follow_event(const fp_event&);  // tail/1, with the next two
//   void start_tail(const Checkpoint&);
//   void save_tail(fp_writer) const;
//   static constexpr std::uint32_t kTailWindow = 0;  // optional, as are the next two
//   static constexpr bool kStandsAlone = false;
//   static constexpr bool kDefersUpdates = false;
//   static void fit_pilot(const Host&, const View&, const Job&);  // with the next four
//   static void count_by_plan(const Host&, Bytes plan, const View&, std::uint32_t shard,
//                             std::uint32_t shard_count, const Job&);
//   static void sum_counts(const Host&, std::span<const Bytes>, const Job&);
//   static void prune_shard(const Host&, Bytes counts, const Job&);
//   static void merge_with_pilot(const Host&, Bytes pilot, std::span<const Bytes>, const Job&);
//
// counting.hpp supplies fit, update, sharder/1 and tail/1. A clusterer needs no fit.
#pragma once

#include <footpath/plugin.h>

#include <footpath/data.hpp>
#include <footpath/failure.hpp>
#include <footpath/host.hpp>
#include <footpath/json_writer.hpp>
#include <footpath/model_bytes.hpp>
#include <footpath/sparse_rows.hpp>
#include <footpath/top_k.hpp>
#include <footpath/wrapper/adapter.hpp>

namespace fp {

template <class P>
const fp_plugin* entry() {
  static const detail::Offers offers = detail::offers_of<typename detail::Live<P>::Type>();
  static const fp_plugin plugin{sizeof(fp_plugin), FP_ABI_VERSION,           P::kName,
                                P::kDescription,   detail::settings_of<P>(), offers.data()};
  return &plugin;
}

}  // namespace fp

// Write it once, outside any namespace.
#define FP_PLUGIN(Class) \
  extern "C" FP_EXPORT const fp_plugin* footpath_plugin_entry() { return fp::entry<Class>(); }
