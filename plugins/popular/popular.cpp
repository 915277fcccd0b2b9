// Ranks items by the sessions that hold them. It is also the engine's fallback, so it must stay
// quick when filters allow very few items.
#include <bit>
#include <footpath/counting.hpp>

namespace {

constexpr const char* kFormat = "popular/1";

struct WeightedSessions {
  using Count = std::uint32_t;
  using Kept = float;

  explicit WeightedSessions(const fp::Host& /*host*/) {}

  static fp::Selection selection() { return {.first_views = true}; }
  static std::uint64_t tally(fp::Trail trail, std::size_t at) {
    return fp::to_fixed(trail.weights[at]);
  }

  static void finish(const fp::Host& /*host*/, fp::RowsView<Kept> /*rows*/,
                     const fp::Totals& totals, const fp::Job& job) {
    std::vector<float> scores(totals.item_count());
    std::vector<fp::Ranked> ranked;
    for (std::uint32_t item = 0; item < totals.item_count(); ++item) {
      if (totals[item] == 0) continue;
      scores[item] = static_cast<float>(fp::from_fixed(totals[item]) /
                                        static_cast<double>(totals.session_count));
      ranked.emplace_back(item, scores[item]);
    }
    fp::keep_best(ranked, ranked.size());
    std::vector<std::uint32_t> order(ranked.size());
    std::transform(ranked.begin(), ranked.end(), order.begin(),
                   [](fp::Ranked entry) { return entry.item(); });

    fp::ModelWriter writer(job.model(), kFormat);
    writer.array(scores);
    writer.array(order);
    job.report(fp::Json().begin_object().field("ranked_items", order.size()).end_object().text());
  }
};

class Popular : public fp::Counting<WeightedSessions> {
 public:
  static constexpr const char* kName = "popular";
  static constexpr const char* kDescription = "The items that the most sessions hold";
  static constexpr bool kStandsAlone = true;

  Popular(const fp::Host& /*host*/, fp::Bytes model) {
    fp::ModelReader reader(model, kFormat);
    scores_ = reader.array<float>();
    order_ = reader.indexes(scores_.size());
    reader.finish();
    for (std::size_t at = 1; at < order_.size(); ++at) {
      fp::require(rank_of(order_[at - 1]) > rank_of(order_[at]), "its items are out of order");
    }
  }

  void recommend(const fp::Query& query, fp::Hits& hits) const {
    // Walk down the ranking, but for no longer than reading the whole mask would take.
    const std::size_t patience = 4 * std::size_t{hits.capacity()} + scores_.size() / 64;
    const std::size_t end = std::min(order_.size(), patience);
    std::size_t at = 0;
    for (; at < end && !hits.full(); ++at) {
      if (query.allows(order_[at])) hits.push(order_[at], scores_[order_[at]]);
    }
    hits.add_work(at);
    if (!hits.full() && at < order_.size()) fill_from_mask(query, at, hits);
  }

  void score(const fp::Query& /*query*/, fp::Items candidates, std::span<float> scores) const {
    for (std::size_t at = 0; at < candidates.size(); ++at) {
      if (candidates[at] < scores_.size()) scores[at] = scores_[candidates[at]];
    }
  }

 private:
  fp::Ranked rank_of(std::uint32_t item) const { return {item, scores_[item]}; }

  // Adds the best allowed items from place `next` of the ranking on.
  void fill_from_mask(const fp::Query& query, std::size_t next, fp::Hits& hits) const {
    const fp::Ranked ceiling = rank_of(order_[next]);
    const std::size_t known = std::min<std::size_t>(query.item_count(), scores_.size());
    const fp::Scratch<std::vector<fp::Ranked>> rest;
    rest->clear();
    for (std::size_t first = 0; first < known; first += 64) {
      for (std::uint64_t bits = query.raw()->allowed[first / 64]; bits != 0; bits &= bits - 1) {
        const auto item = static_cast<std::uint32_t>(first + std::countr_zero(bits));
        if (item < known && scores_[item] > 0 && !(rank_of(item) > ceiling)) {
          rest->push_back(rank_of(item));
        }
      }
    }
    hits.add_work(known / 64 + rest->size());
    fp::keep_best(*rest, hits.capacity() - hits.size());
    for (const fp::Ranked entry : *rest) hits.push(entry.item(), entry.score());
  }

  std::span<const float> scores_;
  fp::Items order_;
};

}  // namespace

FP_PLUGIN(Popular)
