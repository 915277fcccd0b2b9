// The default model: a learned blend of whatever recommenders are installed.
#include <atomic>
#include <cstring>
#include <footpath/orders.hpp>
#include <footpath/plugin.hpp>
#include <nlohmann/json.hpp>

#include "answer.hpp"
#include "members.hpp"
#include "related/related.hpp"
#include "tail/answering.hpp"
#include "tail/replay.hpp"
#include "tail/tail.hpp"
#include "training.hpp"

namespace footpath::blend {
namespace {

constexpr const char* kFormat = "auto/2";
// No plugin can have these names.
constexpr const char* kTailPart = "(tail)";
constexpr const char* kAssociationsPart = "(associations)";

// A model is an ensemble, the number of events that it was found on, the statistics, and then for
// each member a part with its model, which is absent if it failed. Its last parts are
// its tail and its associations.
void write_model(TrainingContext& context, const Ensemble& ensemble, std::uint64_t ensemble_events,
                 const TailRanker& ranker, Report& report) {
  const fp::Job& job = context.job;
  fp::Buffer tail;
  replay(context, ensemble, ranker).write(tail.writer());
  fp::ModelWriter writer(job.model(), kFormat);
  ensemble.write(writer);
  writer.value(ensemble_events);
  const Fitter fitter(context.host, context.view, ensemble.joins_sessions);
  context.statistics.count(context.view.sessions(), fitter.sequences(), ensemble.has_encoder, job)
      .write(writer);
  std::string failure;
  bool any_fitted = false;
  for (const MemberSpec& spec : ensemble.members) {
    MemberFit fitted;
    failure = failure_of([&] { fitted = fitter.fit(spec, job, FitPurpose::kFinal); });
    if (failure.empty()) {
      writer.part(job, spec.name, fitted.model.bytes());
      report.member(spec.name).warnings = std::move(fitted.warnings);
      any_fitted = true;
    } else {
      writer.absent_part();
      job.warn(report.fail(spec.name, failure));
    }
  }
  if (!any_fitted) throw fp::Failure("every member failed: " + failure);
  writer.part(job, kTailPart, tail.bytes());
  fp::Buffer associations;
  Associations::fit(context.host, context.view, fitter.sequences(), job, associations.writer());
  writer.part(job, kAssociationsPart, associations.bytes());
  for (const MemberReport& member : report.members) {
    for (const std::string& warning : member.warnings) job.warn(member.name + ": " + warning);
  }
  job.report(report.json());
}

// Empty if there is none.
fp::Bytes read_last_part(const Ensemble& ensemble, fp::ModelReader& reader, const fp::Host& host) {
  return ensemble.has_tail ? reader.part(host).value_or(fp::Bytes()) : fp::Bytes();
}

class Auto {
 public:
  static constexpr const char* kName = "auto";
  static constexpr const char* kDescription = "A learned blend of the installed recommenders";
  static constexpr bool kStandsAlone = true;
  static constexpr std::uint32_t kTailWindow = 8192;
  static constexpr const char* kSettings = R"([
    {"name": "members", "type": "list", "default": [],
     "help": "The recommenders to try; by default all but those that segment people"},
    {"name": "member_settings", "type": "map", "default": {}, "by_entry": true, "dotted": true,
     "help": "Settings for members, such as rules.decay=0.3, which may also be set by itself"},
    {"name": "tune", "type": "boolean", "default": true,
     "help": "Try other values of a few members' settings on held-out queries"},
    {"name": "encoder_from", "type": "integer", "default": 50000, "min": 0, "max": 4294967295,
     "help": "With this many views in users' histories, a sequence encoder is learned; 0 never"},
    {"name": "screen", "type": "boolean", "default": true,
     "help": "Leave out the members that do not pay for their work"},
    {"name": "price", "type": "number", "default": 0.002, "min": 0, "max": 10,
     "help": "The held-out gain that a member must bring, and as much again per 2,000 entries read"},
    {"name": "queries", "type": "integer", "default": 30000, "min": 0, "max": 1000000,
     "help": "The most held-out queries to learn from that have a right candidate"},
    {"name": "candidates", "type": "integer", "default": 100, "min": 1, "max": 10000,
     "help": "How many unseen items the ranker scores for each query"},
    {"name": "seed", "type": "integer", "default": 1, "min": 0, "max": 4294967295,
     "help": "Seeds the choice of queries and the learning"}])";

  static void fit(const fp::Host& host, const fp::View& view, const fp::Job& job) {
    TrainingContext context{host, view, job, Holdout(view, host.count("seed")),
                            StatisticsCounter(view)};
    Report report;
    const Ensemble ensemble = fit_ensemble(context, report);
    write_model(context, ensemble, view.sessions().event_count(), TailRanker(), report);
  }

  // The statistics need every session, so the members are fitted on them too. Keeping each member's
  // unpruned counts instead would triple the file and save little.
  static void update(const fp::Host& host, fp::Bytes model, fp::Bytes /*state*/,
                     const fp::Change& change, const fp::Job& job) {
    fp::ModelReader reader(model, kFormat);
    const Ensemble ensemble = Ensemble::read(reader);
    const auto ensemble_events = reader.value<std::uint64_t>();
    const fp::View view = change.everything();
    if (ensemble.ranker.empty() && view.sessions().event_count() / 2 >
                                       std::max<std::uint64_t>(ensemble_events, kFewestQueries)) {
      fp::refit("the data has doubled since no ranker could be learned");
    }
    Report report{.ranker = "kept"};
    for (const MemberSpec& spec : ensemble.members) {
      MemberReport& member = report.member(spec.name);
      member.settings = spec.settings;
      if (spec.signal_count == 0) member.role = "reserve";
    }
    Statistics::read(reader, ensemble.has_tail);
    for (std::size_t member = 0; member < ensemble.members.size(); ++member) reader.part(host);
    const Tail tail(read_last_part(ensemble, reader, host), change.raw()->old_item_count);
    TrainingContext context{host, view, job, Holdout(view, host.count("seed")),
                            StatisticsCounter(view)};
    write_model(context, ensemble, ensemble_events, tail.ranker(), report);
  }

  Auto(const fp::Host& host, fp::Bytes model) : host_(host) {
    fp::ModelReader reader(model, kFormat);
    ensemble_ = Ensemble::read(reader);
    reader.value<std::uint64_t>();
    statistics_ = Statistics::read(reader, ensemble_.has_tail);
    models_.resize(ensemble_.members.size());
    for (std::size_t member = 0; member < models_.size(); ++member) {
      if (const std::optional<fp::Bytes> bytes = reader.part(host)) load_member(member, *bytes);
    }
    fitted_tail_ = read_last_part(ensemble_, reader, host);
    associations_ = Associations::read(read_last_part(ensemble_, reader, host),
                                       static_cast<std::uint32_t>(statistics_.items.size()));
    reader.finish();
    if (std::ranges::none_of(models_, &std::optional<fp::MemberModel>::has_value)) {
      throw fp::Failure("none of the blend's members can be loaded; train it again");
    }
  }

  void recommend(const fp::Query& given, fp::Hits& hits) const {
    if (given.wants_similar() || given.wants_together()) {
      answer_related({blend_, associations_, tail_ ? &tail_->counts() : nullptr}, given, hits);
      // A model from release 1.0 has no associations.
      if (hits.size() > 0 || ensemble_.has_tail) return;
    }
    fp_query raw = given.copy();
    // An order ends the visit, whatever the clock says.
    if (fp::is_order(given.live())) raw.flags |= FP_QUERY_NEXT_SESSION;
    const fp::Query query(&raw);
    if (!tail_) return answer(blend_, query, hits);
    // With no event since its fit the base has missed nothing, and it alone reads a registration.
    const bool is_for_base = query.visits().event_count() > 0 ? tail_->events_since_fit() == 0
                                                              : *query.registration() != '\0';
    if (is_for_base && has_base()) return answer(blend_, query, hits);
    tail_->answer(base(), debuts_, query, hits);
  }

  void start_tail(const fp::Checkpoint& checkpoint) {
    tail_.emplace(checkpoint.saved.empty() ? fitted_tail_ : checkpoint.saved,
                  checkpoint.item_count);
  }
  void follow_event(const fp_event& event) { tail_.value().follow(base(), event); }
  void save_tail(fp_writer saved) const { tail_.value().write(saved); }

  // Each run of hits from one member is explained by that member.
  void explain(const fp::Query& query, const fp::Hits& hits, fp::Json& json) const {
    std::vector<fp_hit> run;
    for (std::uint32_t at = 0; at < hits.size(); ++at) {
      run.push_back(hits[at]);
      if (at + 1 < hits.size() && hits[at + 1].member == hits[at].member) continue;
      const nlohmann::json objects = explained(query, run);
      const bool is_new =
          run.front().member != nullptr && std::strcmp(run.front().member, kByDebut) == 0;
      const char* own_reason = is_new ? R"({"reason":"new"})" : "{}";
      for (std::size_t hit = 0; hit < run.size(); ++hit) {
        json.raw(objects.is_null() ? own_reason : objects[hit].dump());
      }
      run.clear();
    }
  }

  void put_item(std::uint32_t item, const fp_item& content) {
    debuts_.put(item, content);
    has_content_ = has_content_ || *content.title != '\0' || *content.text != '\0' ||
                   !fp::attributes(content).empty() || fp::vector_size(content) > 0;
    for (std::size_t member = 0; member < models_.size(); ++member) {
      std::optional<fp::MemberModel>& model = models_[member];
      if (!model || !model->takes_items()) continue;
      warn_once(member, failure_of([&] { model->put_item(item, content); }));
    }
  }

  void fold(const fp::Query& query, fp_writer profile) const {
    if (const fp::MemberModel* member = profiler()) member->fold(query, profile);
  }

  void describe(const fp::Query& query, fp::Json& json) const {
    const fp::MemberModel* member = profiler();
    json.raw(member == nullptr ? R"({"classes":[]})" : member->describe(query).text());
  }

 private:
  bool has_base() const { return !statistics_.items.empty() || has_content_; }
  const Blend* base() const { return has_base() ? &blend_ : nullptr; }

  void load_member(std::size_t member, fp::Bytes bytes) {
    const MemberSpec& spec = ensemble_.members[member];
    const std::string failure = failure_of([&] {
      fp::Member opened = open_member(host_, spec);
      opened.expect(
          spec.signal_count == 0 || spec.signal_count == signal_count_of(*opened.host()->plugin),
          "other signals than it was fitted with");
      models_[member].emplace(std::move(opened), bytes,
                              static_cast<std::uint32_t>(statistics_.items.size()));
    });
    warn_once(member, failure);
  }

  const fp::MemberModel* profiler() const {
    const std::size_t member = blend_.profiler();
    return member < models_.size() ? &*models_[member] : nullptr;
  }

  // An array with an object for each hit, or null.
  nlohmann::json explained(const fp::Query& query, std::span<fp_hit> run) const {
    nlohmann::json objects;
    for (std::size_t member = 0; member < models_.size(); ++member) {
      const std::optional<fp::MemberModel>& model = models_[member];
      if (!model || !model->explains() || run.front().member == nullptr ||
          ensemble_.members[member].name != run.front().member) {
        continue;
      }
      const fp_query own = blend_.query_for(member, query);
      const std::string failure = failure_of([&] {
        auto given = nlohmann::json::parse(model->explain(fp::Query(&own), run).text(), nullptr,
                                           /*allow_exceptions=*/false);
        model->member().expect(given.is_array() && given.size() == run.size(),
                               "explanations that are not one object for each hit");
        objects = std::move(given);
      });
      warn_once(member, failure);
    }
    return objects;
  }

  // Does nothing if `failure` is empty.
  void warn_once(std::size_t member, const std::string& failure) const {
    if (failure.empty() || (warned_.fetch_or(1U << member) >> member & 1U) != 0) return;
    host_.log("the blend goes on without " + ensemble_.members[member].name + ": " + failure);
  }

  fp::Host host_;
  Ensemble ensemble_;
  Statistics statistics_{};
  MemberModels models_;
  Blend blend_{
      ensemble_, statistics_, models_,
      [this](std::size_t member, const std::string& failure) { warn_once(member, failure); }};
  bool has_content_ = false;  // of an item since the fit
  Debuts debuts_;
  Associations associations_;
  fp::Bytes fitted_tail_;
  std::optional<Tail> tail_;
  mutable std::atomic<std::uint32_t> warned_ = 0;
};

}  // namespace
}  // namespace footpath::blend

FP_PLUGIN(footpath::blend::Auto)
