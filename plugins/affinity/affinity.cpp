// A person's affinity for brands, categories and price ranges: for whatever items' attributes hold.
#include <bit>
#include <footpath/clues.hpp>
#include <footpath/plugin.hpp>
#include <footpath/portable_math.hpp>
#include <footpath/recent.hpp>

#include "fit.hpp"
#include "shelves.hpp"
#include "traits.hpp"

namespace affinity {
namespace {

constexpr double kDecayPerView = 0.97;
constexpr std::size_t kSearchedTraits = 8;
constexpr std::size_t kDepthPerCandidate = 16;  // how far a filter may drive a search down a shelf
constexpr std::size_t kSimilarCandidatesFactor = 8;
// So that sharing one common trait is little likeness, even if an item has no other.
constexpr float kImaginedLikeness = 1;
constexpr float kLeastLoyaltyInLikeness = 0.1F;

// Signal 0 is the score, 1 the affinity alone, and then comes that for each Kind.
constexpr std::size_t kFirstKindSignal = 2;
constexpr std::size_t kLastItemSignal = 5;

class Affinity : public fp::ClueRecommender<Affinity> {
 public:
  static constexpr const char* kName = "affinity";
  static constexpr const char* kDescription =
      "Affinity for brands, categories, price ranges and other attributes; serves new items";
  static constexpr const char* kSettings = R"([
    {"name": "candidates", "type": "integer", "default": 500, "min": 1, "max": 1000000,
     "help": "The most items scored for a query"}])";

  static void fit(const fp::Host& /*host*/, const fp::View& view, const fp::Job& job) {
    fit_model(view, job);
  }

  Affinity(const fp::Host& host, fp::Bytes model)
      : Affinity(host, fp::ModelReader(model, kFormat)) {}

  std::uint32_t item_count() const { return item_count_; }

  void put_item(std::uint32_t item, const fp_item& content) {
    std::vector<std::uint32_t> traits = traits_.of(content);
    if (!traits.empty()) item_count_ = std::max(item_count_, item + 1);
    shelves_.put(item, std::move(traits));
  }

  void collect(const fp::Query& query, fp::Clues& clues) const {
    if (traits_.size() == 0 || query.wants_together()) return;
    fp::Scores affinities(traits_.size());
    const float total = weigh_traits(query, affinities);
    if (total == 0) return;
    const std::uint32_t last = query.recent(1).front();
    for (const std::uint32_t item : candidates(query, affinities)) {
      fp::Signals signals{};
      for (const std::uint32_t trait : shelves_.traits_of(item)) {
        const float affinity = affinities[trait];
        if (affinity == 0) continue;
        signals[1] += affinity;
        signals[kFirstKindSignal + static_cast<std::size_t>(traits_.attribute_of(trait).kind)] +=
            affinity;
        if (std::ranges::binary_search(shelves_.traits_of(last), trait)) {
          signals[kLastItemSignal] += affinity;
        }
      }
      const float by_range = signals[kFirstKindSignal + static_cast<std::size_t>(Kind::kRange)];
      if (signals[1] == (query.wants_similar() ? by_range : 0)) continue;
      // Affinities are logarithms of lifts, which their square turns back only in part.
      signals[0] = query.wants_similar()
                       ? signals[1] / (total + kImaginedLikeness)
                       : signals[1] * signals[1] * std::sqrt(std::sqrt(shelves_.views(item)));
      const std::uint32_t cause = affinities.cause(strongest_trait(item, affinities));
      clues.add_each({&item, 1}, cause, [&](std::size_t) { return signals; });
    }
  }

  void explain(const fp::Query& query, const fp::Hits& hits, fp::Json& json) const {
    fp::Scores affinities(traits_.size());
    weigh_traits(query, affinities);
    for (std::uint32_t at = 0; at < hits.size(); ++at) {
      const std::uint32_t trait = strongest_trait(hits[at].item, affinities);
      json.begin_object();
      if (trait != FP_NONE && !query.wants_similar() &&
          traits_.attribute_of(trait).kind != Kind::kRange) {
        json.field("reason", "attribute").field("attribute", traits_.attribute_of(trait).name);
        json.field("value", traits_[trait].value);
      }
      json.end_object();
    }
  }

 private:
  Affinity(const fp::Host& host, fp::ModelReader reader)
      : most_candidates_(host.count("candidates")),
        traits_(reader),
        views_(reader.array<float>()),
        item_count_(static_cast<std::uint32_t>(views_.size())),
        shelves_(read_rows(reader), views_) {}

  fp::RowsView<float> read_rows(fp::ModelReader& reader) const {
    const auto rows = fp::RowsView<float>::read(reader, traits_.size());
    reader.finish();
    fp::require(rows.size() == views_.size() && std::ranges::all_of(views_, [](float views) {
                  return views >= 0 && views < 1e12F;
                }));
    for (std::uint32_t item = 0; item < rows.size(); ++item) {
      const fp::Items traits = rows[item].columns;
      fp::require(std::ranges::adjacent_find(traits, std::greater_equal()) == traits.end());
    }
    return rows;
  }

  // A loyal choice falls on a trait by the person's own share of it, and another by everyone's. The
  // affinity is the logarithm of what that lifts the trait by. Gives the sum over all traits.
  float weigh_traits(const fp::Query& query, fp::Scores& affinities) const {
    fp::Scores own(traits_.size());
    float own_total = 0;
    const fp::Recent recent(query, fp::Recent::kLongest);
    for (const fp::Step& step : recent.steps()) {
      const float weight = step.faded(kDecayPerView);
      own_total += weight;
      for (const std::uint32_t trait : shelves_.traits_of(step.item))
        own.add(trait, weight, step.item);
    }
    float total = 0;
    for (const std::uint32_t trait : own.touched()) {
      if (shelves_.items_with(trait).size() < 2) continue;
      const float share = shelves_.share_of_views(trait);
      const float loyalty = traits_.attribute_of(trait).loyalty;
      const double affinity =
          query.wants_similar()
              ? std::max(loyalty, kLeastLoyaltyInLikeness) * -fp::portable_log(share)
              : fp::portable_log(1 + loyalty / (1 - loyalty) * own[trait] / own_total / share) *
                    (1 - share);
      if (!(affinity > 1e-3)) continue;
      affinities.add(trait, static_cast<float>(affinity), own.cause(trait));
      total += static_cast<float>(affinity);
    }
    return total;
  }

  // FP_NONE if the person has an affinity for none of the item's.
  std::uint32_t strongest_trait(std::uint32_t item, const fp::Scores& affinities) const {
    const fp::Items traits = shelves_.traits_of(item);
    const auto best =
        std::ranges::max_element(traits, {}, [&](auto one) { return affinities[one]; });
    return best == traits.end() || affinities[*best] == 0 ? FP_NONE : *best;
  }

  // All that are allowed, if they are few. Otherwise the most viewed and the newest of each of the
  // strongest traits.
  std::vector<std::uint32_t> candidates(const fp::Query& query, fp::Scores& affinities) const {
    const std::size_t most =
        most_candidates_ * (query.wants_similar() ? kSimilarCandidatesFactor : 1);
    std::vector<std::uint32_t> items;
    const std::span words(query.raw()->allowed, (query.item_count() + 63) / 64);
    for (std::uint32_t at = 0; at < words.size() && items.size() <= most; ++at) {
      for (std::uint64_t word = words[at]; word != 0; word &= word - 1) {
        items.push_back((64 * at) + std::countr_zero(word));
      }
    }
    if (items.size() <= most) return items;
    items.clear();
    const auto take = [&](auto first, const auto& last, std::size_t count) {
      const std::size_t end = items.size() + count;
      for (auto depth = kDepthPerCandidate * count;
           first != last && items.size() < end && depth > 0; ++first, --depth) {
        if (query.allows(*first)) items.push_back(*first);
      }
    };
    const std::span<const fp::Ranked> strongest = affinities.best(kSearchedTraits);
    for (std::size_t at = 0; at < strongest.size(); ++at) {
      const fp::Items shelf = shelves_.items_with(strongest[at].item());
      const std::size_t room =
          (most - items.size()) / std::min<std::size_t>(strongest.size() - at, 3);
      take(shelf.begin(), shelf.end(), room - (room / 4));
      take(shelf.rbegin(), shelf.rend(), room / 4);
    }
    std::ranges::sort(items);
    items.erase(std::unique(items.begin(), items.end()), items.end());
    return items;
  }

  std::size_t most_candidates_;
  Traits traits_;
  std::span<const float> views_;
  std::uint32_t item_count_;  // up to the last that has had a trait
  Shelves shelves_;
};

}  // namespace
}  // namespace affinity

FP_PLUGIN(affinity::Affinity)
