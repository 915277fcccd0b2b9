// The default model: a learned blend of whatever recommenders are installed.
#include <atomic>
#include <cstring>
#include <footpath/orders.hpp>
#include <footpath/plugin.hpp>
#include <nlohmann/json.hpp>

#include "answer.hpp"
#include "fitting.hpp"
#include "members.hpp"
#include "related/related.hpp"
#include "sharding.hpp"
#include "tail/answering.hpp"
#include "tail/tail.hpp"

namespace footpath::blend {
namespace {

class Auto {
 public:
  static constexpr const char* kName = "auto";
  static constexpr const char* kDescription = "A learned blend of the installed recommenders";
  static constexpr bool kStandsAlone = true;
  static constexpr bool kDefersUpdates = true;
  static constexpr std::uint32_t kTailWindow = 8192;
  static constexpr const char* kSettings = R"([
    {"name": "members", "type": "list", "default": [],
     "help": "The recommenders to try; by default all but those that segment people"},
    {"name": "member_settings", "type": "map", "default": {}, "by_entry": true, "dotted": true,
     "help": "Settings for members, such as rules.decay=0.3, which may also be set by itself"},
    {"name": "tune", "type": "boolean", "default": true,
     "help": "Try other values of a few members' settings on held-out queries"},
    {"name": "encoder_from", "type": "integer", "default": 50000, "min": 0, "max": 4294967295,
     "help": "With this many views, of users with long histories, a sequence encoder is learned; 0 never"},
    {"name": "screen", "type": "boolean", "default": true,
     "help": "Leave out the members that do not pay for their work"},
    {"name": "price", "type": "number", "default": 0.002, "min": 0, "max": 10,
     "help": "The held-out gain that a member must bring, and as much again per 2,000 entries read or 5 bytes an event"},
    {"name": "queries", "type": "integer", "default": 30000, "min": 0, "max": 1000000,
     "help": "The most held-out queries to learn from that have a right candidate"},
    {"name": "candidates", "type": "integer", "default": 100, "min": 1, "max": 10000,
     "help": "How many unseen items the ranker scores for each query"},
    {"name": "seed", "type": "integer", "default": 1, "min": 0, "max": 4294967295,
     "help": "Seeds the choice of queries and the learning"}])";

  static void fit(const fp::Host& host, const fp::View& view, const fp::Job& job) {
    fit_blend(host, view, find_members(host, job), job);
  }

  static void update(const fp::Host& host, fp::Bytes model, fp::Bytes /*state*/,
                     const fp::Change& change, const fp::Job& job) {
    update_blend(host, StoredBlend::read(host, model), change, job);
  }

  static constexpr auto fit_pilot = sharding::fit_pilot;
  static constexpr auto count_by_plan = sharding::count;
  static constexpr auto sum_counts = sharding::sum;
  static constexpr auto prune_shard = sharding::prune;
  static constexpr auto merge_with_pilot = sharding::merge;

  Auto(const fp::Host& host, fp::Bytes model) : host_(host) {
    const StoredBlend stored = StoredBlend::read(host, model);
    ensemble_ = stored.ensemble;
    statistics_ = stored.statistics;
    models_.resize(ensemble_.members.size());
    for (std::size_t member = 0; member < models_.size(); ++member) {
      if (const std::optional<fp::Bytes> bytes = stored.members[member])
        load_member(member, *bytes);
    }
    fitted_tail_ = stored.tail;
    const auto item_count = static_cast<std::uint32_t>(statistics_.items.size());
    associations_ = {Associations::read(stored.associations_in_sessions, item_count),
                     Associations::read(stored.associations_in_orders, item_count)};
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
