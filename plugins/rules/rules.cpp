// Sequential rules: after this item, which others follow, and how closely?
#include <footpath/clues.hpp>
#include <footpath/nearby_views.hpp>
#include <footpath/recent.hpp>

#include "kernels/packed_rows.hpp"

namespace {

constexpr const char* kFormat = "rules/2";
constexpr const char* kPlainFormat = "rules/1";
constexpr std::size_t kRecentItems = 12;
constexpr double kSlowDecay = 0.9;

class RuleCounts : public fp::NearbyViews {
 public:
  explicit RuleCounts(const fp::Host& host)
      : NearbyViews(host.count("reach"), /*falloff=*/1, /*both_ways=*/false,
                    host.flag("all_pairs")),
        limit_(host.count("max_rules")) {}

  void prune(std::uint32_t item, fp::Row<Count> row, const fp::Totals& totals,
             fp::Rows<Kept>& out) const {
    fp::keep_strongest(row, limit_, out, [&](std::uint32_t, Count count) {
      return static_cast<double>(count) / static_cast<double>(totals[item]);
    });
  }

  void finish(const fp::Host& host, fp::RowsView<Kept> forward, const fp::Totals& totals,
              const fp::Job& job) const {
    const fp::Rows<float> incoming = fp::transpose(forward, totals.item_count());
    const auto shares_of_arrivals = [&](std::uint32_t item, std::uint32_t, fp::Rows<float>& out) {
      const fp::Row<float> row = incoming[item];
      const auto count_of = [&](std::uint32_t before, float share) {
        return share * static_cast<double>(totals[before]);
      };
      double sum = 0;
      for (std::size_t at = 0; at < row.size(); ++at)
        sum += count_of(row.columns[at], row.values[at]);
      fp::keep_strongest(row, limit_, out, [&](std::uint32_t before, float share) {
        return count_of(before, share) / sum;
      });
    };
    fp::ModelWriter writer(job.model(), kFormat);
    writer.value(totals.item_count());
    kernels::PackedRows(forward, totals.item_count()).write(writer);
    const auto backward =
        fp::build_rows(host, job, "reversing", totals.item_count(), shares_of_arrivals);
    kernels::PackedRows(backward.view(), totals.item_count()).write(writer);
    job.report(
        fp::Json().begin_object().field("rules", forward.columns.size()).end_object().text());
  }

 private:
  std::uint32_t limit_;
};

class Rules : public fp::Counting<RuleCounts>, public fp::ClueRecommender<Rules> {
 public:
  static constexpr const char* kName = "rules";
  static constexpr const char* kDescription = "Sequential rules: what closely follows each item";
  static constexpr const char* kSettings = R"([
    {"name": "reach", "type": "integer", "default": 10, "min": 1, "max": 100, "tune": [3, 30],
     "help": "How many steps after a view another still counts"},
    {"name": "all_pairs", "type": "boolean", "default": false,
     "help": "Pair a view with every view of an item within reach, not only the nearest"},
    {"name": "decay", "type": "number", "default": 0.5, "min": 0.001, "max": 1,
     "tune": [0.2, 0.8],
     "help": "How much a view of the query counts, against the one after it"},
    {"name": "max_rules", "type": "integer", "default": 100, "min": 1, "max": 10000,
     "help": "The most rules kept for each item"}])";

  Rules(const fp::Host& host, fp::Bytes model) : decay_(host.number("decay")) {
    const bool is_plain = fp::ModelReader::has_format(model, kPlainFormat);
    fp::ModelReader reader(model, is_plain ? kPlainFormat : kFormat);
    const auto item_count = reader.value<std::uint32_t>();
    forward_ = kernels::PackedRows::read(reader, item_count, is_plain);
    backward_ = kernels::PackedRows::read(reader, item_count, is_plain);
    reader.finish();
    fp::require(forward_.size() == item_count);
  }

  std::uint32_t item_count() const { return forward_.size(); }

  // The score is the first signal alone, which needs half the rows and a sixth of the sums.
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): calls are bound statically
  void recommend(const fp::Query& query, fp::Hits& hits) const {
    const fp::Recent recent(query, kRecentItems);
    for (const fp::Step& step : recent.steps()) forward_.prefetch(step.item);
    fp::Scores scores(item_count());
    for (const fp::Step& step : recent.steps()) {
      const float faded = step.faded(decay_);
      if (faded > 0) scores.add(forward_[step.item], faded, step.item);
    }
    scores.answer(query, hits);
  }

  // What follows: the session, its last item, the one before, and a longer past. Then what
  // precedes: the session, and its last item.
  void collect(const fp::Query& query, fp::Clues& clues) const {
    const fp::Recent recent(query, kRecentItems);
    for (const fp::Step& step : recent.steps()) {
      forward_.prefetch(step.item);
      backward_.prefetch(step.item);
    }
    std::size_t place = 0;
    for (const fp::Step& step : recent.steps()) {
      const float faded = step.faded(decay_);
      const float slow = step.faded(kSlowDecay);
      const float last = step.only_if(place == 0);
      forward_.add_to(clues, step.item, {faded, last, step.only_if(place == 1), slow, 0, 0},
                      step.item);
      backward_.add_to(clues, step.item, {0, 0, 0, 0, (faded + slow) / 2, last}, step.item);
      ++place;
    }
  }

 private:
  double decay_;
  kernels::PackedRows forward_;
  kernels::PackedRows backward_;
};

}  // namespace

FP_PLUGIN(Rules)
