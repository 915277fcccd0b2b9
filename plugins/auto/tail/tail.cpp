#include "tail.hpp"

#include <algorithm>
#include <footpath/orders.hpp>
#include <footpath/random.hpp>

#include "answering.hpp"
#include "features.hpp"

namespace footpath::blend {
namespace {

constexpr const char* kTailFormat = "auto tail/1";
constexpr std::uint64_t kSettlingEvents = 16;
constexpr std::size_t kLargestCart = 6;

// Learning from a view costs as much as a query. So it begins with every view, and thins out.
struct Thinning {
  std::uint64_t examples_per_step;
  std::uint64_t sparsest;  // one view in so many
};
constexpr Thinning kWithBase{150, 24};
constexpr Thinning kAlone{2000, 2};

}  // namespace

Tail::Tail(fp::Bytes bytes, std::uint32_t item_count) {
  if (bytes.empty()) return;
  fp::ModelReader reader(bytes, kTailFormat);
  counts_ = TailCounts(reader, item_count);
  ranker_ = TailRanker(reader);
  settling_ = reader.value<Settling>();
  reader.finish();
}

void Tail::write(fp_writer out) const {
  fp::ModelWriter writer(out, kTailFormat);
  counts_.write(writer);
  ranker_.write(writer);
  writer.value(settling_);
}

// By lot and not by a fixed step, which a site's own rhythm could fall in with.
bool Tail::is_turn_to_learn(const Blend* base) const {
  const Thinning thinning = base == nullptr ? kAlone : kWithBase;
  const std::uint64_t one_in =
      std::min(1 + ranker_.examples() / thinning.examples_per_step, thinning.sparsest);
  return fp::Random(counts_.traffic.events).below(one_in) == 0;
}

void Tail::follow(const Blend* base, const fp_event& event) {
  if ((event.flags & FP_EVENT_HURRIED) == 0 && is_turn_to_learn(base)) learn(base, event);
  count(event);
}

// Nobody asks between two lines of an order. So a later line is taken to have followed a cart with
// a few of the earlier ones, in any order.
fp_query Tail::asked_before(const fp_event& event) {
  const fp::Query before(event.before);
  fp_query asked = before.copy();
  if (event.type != FP_TYPE_PURCHASE || (event.flags & FP_EVENT_OPENS_SESSION) != 0 ||
      !fp::is_order(before.live())) {
    return asked;
  }
  cart_.clear();
  for (std::uint32_t index = 0; index + 1 < before.visits().size(); ++index) {
    cart_.add(before.visits()[index], 0, before.visits()[index].size());
    cart_.end_session(0);
  }
  fp::Random random(counts_.traffic.events, 1);
  const std::size_t size = 1 + random.below(kLargestCart);
  const std::vector<std::uint32_t> items = fp::shuffled_basket(before.live(), random);
  for (std::size_t at = 0; at < std::min(size, items.size()); ++at) {
    cart_.add(fp::listed_event(items[at], at));
  }
  cart_.end_session();
  asked.visits = cart_.raw();
  asked.flags = 0;
  return asked;
}

const TailExample* Tail::learn(const Blend* base, const fp_event& event) {
  if (!fp::Query(event.before).allows(event.item)) return nullptr;
  const fp_query asked = asked_before(event);
  const fp::Query query(&asked);
  const auto fitted =
      static_cast<std::uint32_t>(base == nullptr ? 0 : base->statistics.items.size());
  candidates_.fill(counts_, base, std::max(fitted, settling_.settled_count), Debuts(), query);
  candidates_.weigh(ranker_.mixture(candidates_.situation()));
  const std::span<const Candidate> all = candidates_.all();
  const auto viewed = std::ranges::find(all, event.item, &Candidate::item);
  if (viewed == all.end()) return nullptr;
  ranker_.learn_mixture(candidates_.situation(), viewed->shares);

  const std::span<const fp::Ranked> ranked = candidates_.ranked();
  const auto place = std::ranges::find(ranked, viewed - all.begin(), &fp::Ranked::item);
  if (place == ranked.end() || ranked.size() < 2) return nullptr;
  describe_for_tail(counts_, base, query, candidates_, example_);
  example_.viewed = static_cast<std::uint32_t>(place - ranked.begin());
  ranker_.learn(example_);
  return &example_;
}

void Tail::count(const fp_event& event) {
  counts_.add(event);
  if (counts_.traffic.events % kSettlingEvents == 0) {
    settling_ = {settling_.next_count, event.before->item_count};
  }
}

void Tail::answer(const Blend* base, const Debuts& debuts, const fp::Query& query,
                  fp::Hits& hits) const {
  answer_with_tail(counts_, ranker_, base, debuts, query, hits);
}

}  // namespace footpath::blend
