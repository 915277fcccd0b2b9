#include "replay.hpp"

#include <algorithm>
#include <footpath/toolkit/event_stream.hpp>
#include <optional>

namespace footpath::blend {
namespace {

constexpr std::size_t kCountedEvents = 200'000;
constexpr std::size_t kMostReplayed = 100'000;
constexpr std::size_t kFewestReplayed = 250;
constexpr std::uint64_t kEnoughExamples = 2000;
constexpr std::size_t kQueriesPerExample = 3;  // of the setting "queries"
constexpr std::size_t kRehearsals = 2;

// For each session, how many of its events came before this time.
std::vector<std::uint32_t> kept_before(const fp::View& view, std::int64_t time) {
  std::vector<std::uint32_t> keep;
  keep.reserve(view.sessions().size());
  for (const fp::Session session : view.sessions()) {
    keep.push_back(static_cast<std::uint32_t>(std::ranges::lower_bound(session.times(), time) -
                                              session.times().begin()));
  }
  return keep;
}

// Where the replay begins: after half of the data at least, among events that have times.
std::size_t find_cut(const fp::View& view, std::span<const fp::Arrival> arrivals) {
  const std::size_t replayed =
      std::min<std::uint64_t>(view.whole().event_count() / 2, kMostReplayed);
  if (replayed < kFewestReplayed) return arrivals.size();
  const auto time_of = [](const fp::Arrival& arrival) { return arrival.view.time; };
  const std::int64_t time = std::max(time_of(arrivals[arrivals.size() - replayed]), FP_FIRST_TIME);
  return std::ranges::upper_bound(arrivals, time, {}, time_of) - arrivals.begin();
}

// The rate falls, so that the network settles.
void rehearse(std::vector<TailExample>& examples, TailRanker& ranker, const fp::Job& job,
              fp::Random& random) {
  const std::size_t steps = kRehearsals * examples.size();
  for (std::size_t step = 0; step < steps; ++step) {
    if (step % 1024 == 0) job.progress("rehearsing", step, steps);
    if (step % examples.size() == 0) random.shuffle(examples);
    ranker.rehearse(examples[step % examples.size()],
                    1 - static_cast<float>(step) / static_cast<float>(steps));
  }
}

}  // namespace

Tail replay(TrainingContext& context, const Ensemble& ensemble, const TailRanker& ranker) {
  const fp::View& view = context.view;
  const std::vector<fp::Arrival> arrivals = fp::newest_arrivals(view, kCountedEvents);
  const std::size_t wanted = context.host.count("queries") / kQueriesPerExample;
  const bool learns = ranker.examples() < kEnoughExamples && wanted > 0;
  const std::size_t cut = learns ? find_cut(view, arrivals) : arrivals.size();

  Tail tail(learns ? TailRanker() : ranker);
  fp::EventStream stream = fp::stream_for(view);
  for (std::size_t at = 0; at < cut; ++at) {
    if (at % 16'384 == 0) context.job.progress("counting the latest events", at, cut);
    stream.add(arrivals[at], fp::Pace::kHurried, [&](const fp_event& event) { tail.count(event); });
  }
  tail.note_fit();
  if (cut == arrivals.size()) return tail;

  const Fold fold(context, ensemble, kept_before(view, arrivals[cut].view.time));
  const Blend base = fold.blend(ensemble);
  for (std::uint32_t item = 0; item < view.item_count(); ++item) {
    if (base.statistics.of(item).features[kViews] > 0) stream.offer(item);
  }
  std::vector<TailExample> examples;
  fp::Random random(context.host.count("seed"));
  for (std::size_t at = cut; at < arrivals.size(); ++at) {
    if (at % 256 == 0) context.job.progress("replaying", at - cut, arrivals.size() - cut);
    const bool is_asked = random.below(arrivals.size() - cut) < wanted;
    stream.add(arrivals[at], is_asked ? fp::Pace::kCareful : fp::Pace::kHurried,
               [&](const fp_event& event) {
                 const TailExample* example = is_asked ? tail.learn(&base, event) : nullptr;
                 if (example != nullptr) examples.push_back(*example);
                 tail.count(event);
               });
  }
  if (tail.ranker().trusts_network()) rehearse(examples, tail.ranker(), context.job, random);
  tail.note_fit();
  return tail;
}

}  // namespace footpath::blend
