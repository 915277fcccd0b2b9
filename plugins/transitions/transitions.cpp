// Pooled transitions, after PCTM: each recent item is a witness to what comes next, and their
// smoothed chances multiply. So an item that follows several of them beats one that follows one.
#include <footpath/clues.hpp>
#include <footpath/nearby_views.hpp>
#include <footpath/recent.hpp>

#include "kernels/packed_rows.hpp"

namespace {

constexpr const char* kFormat = "transitions/2";
constexpr const char* kPlainFormat = "transitions/1";
constexpr std::size_t kRecentItems = 24;
constexpr double kMiddleDecay = 0.8;
constexpr double kSlowDecay = 0.96;

class TransitionCounts : public fp::NearbyViews {
 public:
  explicit TransitionCounts(const fp::Host& host)
      : NearbyViews(host.count("reach"), /*falloff=*/0.5, /*both_ways=*/false,
                    host.flag("all_pairs")),
        limit_(host.count("max_transitions")),
        smoothing_(host.number("smoothing")) {}

  void prune(std::uint32_t /*item*/, fp::Row<Count> row, const fp::Totals& totals,
             fp::Rows<Kept>& out) const {
    const double prior = smoothing_ / totals.item_count();
    fp::keep_strongest(row, limit_, out, [&](std::uint32_t, Count count) {
      return fp::portable_log(1 + fp::from_fixed(count) / prior);
    });
  }

  static void finish(const fp::Host& /*host*/, fp::RowsView<Kept> rows, const fp::Totals& totals,
                     const fp::Job& job) {
    fp::ModelWriter writer(job.model(), kFormat);
    writer.value(totals.item_count());
    kernels::PackedRows(rows, totals.item_count()).write(writer);
    job.report(
        fp::Json().begin_object().field("transitions", rows.columns.size()).end_object().text());
  }

 private:
  std::uint32_t limit_;
  double smoothing_;
};

class Transitions : public fp::Counting<TransitionCounts>, public fp::ClueRecommender<Transitions> {
 public:
  static constexpr const char* kName = "transitions";
  static constexpr const char* kDescription =
      "Pooled transitions: what follows several of the recent items";
  static constexpr const char* kSettings = R"([
    {"name": "reach", "type": "integer", "default": 20, "min": 1, "max": 100, "tune": [5, 60],
     "help": "How many steps after a view another still counts"},
    {"name": "all_pairs", "type": "boolean", "default": false,
     "help": "Pair a view with every view of an item within reach, not only the nearest"},
    {"name": "decay", "type": "number", "default": 0.6, "min": 0.001, "max": 1,
     "tune": [0.3, 0.85],
     "help": "How much a view of the query counts, against the one after it"},
    {"name": "smoothing", "type": "number", "default": 11250, "min": 0.001, "max": 1e9,
     "help": "Imaginary transitions from each item, spread evenly over the catalogue"},
    {"name": "max_transitions", "type": "integer", "default": 150, "min": 1, "max": 10000,
     "help": "The most transitions kept for each item"}])";

  Transitions(const fp::Host& host, fp::Bytes model) : decay_(host.number("decay")) {
    const bool is_plain = fp::ModelReader::has_format(model, kPlainFormat);
    fp::ModelReader reader(model, is_plain ? kPlainFormat : kFormat);
    const auto item_count = reader.value<std::uint32_t>();
    rows_ = kernels::PackedRows::read(reader, item_count, is_plain);
    reader.finish();
    fp::require(rows_.size() == item_count);
  }

  std::uint32_t item_count() const { return rows_.size(); }

  // The pool at three speeds of fading, then each of the last three items alone.
  void collect(const fp::Query& query, fp::Clues& clues) const {
    const fp::Recent recent(query, kRecentItems);
    for (const fp::Step& step : recent.steps()) rows_.prefetch(step.item);
    std::size_t place = 0;
    for (const fp::Step& step : recent.steps()) {
      rows_.add_to(clues, step.item,
                   {step.faded(decay_), step.faded(kMiddleDecay), step.faded(kSlowDecay),
                    step.only_if(place == 0), step.only_if(place == 1), step.only_if(place == 2)},
                   step.item);
      ++place;
    }
  }

 private:
  double decay_;
  kernels::PackedRows rows_;
};

}  // namespace

FP_PLUGIN(Transitions)
