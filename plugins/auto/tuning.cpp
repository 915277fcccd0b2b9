#include "tuning.hpp"

#include <algorithm>
#include <footpath/portable_math.hpp>
#include <nlohmann/json.hpp>

#include "members.hpp"
#include "paired_difference.hpp"

namespace footpath::blend {
namespace {

constexpr std::size_t kTuningQueries = 2000;
constexpr std::size_t kFewestTuningQueries = 500;
constexpr std::size_t kMostTrials = 12;  // for one member
constexpr std::uint32_t kTuningDepth = 50;
constexpr double kClearErrors = 2.5;

class Tuner {
 public:
  Tuner(TrainingContext& context, const Split& split, bool joins_sessions)
      : context_(context),
        cut_(context.host, context.view, split.keep),
        fitter_(context.host, cut_.view(), joins_sessions) {
    // The ranker sees a user's own views for itself. Members are there to find the other items.
    PosedQuery posed;
    for (HeldOutQuery query : split.queries) {
      if (queries_.size() == kTuningQueries) break;
      query.keeps_seen = false;
      context.holdout.pose(query, posed);
      const auto is_new = [&](std::uint32_t item) { return posed.query().allows(item); };
      if (std::ranges::any_of(posed.right(), is_new)) queries_.push_back(query);
    }
  }

  // One setting after another, in the order of their declaration.
  void tune(MemberSpec& spec) const {
    if (queries_.size() < kFewestTuningQueries) return;
    std::vector<float> best;
    std::size_t trials = 0;
    for (const nlohmann::json& declaration : declared_settings(context_.host, spec)) {
      const std::string name = declaration.at("name");
      nlohmann::json settings = nlohmann::json::parse(spec.settings);
      if (settings.contains(name)) continue;
      std::vector<float> usual;
      for (const nlohmann::json& value : declaration.value("tune", nlohmann::json::array())) {
        if (value == declaration.at("default") || trials++ >= kMostTrials) continue;
        if (best.empty()) best = marks(spec);
        if (usual.empty()) usual = best;
        MemberSpec trial = spec;
        settings[name] = value;
        trial.settings = settings.dump();
        std::vector<float> rival = marks(trial);
        if (PairedDifference(rival, usual).is_clear(kClearErrors) &&
            mean_of(rival) > mean_of(best)) {
          best = std::move(rival);
          spec = trial;
        }
      }
    }
  }

 private:
  // Each query's discounted cumulative gain, or zeros if the member fails.
  std::vector<float> marks(const MemberSpec& spec) const {
    std::vector<float> marks(queries_.size());
    const std::string failure = failure_of([&] {
      const fp::Buffer bytes = fitter_.fit(spec, context_.job, FitPurpose::kTuning).model;
      const fp::MemberModel model(open_member(context_.host, spec), bytes.bytes(),
                                  context_.view.item_count());
      context_.host.parallel_blocks(
          context_.job, "tuning", static_cast<std::uint32_t>(marks.size()), 64,
          [&](std::uint32_t begin, std::uint32_t end, std::uint32_t) {
            PosedQuery posed;
            std::vector<fp_hit> room(kTuningDepth);
            for (std::uint32_t index = begin; index < end; ++index) {
              context_.holdout.pose(queries_[index], posed);
              double place = 1;
              double gain = 0;
              for (const fp_hit& hit : model.recommend(posed.query(), room)) {
                place += 1;
                if (std::ranges::count(posed.right(), hit.item) > 0)
                  gain += 1 / fp::portable_log(place);
              }
              marks[index] = static_cast<float>(gain) * weight_of_right(posed.right().size());
            }
          });
    });
    if (!failure.empty()) std::ranges::fill(marks, 0);
    return marks;
  }

  TrainingContext& context_;
  fp::CutView cut_;
  Fitter fitter_;
  std::vector<HeldOutQuery> queries_;
};

}  // namespace

void tune_members(TrainingContext& context, const Split& split, Ensemble& ensemble) {
  const Tuner tuner(context, split, ensemble.joins_sessions);
  context.host.parallel_for(ensemble.members.size(), [&](std::uint64_t member, std::uint32_t) {
    tuner.tune(ensemble.members[member]);
  });
}

}  // namespace footpath::blend
