#include "training.hpp"

#include <algorithm>

#include "content/weighing.hpp"
#include "learner.hpp"
#include "members.hpp"
#include "paired_difference.hpp"
#include "tuning.hpp"

namespace footpath::blend {
namespace {

constexpr std::size_t kMostSplits = 4;
constexpr std::uint64_t kSpareEvents = 1'000'000;  // further splits may fit on this many in all
constexpr std::size_t kScoringQueries = 1000;
constexpr std::size_t kFewestScoringQueries = 100;
constexpr std::size_t kStepsPerQuery = 5;
constexpr std::uint32_t kValidateOneIn = 8;
// Members that read much are asked fewer queries, so that a fit stays within about this work.
constexpr double kWorkPerQuery = 20'000;

constexpr std::uint64_t kScreenEvents = 150'000;
constexpr std::size_t kScreenQueries = 5000;
constexpr std::size_t kFewestScreenQueries = 1500;
constexpr std::size_t kScreenSteps = 16'000;
constexpr double kScreenDropout = 0.2;
constexpr double kWorkThatDoublesPrice = 2000;
constexpr double kBytesThatDoublePrice = 5;  // for each event
constexpr double kEventsOfSmallSite = 1e6;   // below this, bytes matter less and less

std::span<const HeldOutQuery> first_of(const Split& split, std::size_t count) {
  return std::span(split.queries).first(std::min(count, split.queries.size()));
}

Split sample_of(const Split& split) {
  return {latest_of(split.keep, kScreenEvents), split.queries};
}

// Which examples count towards those wanted.
enum class Counted : std::uint8_t { kAll, kWithRightCandidate };

class Training {
 public:
  Training(TrainingContext& context, std::vector<MemberSpec> members, Report& report)
      : context_(context), report_(report), seed_(context.host.count("seed")) {
    ensemble_.members = std::move(members);
    ensemble_.candidates = context.host.count("candidates");
    ensemble_.joins_sessions = context.holdout.sessions_belong_together();
    ensemble_.has_reorders = context.holdout.has_reorders();
    for (MemberSpec& spec : ensemble_.members) {
      report_.member(spec.name).settings = spec.settings;
      // Until they are measured: signals come from scorers that were made to be blended.
      spec.weight = spec.signal_count == kRankedSignalCount ? 0.2F : 1;
    }
  }

  Ensemble run() {
    const std::vector<MemberSpec> idle = weigh_by_content(context_, ensemble_, report_);
    weigh_repeats();
    plan_splits();
    if (report_.queries >= kFewestQueries) {
      if (context_.host.flag("tune")) {
        tune_members(context_, sample_of(splits_.front()), ensemble_);
      }
      for (const MemberSpec& spec : ensemble_.members)
        report_.member(spec.name).settings = spec.settings;
      if (context_.host.flag("screen") && ensemble_.members.size() > 1) screen();
      const std::uint32_t encoder_from = context_.host.count("encoder_from");
      ensemble_.has_encoder = context_.holdout.is_of_long_histories() && encoder_from > 0 &&
                              context_.view.sessions().event_count() >= encoder_from;
      learn();
    } else {
      if (!splits_.empty()) weigh_only();
      context_.job.warn("there is too little data to learn a ranker (" +
                        std::to_string(report_.queries) + " held-out queries, of " +
                        std::to_string(kFewestQueries) + " needed), so a fixed blend is used");
    }
    ensemble_.members.insert(ensemble_.members.end(), idle.begin(), idle.end());
    return ensemble_;
  }

 private:
  // Small or sparse data gives more queries by being cut again, further back.
  void plan_splits() {
    const std::size_t wanted = context_.host.count("queries");
    const std::uint64_t events = context_.view.sessions().event_count();
    while (splits_.size() < kMostSplits && wanted > 0 &&
           (report_.queries < wanted * 2 / 3 || (splits_.size() + 1) * events < kSpareEvents)) {
      Split split = context_.holdout.next_split(wanted);
      if (split.queries.empty()) break;
      report_.queries += split.queries.size();
      splits_.push_back(std::move(split));
    }
  }

  void weigh_repeats() {
    ensemble_.repeat_weight = 0;
    for (const MemberSpec& spec : ensemble_.members) ensemble_.repeat_weight += spec.weight;
  }

  // Sets the members' weights and scales by how they do alone. Gives their work per query.
  double weigh(Fold& fold, const Split& split) {
    const std::span<const HeldOutQuery> queries = first_of(split, kScoringQueries);
    const std::vector<MemberScore> scores = fold.score_members(ensemble_, queries);
    const double best = std::ranges::max(scores, {}, &MemberScore::mrr).mrr;
    double work = 0;
    for (std::size_t member = 0; member < scores.size(); ++member) {
      MemberSpec& spec = ensemble_.members[member];
      if (spec.signal_count == 0) continue;
      const MemberScore& score = scores[member];
      spec.typical = score.typical;
      work += score.work;
      report_.member(spec.name).work = score.work;
      report_.member(spec.name).bytes_per_event = score.bytes_per_event;
      if (queries.size() < kFewestScoringQueries || best == 0) continue;
      const double share = score.mrr / best;
      spec.weight = static_cast<float>(std::max(share * share * share, 0.02));
      report_.member(spec.name).mrr_alone = score.mrr;
    }
    weigh_repeats();
    return work;
  }

  // Takes out the members that failed, and tells whether there were any.
  bool drop_failed(const Fold& fold) {
    std::vector<MemberSpec> sound;
    for (std::size_t member = 0; member < ensemble_.members.size(); ++member) {
      const std::string& name = ensemble_.members[member].name;
      const std::string& failure = fold.failures()[member];
      if (ensemble_.members[member].signal_count > 0) {
        report_.member(name).warnings = fold.warnings()[member];
      }
      if (failure.empty()) {
        sound.push_back(ensemble_.members[member]);
        continue;
      }
      context_.job.warn(report_.fail(name, failure));
    }
    if (sound.empty()) throw fp::Failure("every member failed: " + fold.failures().front());
    const bool any = sound.size() < ensemble_.members.size();
    ensemble_.members = std::move(sound);
    return any;
  }

  void weigh_only() {
    Fold fold(context_, ensemble_, splits_.front().keep);
    weigh(fold, splits_.front());
    drop_failed(fold);
  }

  // Examples from as many splits as it takes. A member's failure starts it all again without them.
  std::vector<Example> collect(std::span<const Split> splits, std::size_t wanted, Counted counted,
                               std::uint32_t validate_one_in) {
    std::vector<Example> examples;
    const auto found = [&]() -> std::size_t {
      return std::ranges::count_if(examples, [&](const Example& example) {
        return counted == Counted::kAll || !example.labels.empty();
      });
    };
    for (std::size_t at = 0; at < splits.size() && found() < wanted * 2 / 3;) {
      Fold fold(context_, ensemble_, splits[at].keep);
      if (at == 0) {
        const double affordable = kWorkPerQuery / std::max(weigh(fold, splits[at]), kWorkPerQuery);
        wanted = std::max(static_cast<std::size_t>(affordable * static_cast<double>(wanted)),
                          std::min(wanted, kScreenQueries / 2));
      }
      fold.add_examples(ensemble_, first_of(splits[at], wanted - found()), validate_one_in,
                        examples);
      ++at;
      if (drop_failed(fold)) {
        examples.clear();
        at = 0;
      }
    }
    return examples;
  }

  // Tries every member on a sample. Then the one that does least for its price goes, and so on, for
  // as long as the loss is clearly less than the price.
  void screen() {
    if (report_.queries < kFewestScreenQueries) return;
    std::vector<Split> samples;
    samples.reserve(splits_.size());
    for (const Split& split : splits_) samples.push_back(sample_of(split));
    const std::vector<Example> examples = collect(samples, kScreenQueries, Counted::kAll, 3);
    Learner learner(ensemble_, examples, {.seed = seed_, .validates = true});
    learner.learn(kScreenSteps, kScreenDropout, context_.job);

    std::uint32_t kept = kAllMembers;
    std::vector<float> log_likelihoods = learner.validate(kept).log_likelihoods;
    const auto surplus_of = [&](std::size_t member, const Validation& without) {
      context_.job.progress("screening members", 0, 0);
      const PairedDifference gain(log_likelihoods, without.log_likelihoods);
      report_.member(ensemble_.members[member].name).gain = gain.mean;
      return gain.mean + gain.error - price_of(ensemble_.members[member]);
    };
    std::vector<Validation> without(ensemble_.members.size());
    context_.host.parallel_for(without.size(), [&](std::uint64_t member, std::uint32_t) {
      without[member] = Learner(learner).validate(kAllMembers & ~(1U << member));
    });
    std::vector<std::pair<double, std::size_t>> order;
    order.reserve(ensemble_.members.size());
    for (std::size_t member = 0; member < ensemble_.members.size(); ++member) {
      order.emplace_back(surplus_of(member, without[member]), member);
    }
    std::ranges::sort(order);
    // The best member alone stays at any price, so that the blend can match it.
    const auto merit = [&](const std::pair<double, std::size_t>& one) {
      const MemberSpec& spec = ensemble_.members[one.second];
      return std::pair(spec.weight, -report_.member(spec.name).work.value_or(0));
    };
    const std::size_t best_alone = std::ranges::max(order, {}, merit).second;
    order.pop_back();
    std::erase_if(order, [&](const auto& one) { return one.second == best_alone; });
    for (const auto& [surplus, member] : order) {
      if (surplus >= 0) continue;
      // With others gone, a member may be worth more than it was.
      if (kept != kAllMembers) without[member] = learner.validate(kept & ~(1U << member));
      if (surplus_of(member, without[member]) >= 0) continue;
      kept &= ~(1U << member);
      log_likelihoods = std::move(without[member].log_likelihoods);
    }
    leave_out(~kept);
  }

  // A member that knows new items or keeps profiles can do what no held-out query shows.
  bool stays_in_reserve(const MemberSpec& spec) const {
    const fp::Member member = open_member(context_.host, spec);
    return member.offer<fp_catalogue>(FP_CATALOGUE) != nullptr ||
           member.offer<fp_profiler>(FP_PROFILER) != nullptr;
  }

  double price_of(const MemberSpec& spec) {
    const MemberReport& report = report_.member(spec.name);
    const auto events = static_cast<double>(context_.view.sessions().event_count());
    const double bytes = stays_in_reserve(spec) ? 0 : report.bytes_per_event.value_or(0);
    return context_.host.number("price") *
           (1 + report.work.value_or(0) / kWorkThatDoublesPrice +
            bytes / kBytesThatDoublePrice * std::min(events / kEventsOfSmallSite, 1.0));
  }

  void leave_out(std::uint32_t members) {
    std::vector<MemberSpec> staying;
    for (std::size_t at = 0; at < ensemble_.members.size(); ++at) {
      const MemberSpec& spec = ensemble_.members[at];
      if ((members >> at & 1U) == 0) {
        staying.push_back(spec);
        continue;
      }
      const bool in_reserve = stays_in_reserve(spec);
      report_.member(spec.name).role = in_reserve ? "reserve" : "left out";
      if (!in_reserve) continue;
      staying.push_back(spec);
      staying.back().signal_count = 0;
      staying.back().weight = 0;
    }
    ensemble_.members = std::move(staying);
  }

  // Networks learn side by side, and their scores are averaged. The first is kept from some
  // examples, so that it can be validated. Reorders have few examples, and one network of them
  // depends much on its seed, so twice as many then share the steps.
  void learn() {
    const std::size_t wanted = context_.host.count("queries");
    const std::vector<Example> examples =
        collect(splits_, wanted, Counted::kWithRightCandidate, kValidateOneIn);
    report_.queries = examples.size();
    std::vector<std::vector<float>> networks(ensemble_.has_reorders ? 4 : 2);
    const std::size_t steps =
        std::min(kStepsPerQuery * wanted, kMostPasses * examples.size()) * 2 / networks.size();
    Validation validation;
    context_.host.parallel_for(networks.size(), [&](std::uint64_t index, std::uint32_t) {
      Learner learner(ensemble_, examples,
                      {.seed = seed_ + (index << 32U), .validates = index == 0});
      learner.learn(steps, 0, context_.job);
      networks[index] = learner.ranker();
      if (index == 0) validation = learner.validate(kAllMembers);
    });
    for (const std::vector<float>& network : networks) {
      ensemble_.ranker.insert(ensemble_.ranker.end(), network.begin(), network.end());
    }
    report_.ranker = "learned";
    keep_the_better(validation.reciprocal_ranks, examples);
  }

  // The ranker gives way if the fixed blend or one member clearly beats it on unlearned queries.
  void keep_the_better(std::vector<float> reciprocal_ranks, std::span<const Example> examples) {
    std::vector<float> fixed;
    std::vector<std::vector<float>> alone(ensemble_.members.size());
    for (const Example& example : examples) {
      if (!example.for_validation) continue;
      fixed.push_back(example.fixed_reciprocal_rank);
      for (std::size_t member = 0; member < alone.size(); ++member) {
        alone[member].push_back(example.member_reciprocal_ranks[member]);
      }
    }
    for (std::size_t member = 0; member < alone.size(); ++member) {
      if (ensemble_.members[member].signal_count == 0) continue;
      report_.member(ensemble_.members[member].name).mrr_alone = mean_of(alone[member]);
    }
    report_.fixed_mrr = mean_of(fixed);
    if (PairedDifference(fixed, reciprocal_ranks).is_clear()) {
      report_.ranker = "fixed blend";
      reciprocal_ranks = fixed;
    }
    const auto best = std::ranges::max_element(alone, {}, mean_of);
    if (PairedDifference(*best, reciprocal_ranks).is_clear()) {
      report_.ranker = "best member";
      reciprocal_ranks = *best;
      for (MemberSpec& spec : ensemble_.members) spec.weight *= 1e-6F;
      ensemble_.members[best - alone.begin()].weight = 1;
      ensemble_.repeat_weight = 0;
      ensemble_.has_encoder = false;
    }
    report_.mrr = mean_of(reciprocal_ranks);
    if (report_.ranker != "learned") ensemble_.ranker.clear();
  }

  TrainingContext& context_;
  Report& report_;
  std::uint64_t seed_;
  Ensemble ensemble_;
  std::vector<Split> splits_;
};

}  // namespace

Ensemble fit_ensemble(TrainingContext& context, std::vector<MemberSpec> members, Report& report) {
  return Training(context, std::move(members), report).run();
}

}  // namespace footpath::blend
