// Session neighbours, after STAN and VSTAN: stored sessions that resemble the query vote for their
// items.
#include <bit>
#include <cmath>
#include <footpath/clues.hpp>
#include <footpath/recent.hpp>

#include "session_index.hpp"

namespace footpath::neighbours {
namespace {

constexpr std::size_t kRecentItems = 10;

struct Neighbour {
  std::uint32_t session;
  float overlap;
  std::uint16_t step;  // the newest of the query's items that it holds
  std::uint16_t shared_items;
  Place place;  // of that item
};

// The sessions met in one query. A table sized to them stays in the cache, as one sized to all the
// sessions would not.
class Meetings {
 public:
  void reset(std::size_t most) {
    slots_.assign(std::bit_ceil(2 * most + 2), 0);
    met_.clear();
  }

  void add(std::uint32_t session, Place place, std::uint16_t step, float amount) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = (session * std::uint64_t{0x9e3779b97f4a7c15} >> 40U) & mask;
    for (; slots_[slot] != 0; slot = (slot + 1) & mask) {
      Neighbour& known = met_[slots_[slot] - 1];
      if (known.session != session) continue;
      known.overlap += amount;
      ++known.shared_items;
      return;
    }
    met_.push_back({session, amount, step, 1, place});
    slots_[slot] = static_cast<std::uint32_t>(met_.size());
  }

  std::span<const Neighbour> all() const { return met_; }

 private:
  std::vector<std::uint32_t> slots_;
  std::vector<Neighbour> met_;
};

class Neighbours : public fp::ClueRecommender<Neighbours> {
 public:
  static constexpr const char* kName = "neighbours";
  static constexpr const char* kDescription =
      "Session neighbours: what the most similar recent sessions hold";
  static constexpr const char* kSettings = R"([
    {"name": "sample", "type": "integer", "default": 300, "min": 1, "max": 100000,
     "help": "How many of each item's latest sessions are compared with the query"},
    {"name": "neighbours", "type": "integer", "default": 200, "min": 1, "max": 100000,
     "help": "How many of the most similar sessions vote"},
    {"name": "decay", "type": "number", "default": 0.815, "min": 0.001, "max": 1,
     "tune": [0.6, 0.95],
     "help": "How much a view counts, against one a step nearer to the present or the shared item"}
  ])";

  static void fit(const fp::Host& host, const fp::View& view, const fp::Job& job) {
    SessionIndex::write(view, host.count("sample"), job);
  }

  Neighbours(const fp::Host& host, fp::Bytes model)
      : index_(SessionIndex::read(model)),
        decay_(host.number("decay")),
        voter_count_(host.count("neighbours")) {
    for (std::size_t at = 0; at < shapes_.size(); ++at) {
      const double offset = static_cast<double>(at) - kReach;
      const auto near = static_cast<float>(fp::portable_pow(decay_, std::abs(offset)));
      shapes_[at] = {near, near, offset > 0 ? near : 0, offset == 1 ? 1.0F : 0, 1, near};
    }
  }

  std::uint32_t item_count() const { return index_.places.size(); }

  void collect(const fp::Query& query, fp::Clues& clues) const {
    const fp::Recent recent(query, kRecentItems);
    const fp::Scratch<Meetings> meetings;
    std::size_t places = 0;
    for (const fp::Step& step : recent.steps()) places += index_.places[step.item].size();
    meetings->reset(places);
    clues.add_work(places);

    std::array<float, kRecentItems> fades{};
    float whole = 0;
    for (std::size_t at = 0; at < recent.steps().size(); ++at) {
      const fp::Step& step = recent.steps()[at];
      const fp::Row<Place> row = index_.places[step.item];
      if (row.empty()) continue;
      fades[at] = static_cast<float>(fp::portable_pow(decay_, step.age));
      const float amount = step.weight * fades[at] * index_.rarity[step.item];
      whole += amount;
      for (std::size_t entry = 0; entry < row.size(); ++entry) {
        meetings->add(row.columns[entry], row.values[entry], static_cast<std::uint16_t>(at),
                      amount);
      }
    }
    if (!(whole > 0)) return;

    // Of equally similar sessions, those met first win: they share a later item, or are newer.
    const fp::Scratch<std::vector<fp::Ranked>> voters;
    voters->clear();
    for (const Neighbour& met : meetings->all()) {
      const float similarity =
          met.overlap / whole / std::sqrt(static_cast<float>(met.place.length));
      voters->emplace_back(static_cast<std::uint32_t>(voters->size()), similarity);
    }
    fp::keep_best(*voters, voter_count_);
    for (const fp::Ranked voter : *voters) {
      __builtin_prefetch(index_.items.data() + meetings->all()[voter.item()].place.event);
    }
    for (const fp::Ranked voter : *voters) {
      const Neighbour& met = meetings->all()[voter.item()];
      vote(met, voter.score(), fades[met.step], recent.steps()[met.step].item, clues);
    }
  }

 private:
  // The signals are the vote; the vote of recent sessions; for later views alone; for the very next
  // view; of the closest sessions, at any distance; and of sessions that share several items.
  void vote(const Neighbour& met, float similarity, float fade, std::uint32_t cause,
            fp::Clues& clues) const {
    const float age = std::max(
        1 - static_cast<float>(met.session) / static_cast<float>(index_.session_count), 0.0F);
    const float plain = similarity * fade;
    const float close = similarity * similarity * similarity;
    const fp::Signals factors{plain, plain / (1 + 16 * age),
                              plain, met.step == 0 ? close : 0,
                              close, met.shared_items > 1 ? plain : 0};
    const std::size_t first = met.place.event - met.place.before;
    const fp::Items items = index_.items_near(met.place);
    const fp::Signals* const shapes = &shapes_[kReach - met.place.before];
    clues.add_each(items, cause, [&](std::size_t at) {
      const float weight = index_.weights.empty() ? 1 : index_.weights[first + at];
      fp::Signals amounts;
#pragma GCC unroll 6
      for (std::size_t signal = 0; signal < amounts.size(); ++signal) {
        amounts[signal] = factors[signal] * shapes[at][signal] * weight;
      }
      return amounts;
    });
  }

  SessionIndex index_;
  double decay_;
  std::uint32_t voter_count_;
  std::array<fp::Signals, 2 * kReach + 1> shapes_{};  // by offset from the shared item
};

}  // namespace
}  // namespace footpath::neighbours

FP_PLUGIN(footpath::neighbours::Neighbours)
