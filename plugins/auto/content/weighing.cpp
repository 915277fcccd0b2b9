#include "weighing.hpp"

#include <algorithm>
#include <footpath/toolkit/item_holdout.hpp>

#include "../members.hpp"
#include "votes.hpp"

namespace footpath::blend {
namespace {

constexpr std::size_t kColdQueries = 1000;
// A member that beats chance by this share is trusted in full, if none does better.
constexpr double kConvincingLift = 0.3;
constexpr float kLeastContentWeight = 0.01F;
constexpr std::size_t kStepsForPattern = 100'000;
constexpr double kLeastPattern = 1.3;

struct Voter {
  MemberSpec* spec;
  fp::Rows<float> votes;  // for each query, by place among the holdout's items
};

// It also sets the member's usual spread.
Voter ask_voter(TrainingContext& context, const fp::ItemHoldout& holdout, MemberSpec& spec,
                fp::Bytes bytes) {
  const fp::MemberModel model(open_member(context.host, spec), bytes, context.view.item_count());
  std::vector<std::vector<fp_hit>> answers(holdout.size(), std::vector<fp_hit>(kVotes));
  context.host.parallel_blocks(
      context.job, "asking about new items", holdout.size(), 64,
      [&](std::uint32_t begin, std::uint32_t end, std::uint32_t) {
        for (std::uint32_t at = begin; at < end; ++at) {
          answers[at].resize(model.recommend(holdout.query(at), answers[at]).size());
        }
      });
  double spreads = 0;
  double count = 1e-9;
  for (const std::vector<fp_hit>& hits : answers) {
    spreads += Ballot(hits).spread();
    count += hits.empty() ? 0 : 1;
  }
  spec.content_spread = static_cast<float>(spreads / count);
  Voter voter{&spec};
  for (const std::vector<fp_hit>& hits : answers) {
    const Ballot ballot(hits);
    for (const fp_hit& hit : hits) {
      voter.votes.add(holdout.place_of(hit.item), ballot.vote(hit.score, spec.content_spread));
    }
    voter.votes.end_row();
  }
  return voter;
}

void add_votes(fp::Row<float> votes, float weight, std::span<float> scores) {
  for (std::size_t at = 0; at < votes.size(); ++at) {
    scores[votes.columns[at]] += weight * votes.values[at];
  }
}

// Whether two steps from one item end alike more often than any two steps do.
bool has_pattern(fp::Sessions sessions, std::uint32_t item_count) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> steps;
  for (std::uint32_t index = sessions.size(); index-- > 0 && steps.size() < kStepsForPattern;) {
    const fp::Items items = sessions[index].items();
    for (std::size_t at = 1; at < items.size(); ++at) steps.emplace_back(items[at - 1], items[at]);
  }
  std::ranges::sort(steps);
  std::vector<double> from(item_count);
  std::vector<double> to(item_count);
  double same_start = 0;
  double same_end = 0;
  double same_step = 0;
  for (std::size_t at = 0, run = 0; at < steps.size(); ++at) {
    same_start += from[steps[at].first]++;
    same_end += to[steps[at].second]++;
    run = at > 0 && steps[at] == steps[at - 1] ? run + 1 : 0;
    same_step += static_cast<double>(run);
  }
  const auto count = static_cast<double>(steps.size());
  const double by_chance = same_start * same_end / (count * count / 2 + 1);
  return same_step > kLeastPattern * by_chance + 3 * std::sqrt(by_chance + 1);
}

// Each begins with a weight by how far it beats chance alone. That may then be halved or doubled.
void weigh_voters(TrainingContext& context, const fp::ItemHoldout& holdout, std::span<Voter> voters,
                  fp::Sessions sequences) {
  std::vector<double> lifts;
  for (const Voter& voter : voters) {
    lifts.push_back(holdout.sure_lift(context.host, context.job, [&](auto query, auto scores) {
      add_votes(voter.votes[query], 1, scores);
    }));
  }
  const double best = std::ranges::max(lifts);
  // Views that follow no pattern say nothing against a member.
  if (best < kConvincingLift && !has_pattern(sequences, context.view.item_count())) return;
  std::vector<fp::Choice> choices;
  for (const double lift : lifts) {
    // Lifts swing from one period to the next, so convincing voters are drawn towards each other.
    const double share =
        lift / std::max(best, kConvincingLift) * std::min(lift / kConvincingLift, 1.0);
    const float usual = std::max(static_cast<float>(std::sqrt(share)), kLeastContentWeight);
    choices.push_back({usual, {}});
    if (lift > 0) choices.back().rivals = {usual / 8, usual / 3, usual / 1.7F, usual * 1.7F};
  }
  choices[std::ranges::max_element(lifts) - lifts.begin()].rivals.clear();
  const std::vector<float> weights =
      holdout.choose(context.host, context.job, choices, [&](auto query, auto trial, auto scores) {
        for (std::size_t at = 0; at < voters.size(); ++at) {
          add_votes(voters[at].votes[query], trial[at], scores);
        }
      });
  for (std::size_t at = 0; at < voters.size(); ++at) voters[at].spec->content_weight = weights[at];
}

}  // namespace

std::vector<MemberSpec> weigh_by_content(TrainingContext& context, Ensemble& ensemble,
                                         Report& report) {
  if (context.view.item_count() == 0) return {};
  const fp::ItemHoldout holdout(context.view, fp::ItemHoldout::Kind::kColdStart, kColdQueries);
  const Fitter fitter(context.host, holdout.size() > 0 ? holdout.training() : context.view,
                      ensemble.joins_sessions);
  const fp::DerivedView nothing(context.view, {}, {fp::Items(), fp::Items()});
  const Fitter blank(context.host, nothing.view(), false);
  std::vector<Voter> voters;
  std::vector<MemberSpec> idle;
  for (MemberSpec& spec : ensemble.members) {
    if (open_member(context.host, spec).offer<fp_catalogue>(FP_CATALOGUE) == nullptr) continue;
    // The later fits report a failure.
    failure_of([&] {
      const fp::Buffer model = fitter.fit(spec, context.job, FitPurpose::kTrial).model;
      Voter voter = ask_voter(context, holdout, spec, model.bytes());
      if (!voter.votes.columns.empty()) return voters.push_back(std::move(voter));
      const fp::Buffer of_nothing = blank.fit(spec, context.job, FitPurpose::kTrial).model;
      if (std::ranges::equal(model.bytes(), of_nothing.bytes())) {
        idle.push_back({.name = spec.name, .settings = spec.settings});
      }
    });
  }
  if (!voters.empty()) weigh_voters(context, holdout, voters, fitter.sequences().sessions());
  for (const Voter& voter : voters) {
    report.member(voter.spec->name).content_weight = voter.spec->content_weight;
  }
  if (idle.size() == ensemble.members.size()) return {};
  for (const MemberSpec& spec : idle) {
    report.member(spec.name).role = "reserve";
    std::erase_if(ensemble.members, [&](const MemberSpec& one) { return one.name == spec.name; });
  }
  return idle;
}

}  // namespace footpath::blend
