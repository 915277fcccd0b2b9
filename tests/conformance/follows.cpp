// A counting plugin as a stranger would have written it for 1.0. It says nothing of tails.
#include <footpath/counting.hpp>

namespace {

struct Steps {
  using Count = std::uint32_t;
  using Kept = float;

  explicit Steps(const fp::Host& /*host*/) {}

  void count(fp::Trail trail, std::size_t at, const auto& add) const {
    if (at + 1 < trail.size()) add(trail.items[at + 1], 1);
  }

  static void prune(std::uint32_t /*item*/, fp::Row<Count> row, const fp::Totals& /*totals*/,
                    fp::Rows<Kept>& out) {
    fp::keep_strongest(row, 100, out, [](std::uint32_t, Count count) { return count; });
  }

  static void finish(const fp::Host& /*host*/, fp::RowsView<Kept> rows, const fp::Totals& totals,
                     const fp::Job& job) {
    fp::ModelWriter writer(job.model(), "follows/1");
    writer.value(totals.item_count());
    rows.write(writer);
  }
};

class Follows : public fp::Counting<Steps> {
 public:
  static constexpr const char* kName = "follows";
  static constexpr const char* kDescription = "What came straight after the current item";

  Follows(const fp::Host& /*host*/, fp::Bytes model) {
    fp::ModelReader reader(model, "follows/1");
    const auto item_count = reader.value<std::uint32_t>();
    rows_ = fp::RowsView<float>::read(reader, item_count);
    fp::require(rows_.size() == item_count);
  }

  void recommend(const fp::Query& query, fp::Hits& hits) const {
    fp::Scores scores(rows_.size());
    for (const std::uint32_t item : query.current(1)) scores.add(rows_[item], 1, item);
    scores.answer(query, hits);
  }

 private:
  fp::RowsView<float> rows_;
};

}  // namespace

FP_PLUGIN(Follows)
