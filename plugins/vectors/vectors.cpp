// Finds items by the vectors that the application gave them, from any model of text or pictures.
#include <footpath/clues.hpp>
#include <footpath/plugin.hpp>
#include <footpath/recent.hpp>

#include "graph.hpp"
#include "learning.hpp"
#include "matrix.hpp"
#include "search.hpp"

namespace vectors {
namespace {

constexpr const char* kFormat = "vectors/1";
constexpr const char* kTableFormat = "vectors table/1";
constexpr std::size_t kClues = 100;
constexpr std::size_t kComparedViews = 32;
constexpr double kDecayOfRecent = 0.7;
constexpr std::size_t kNumbersPerEntry = 128;  // they take about as long as a table's entry

// After the score come an item's likeness to the person's views, and its appeal.
enum Signal : std::uint8_t { kScore, kLikeLast, kLikeRecent, kLikeAll, kLikeNearest, kItsAppeal };

class Vectors {
 public:
  static constexpr const char* kName = "vectors";
  static constexpr const char* kDescription =
      "Nearness of the items' vectors, in the directions that matter to readers; serves new items";
  static constexpr const char* kSettings = R"([
    {"name": "decay", "type": "number", "default": 0.99, "min": 0, "max": 1,
     "help": "What a view weighs beside the one after it"},
    {"name": "whitening", "type": "number", "default": -1, "min": -1, "max": 1,
     "help": "How far the directions in which all items differ are played down; -1 learns it"},
    {"name": "sharing_weight", "type": "number", "default": -1, "min": -1, "max": 100,
     "help": "The weight of the map learned from items that share readers; -1 learns it"},
    {"name": "appeal_weight", "type": "number", "default": -1, "min": -1, "max": 100,
     "help": "The weight of the direction in which popular items lie; -1 learns it"},
    {"name": "index_from", "type": "integer", "default": 250000, "min": 0, "max": 4294967295,
     "trial": 0, "help": "With this many vectors a fit builds an approximate index; 0 never does"},
    {"name": "beam", "type": "integer", "default": 256, "min": 1, "max": 100000,
     "help": "The candidates that a search of the index keeps; more find more, slowly"}])";

  static void fit(const fp::Host& host, const fp::View& view, const fp::Job& job) {
    fp::Buffer bytes;
    fp::ModelWriter table_writer(bytes.writer(), kTableFormat);
    Table::write(host, view, job, table_writer);
    fp::ModelReader reader(bytes.bytes(), kTableFormat);
    const Table table(reader);
    const std::size_t count = table.fitted_items().size();
    const bool is_indexed = host.count("index_from") > 0 && count >= host.count("index_from");

    fp::ModelWriter writer(job.model(), kFormat);
    writer.part(job, "table", bytes.bytes());
    fp::Json report;
    report.begin_object().field("vectors", count).field("vector_size", table.size());
    report.field("indexed", is_indexed);
    learn_preference(host, view, job, table, report).write(writer);
    Graph::write(host, job, table, is_indexed, writer);
    job.report(report.end_object().text());
  }

  Vectors(const fp::Host& host, fp::Bytes model) : Vectors(host, fp::ModelReader(model, kFormat)) {}

  void put_item(std::uint32_t item, const fp_item& content) {
    if (fp::has_known_vector(content)) return;
    if (fp::vector_size(content) != 0 && fp::vector_size(content) != table_.size()) {
      preference_ = {};
      graph_ = {};
    }
    table_.put(item, content);
  }

  void recommend(const fp::Query& query, fp::Hits& hits) const {
    std::uint64_t work = 0;
    for (const fp_clue& clue : find(query, hits.capacity(), work)) {
      hits.push(clue.item, clue.signals[kScore], clue.cause);
    }
    hits.add_work(work);
  }

  void score(const fp::Query& query, fp::Items candidates, std::span<float> scores) const {
    const std::vector<float> direction = direction_of(query);
    if (direction.empty()) return;
    const Probe probe = probe_for(query, direction);
    for (std::size_t at = 0; at < candidates.size(); ++at) {
      const Row row = table_[candidates[at]];
      if (row.high != nullptr) scores[at] = std::max(table_.product(probe, row), 0.0F);
    }
  }

  // The best allowed items alone: to give every item a clue would cost more than the search.
  void gather(const fp::Query& query, fp_clues& out) const {
    thread_local std::vector<fp_clue> clues;
    out.work = 0;
    clues = find(query, kClues, out.work);
    out.count = static_cast<std::uint32_t>(clues.size());
    out.clues = clues.data();
  }

 private:
  Vectors(const fp::Host& host, fp::ModelReader reader)
      : decay_(static_cast<float>(host.number("decay"))),
        beam_(host.count("beam")),
        table_(read_table(reader.part(host).value_or(fp::Bytes()))),
        preference_(Preference::read(reader, table_.size())),
        graph_(reader, static_cast<std::uint32_t>(table_.fitted_items().size())) {
    reader.finish();
  }

  static Table read_table(fp::Bytes bytes) {
    fp::ModelReader reader(bytes, kTableFormat);
    Table table(reader);
    reader.finish();
    return table;
  }

  // Similar items are those of the highest plain cosine, as the vectors' makers mean it. Vectors
  // say nothing of what goes into one order.
  std::vector<float> direction_of(const fp::Query& query) const {
    if (table_.size() == 0 || query.wants_together()) return {};
    return query.wants_similar() ? Preference().direction(table_, query, 0)
                                 : preference_.direction(table_, query, decay_);
  }

  Probe probe_for(const fp::Query& query, std::span<const float> direction) const {
    return query.wants_similar() ? Probe(direction)
                                 : preference_.centred_probe(preference_.wanted(direction));
  }

  std::vector<fp_clue> find(const fp::Query& query, std::size_t count, std::uint64_t& work) const {
    const std::vector<float> direction = direction_of(query);
    if (direction.empty()) return {};
    const Found found = search(table_, graph_, beam_, probe_for(query, direction), query, count);
    std::vector<fp_clue> clues;
    std::vector<std::uint32_t> items;
    for (const fp::Ranked hit : found.best) {
      clues.push_back({hit.item(), query.recent(1).front(), {hit.score()}});
      items.push_back(hit.item());
    }
    work += found.rows_read * (1 + table_.size() / kNumbersPerEntry);
    if (!query.wants_similar()) add_likenesses(query, direction, items, clues);
    return clues;
  }

  // A clue's cause is the view that it is most like, if it is like any.
  void add_likenesses(const fp::Query& query, std::span<const float> direction, fp::Items items,
                      std::span<fp_clue> clues) const {
    std::vector<float> products(items.size());
    const auto compare = [&](std::span<const float> vector) {
      table_.rough_products(preference_.centred_probe(vector), items, products);
    };
    compare(direction);
    for (std::size_t at = 0; at < clues.size(); ++at) {
      clues[at].signals[kLikeAll] = std::max(products[at], 0.0F);
      clues[at].cause = FP_NONE;
    }
    if (!preference_.appeal.empty()) {
      compare(preference_.appeal);
      for (std::size_t at = 0; at < clues.size(); ++at) {
        clues[at].signals[kItsAppeal] = std::max(products[at], 0.0F);
      }
    }
    const fp::Recent recent(query, kComparedViews);
    std::vector<float> viewed(table_.size());
    for (const fp::Step& step : recent.steps()) {
      if (table_[step.item].high == nullptr) continue;
      std::ranges::fill(viewed, 0);
      table_.add_to(viewed, step.item, 1);
      add_scaled(viewed, preference_.centre, -1);
      compare(viewed);
      const float faded = step.faded(kDecayOfRecent);
      for (std::size_t at = 0; at < clues.size(); ++at) {
        float* const signals = clues[at].signals;
        const float likeness = std::max(products[at], 0.0F);
        if (step.age == 0) signals[kLikeLast] = likeness;
        signals[kLikeRecent] += faded * likeness;
        if (likeness <= signals[kLikeNearest]) continue;
        signals[kLikeNearest] = likeness;
        clues[at].cause = step.item;
      }
    }
  }

  float decay_;
  std::uint32_t beam_;
  Table table_;
  Preference preference_;
  Graph graph_;
};

}  // namespace
}  // namespace vectors

FP_PLUGIN(vectors::Vectors)
