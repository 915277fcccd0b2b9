// The co-visit walk: two steps over the graph of items that are viewed near each other. The second
// step reaches items that no session has yet joined to the query's, which sparse data needs.
#include <cmath>
#include <footpath/clues.hpp>
#include <footpath/nearby_views.hpp>
#include <footpath/recent.hpp>

#include "kernels/packed_rows.hpp"

namespace {

constexpr const char* kFormat = "walk/2";
constexpr const char* kPlainFormat = "walk/1";
constexpr std::size_t kRecentItems = 40;
constexpr double kSlowDecay = 0.97;

class CovisitCounts : public fp::NearbyViews {
 public:
  explicit CovisitCounts(const fp::Host& host)
      : NearbyViews(host.count("reach"), /*falloff=*/0.5, /*both_ways=*/true,
                    host.flag("all_pairs")),
        limit_(host.count("max_links")),
        shrink_(host.number("shrink")) {}

  void prune(std::uint32_t item, fp::Row<Count> row, const fp::Totals& totals,
             fp::Rows<Kept>& out) const {
    const auto size = [&](std::uint32_t of) { return fp::from_fixed(totals[of]) + shrink_; };
    fp::keep_strongest(row, limit_, out, [&](std::uint32_t other, Count count) {
      return fp::from_fixed(count) / std::sqrt(size(item) * size(other));
    });
  }

  static void finish(const fp::Host& /*host*/, fp::RowsView<Kept> rows, const fp::Totals& totals,
                     const fp::Job& job) {
    fp::ModelWriter writer(job.model(), kFormat);
    writer.value(totals.item_count());
    kernels::PackedRows(rows, totals.item_count()).write(writer);
    job.report(fp::Json().begin_object().field("links", rows.columns.size()).end_object().text());
  }

 private:
  std::uint32_t limit_;
  double shrink_;
};

class Walk : public fp::Counting<CovisitCounts>, public fp::ClueRecommender<Walk> {
 public:
  static constexpr const char* kName = "walk";
  static constexpr const char* kDescription =
      "The co-visit walk: items one or two steps from the recent ones";
  static constexpr const char* kSettings = R"([
    {"name": "reach", "type": "integer", "default": 10, "min": 1, "max": 100, "tune": [3, 30],
     "help": "How many steps apart two views still count"},
    {"name": "shrink", "type": "number", "default": 10, "min": 0, "max": 1e6,
     "help": "Added to each item's total, so that rare items are trusted less"},
    {"name": "all_pairs", "type": "boolean", "default": false,
     "help": "Pair a view with every view of an item within reach, not only the nearest"},
    {"name": "decay", "type": "number", "default": 0.8, "min": 0.001, "max": 1,
     "tune": [0.5, 0.95],
     "help": "How much a view of the query counts, against the one after it"},
    {"name": "direct", "type": "number", "default": 0.1, "min": 0, "max": 1000,
     "help": "The weight of the first step in the score; the second weighs 1"},
    {"name": "stops", "type": "integer", "default": 40, "min": 0, "max": 10000,
     "help": "How many of the first step's best items the walk goes on from"},
    {"name": "max_links", "type": "integer", "default": 50, "min": 1, "max": 10000,
     "help": "The most links kept for each item"}])";

  Walk(const fp::Host& host, fp::Bytes model)
      : decay_(host.number("decay")),
        direct_(static_cast<float>(host.number("direct"))),
        stop_count_(host.count("stops")) {
    const bool is_plain = fp::ModelReader::has_format(model, kPlainFormat);
    fp::ModelReader reader(model, is_plain ? kPlainFormat : kFormat);
    const auto item_count = reader.value<std::uint32_t>();
    links_ = kernels::PackedRows::read(reader, item_count, is_plain);
    reader.finish();
    fp::require(links_.size() == item_count);
  }

  std::uint32_t item_count() const { return links_.size(); }

  void collect(const fp::Query& query, fp::Clues& clues) const {
    const fp::Recent recent(query, kRecentItems);
    for (const fp::Step& step : recent.steps()) links_.prefetch(step.item);
    for (const fp::Step& step : recent.steps()) {
      const float faded = step.faded(decay_);
      links_.add_to(
          clues, step.item,
          {direct_ * faded, faded, step.only_if(step.age == 0), step.faded(kSlowDecay), 0, 0},
          step.item);
    }

    const fp::Scratch<std::vector<fp::Ranked>> stops;
    stops->clear();
    for (const fp_clue& clue : clues.all())
      stops->emplace_back(clue.item, clue.signals[kFirstStep]);
    fp::keep_best(*stops, stop_count_);
    for (const fp::Ranked stop : *stops) links_.prefetch(stop.item());
    for (const fp::Ranked stop : *stops) {
      const fp_clue from = clues.of(stop.item());
      links_.add_to(
          clues, from.item,
          {stop.score(), 0, 0, 0, from.signals[kFirstStepFromLast], from.signals[kSlowFirstStep]},
          from.cause);
    }
  }

 private:
  // Signal 0 is the score. The last two take the second step from signals 2 and 3.
  static constexpr std::size_t kFirstStep = 1;
  static constexpr std::size_t kFirstStepFromLast = 2;
  static constexpr std::size_t kSlowFirstStep = 3;

  double decay_;
  float direct_;
  std::uint32_t stop_count_;
  kernels::PackedRows links_;
};

}  // namespace

FP_PLUGIN(Walk)
