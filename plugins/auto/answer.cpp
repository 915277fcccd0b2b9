#include "answer.hpp"

#include <algorithm>
#include <cmath>
#include <footpath/portable_math.hpp>

#include "content/votes.hpp"
#include "features.hpp"
#include "list_end.hpp"
#include "network.hpp"

namespace footpath::blend {
namespace {

constexpr float kLeastScore = 1e-25F;
constexpr float kHabitShare = 0.25F;  // beside the ranker's scores, which add up to 1

// A thread's memory, kept from one query to the next.
struct Workspace {
  CandidatePool pool;
  Features features;
  Activations activations;
  std::vector<float> scores;
  std::vector<fp::Ranked> ranked;
};

class Answering {
 public:
  Answering(const Blend& blend, const fp::Query& query, fp::Hits& hits)
      : blend_(blend), query_(query), hits_(hits), pool_(space_->pool) {}

  void run() {
    pool_.fill(blend_, query_);
    hits_.add_work(pool_.work());
    // Without a view to go on, only a member that reads what the user wrote knows anything.
    if (query_.visits().event_count() == 0) add_from_members(Members::kWithNewItems);
    if (hits_.size() == 0) add_ranked();
    if (!hits_.full()) add_runners_up();
    if (!hits_.full()) add_from_members(Members::kWithNewItems);
    if (!hits_.full()) add_from_members(Members::kOthers);
  }

 private:
  enum class Members : std::uint8_t { kWithNewItems, kOthers };

  void score_candidates() {
    const std::span<const fp::Ranked> candidates = pool_.candidates();
    std::vector<float>& scores = space_->scores;
    scores.resize(candidates.size());
    const Ensemble& ensemble = blend_.ensemble;
    if (ensemble.ranker.empty() || !pool_.is_complete() || pool_.viewed().empty()) {
      pool_.attribute(ensemble, candidates, space_->features.attributions, [](auto&&...) {});
      std::ranges::transform(candidates, scores.begin(), [](fp::Ranked candidate) {
        return std::clamp(candidate.score(), kLeastScore, 1 / kLeastScore);
      });
      return;
    }
    space_->features.describe(blend_, query_, pool_);
    const Layers layers = layers_for(feature_count(ensemble));
    const std::size_t size = layers.back().end();
    const float share = static_cast<float>(size) / static_cast<float>(ensemble.ranker.size());
    std::ranges::fill(scores, 0);
    for (std::size_t first = 0; first < ensemble.ranker.size(); first += size) {
      run_network(layers, std::span(ensemble.ranker).subspan(first, size),
                  space_->features.rows.data(), round_up(candidates.size(), kRowStep),
                  space_->activations);
      for (std::size_t row = 0; row < scores.size(); ++row) {
        scores[row] += share * space_->activations.back()[row * kOutputWidth + pool_.objective()];
      }
    }
    softmax(scores);
    if (!pool_.habits().empty() && query_.wants_next_session()) add_habits();
    hold_down_rare_items();
  }

  // The ranker may have met no customer like this one. So a plain rule has a say too: what they had
  // often and lately, times the root of its trend.
  void add_habits() {
    const auto by_rule = [&](fp::Ranked candidate) {
      const std::uint32_t entry = candidate.item();
      if (entry >= pool_.habits().size()) return 0.0F;
      const float own = pool_.habits()[entry].faded.back();
      const float half_log_trend =
          static_cast<float>(blend_.statistics.of(item_of(entry)).features[kViewsRecently]) /
          kStepsPerUnit;
      return own * std::sqrt(own) * static_cast<float>(fp::portable_exp(half_log_trend));
    };
    float total = 1;
    for (const fp::Ranked candidate : pool_.candidates()) total += by_rule(candidate);
    for (std::size_t row = 0; row < pool_.candidates().size(); ++row) {
      space_->scores[row] += kHabitShare * by_rule(pool_.candidates()[row]) / total;
    }
  }

  // One person can give an item three views, and the ranker may have met few such items. So it
  // cannot lift one above its place in the members' blend, which is the order of the candidates.
  void hold_down_rare_items() {
    const std::uint8_t three_views = to_byte(0.7F);
    std::vector<float>& scores = space_->scores;
    std::vector<float> by_place;
    for (std::size_t row = 1; row < scores.size(); ++row) {
      const std::uint32_t entry = pool_.candidates()[row].item();
      const std::uint8_t views = blend_.statistics.of(item_of(entry)).features[kViews];
      if (entry < pool_.viewed().size() || views == 0 || views > three_views) continue;
      if (by_place.empty()) std::ranges::sort(by_place = scores, std::greater());
      scores[row] = std::min(scores[row], std::nextafter(by_place[row], 0.0F));
    }
  }

  // Only if they are needed, since that may take a query to a member in reserve.
  std::span<const Voted> voted() {
    if (!voted_) voted_ = count_votes(blend_, query_, &pool_, hits_.raw()->work);
    return *voted_;
  }

  bool is_unviewed(std::uint32_t item) const {
    return pool_.entry_of(item) >= pool_.viewed().size() &&
           blend_.statistics.of(item).features[kViews] == 0;
  }

  // The ranker says where an item that no one has viewed may stand, and the votes say which.
  fp_hit in_place_of(std::uint32_t item, const Attribution& attribution) {
    if (!is_unviewed(item) || std::ranges::count(voted(), item, &Voted::item) == 0) {
      return hit_for(item, attribution);
    }
    while (!is_unviewed(voted()[placed_].item)) ++placed_;
    const Voted& next = voted()[placed_++];
    return hit_for(next.item, next.attribution);
  }

  void add_ranked() {
    score_candidates();
    std::vector<fp::Ranked>& ranked = space_->ranked;
    ranked.clear();
    for (std::size_t row = 0; row < pool_.candidates().size(); ++row) {
      ranked.emplace_back(item_of(pool_.candidates()[row].item()), space_->scores[row]);
    }
    fp::keep_best(ranked, hits_.capacity());
    for (const fp::Ranked hit : ranked) {
      const fp_hit why =
          in_place_of(hit.item(), space_->features.attributions[pool_.row_of(hit.item())]);
      hits_.push(why.item, hit.score(), why.cause, why.group, why.member);
    }
  }

  void add_runners_up() {
    std::vector<fp::Ranked> rest = pool_.runners_up(query_);
    rest.resize(std::min<std::size_t>(rest.size(), hits_.capacity()));
    if (rest.empty()) return;
    std::vector<Attribution>& attributions = space_->features.attributions;
    pool_.attribute(blend_.ensemble, rest, attributions, [](auto&&...) {});
    for (std::size_t row = 0; row < rest.size() && !hits_.full(); ++row) {
      end_.append(in_place_of(item_of(rest[row].item()), attributions[row]));
    }
  }

  // Members that take new items go first, as no one else can speak for those.
  void add_from_members(Members which) {
    if (which == Members::kWithNewItems) {
      for (const Voted& one : voted()) append(one.item, one.attribution);
    }
    std::vector<fp::Ranked> members;
    for (std::uint32_t member = 0; member < blend_.models.size(); ++member) {
      const std::optional<fp::MemberModel>& model = blend_.models[member];
      if (!model || model->takes_items() != (which == Members::kWithNewItems)) continue;
      // The pool has all that any other member with signals knows.
      const MemberSpec& spec = blend_.ensemble.members[member];
      if (!model->takes_items() && model->gives_signals() && spec.signal_count > 0) continue;
      members.emplace_back(member, spec.content_weight);
    }
    fp::keep_best(members, members.size());
    for (const fp::Ranked member : members) {
      if (hits_.full()) return;
      for (const fp_hit& hit :
           ask_member(blend_, member.item(), query_, hits_.capacity(), &hits_.raw()->work)) {
        append(hit.item, {member.item(), hit.cause, hit.group});
      }
    }
  }

  void append(std::uint32_t item, const Attribution& attribution) {
    if (!hits_.full()) end_.append(hit_for(item, attribution));
  }

  fp_hit hit_for(std::uint32_t item, const Attribution& attribution) const {
    const bool has_cause = attribution.cause < query_.item_count();
    const char* member = attribution.member == FP_NONE
                             ? nullptr
                             : blend_.ensemble.members[attribution.member].name.c_str();
    return {item, 0, has_cause ? attribution.cause : FP_NONE, attribution.group, member};
  }

  std::uint32_t item_of(std::uint32_t entry) const { return pool_.entries()[entry].item; }

  const Blend& blend_;
  const fp::Query& query_;
  fp::Hits& hits_;
  fp::Scratch<Workspace> space_;
  CandidatePool& pool_;
  ListEnd end_{hits_};
  std::optional<std::vector<Voted>> voted_;
  std::size_t placed_ = 0;  // of those
};

}  // namespace

void answer(const Blend& blend, const fp::Query& query, fp::Hits& hits) {
  Answering(blend, query, hits).run();
}

std::uint64_t answer_in(const Blend& blend, const fp::Query& query, std::vector<fp_hit>& room) {
  fp_hits raw = fp::hits_in(room);
  fp::Hits hits(&raw);
  answer(blend, query, hits);
  room.resize(raw.count);
  return raw.work;
}

}  // namespace footpath::blend
