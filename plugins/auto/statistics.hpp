// What the blend itself knows of the items, without asking a member.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <footpath/data.hpp>
#include <footpath/host.hpp>
#include <footpath/model_bytes.hpp>
#include <footpath/toolkit/embedding.hpp>
#include <span>
#include <vector>

#include "tallies.hpp"

namespace footpath::blend {

// Features lie between 0 and 8, so that a byte holds one in steps of 1/32.
inline constexpr float kStepsPerUnit = 32;

inline std::uint8_t to_byte(float feature) {
  const float steps = feature * kStepsPerUnit + 0.5F;
  return static_cast<std::uint8_t>(std::min(static_cast<int>(steps), 255));
}

enum ItemFeature : std::uint8_t {
  kViews,  // 0 only for an item that no one has viewed
  kViewsOfLate,
  kViewsRecently,
  kViewsJustNow,
  kSinceFirstView,
  kSinceLastView,
  kReturnRate,     // how often a view of it is not the session's first view of it
  kEntryRate,      // how often it opens a session
  kExitRate,       // how often it ends one
  kPosition,       // how far into sessions it comes; without times, it is the only clue to its age
  kSessionLength,  // how long the sessions that hold it are
  kItemFeatureCount,
  kReorderRate = kItemFeatureCount  // how often a user has it again in a later session
};

struct ItemStatistics {
  std::array<std::uint8_t, 12> features;  // by ItemFeature
  std::uint32_t embedding;
  std::uint64_t categories;  // bit n mod 64 for the n-th category in alphabetical order
};

struct SiteStatistics {
  std::int64_t newest_time;
  std::int64_t newest_stamp;  // of the events without a time
  std::uint64_t events;
  float stay_rate;    // the share of steps that repeat the last item
  float return_rate;  // the share that go back to an earlier one
};

struct Statistics {
  SiteStatistics site;
  std::span<const ItemStatistics> items;
  std::span<const fp::Embedding> embeddings;
  std::span<const float> encoder;  // its parameters, or none

  static Statistics read(fp::ModelReader& reader, bool may_have_encoder);
  void write(fp::ModelWriter& writer) const;

  // All zeros for an item that came after fitting.
  ItemStatistics of(std::uint32_t item) const {
    return item < items.size() ? items[item] : ItemStatistics{};
  }
};

// The rankers learn against members and statistics of at most this many events: the latest.
inline constexpr std::uint64_t kMostTrialEvents = 4'000'000;

struct OwnedStatistics {
  SiteStatistics site{};
  std::vector<ItemStatistics> items;
  std::vector<fp::Embedding> embeddings;
  std::vector<float> encoder;

  Statistics view() const { return {site, items, embeddings, encoder}; }
  // Sets `site` and the items' features. The ranker has learned on `sampled_events`, so larger
  // counts are scaled down to what it knows.
  void describe(const Tallies& tallies, std::uint64_t sampled_events);
};

class StatisticsCounter {
 public:
  // Reads the items' categories, which all cuts of this view share.
  explicit StatisticsCounter(const fp::View& view);

  // The sessions are as for Tallies::of().
  OwnedStatistics count(fp::Sessions visits, fp::Sessions sequences, bool learns_encoder,
                        const fp::Job& job) const;

 private:
  std::vector<ItemStatistics> items_;
};

}  // namespace footpath::blend
