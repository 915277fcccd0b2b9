// The two-layer semantic interest model: a profiler, and a recommender that needs no views.
#include <algorithm>
#include <array>
#include <footpath/plugin.hpp>
#include <functional>
#include <utility>
#include <vector>

#include "catalogue.hpp"
#include "classes.hpp"
#include "features.hpp"
#include "groups.hpp"
#include "index.hpp"
#include "languages.hpp"
#include "latent_factors.hpp"
#include "profile.hpp"
#include "weights.hpp"
#include "why.hpp"

namespace interest {
namespace {

constexpr std::string_view kModelFormat = "interest/2";
// It holds no languages or weights, and its stems were made by earlier rules.
constexpr std::string_view kFirstModelFormat = "interest/1";

constexpr std::size_t kTypicalItems = 10;

Catalogue read_catalogue(const fp::Host& host, fp::ModelReader& reader, std::string_view format) {
  const bool first_format = format == kFirstModelFormat;
  Analyzer analyzer(
      host, first_format ? Languages{std::string(host.text("language"))} : Languages::read(reader));
  Vocabulary vocabulary(reader);
  if (first_format) vocabulary.restem(analyzer);
  const auto documents = fp::RowsView<float>::read(reader, vocabulary.size());
  for (std::uint32_t item = 0; item < documents.size(); ++item) {
    const fp::Items terms = documents[item].columns;
    fp::require(std::adjacent_find(terms.begin(), terms.end(), std::greater_equal()) == terms.end(),
                "a document's terms are out of order");
  }
  return {Settings(host), std::move(analyzer), std::move(vocabulary), PatchedRows(documents)};
}

Weights read_weights(fp::ModelReader& reader) {
  const auto read = reader.array<float>(3);
  fp::require(std::ranges::min(read) >= 0 && std::ranges::max(read) <= 1000);
  return {read[0], read[1], read[2]};
}

class Interest {
 public:
  static constexpr const char* kName = "interest";
  static constexpr const char* kDescription =
      "Readable profiles of classes and terms, learned from text; serves new items and new users";
  static constexpr const char* kSettings = kDeclarations;
  static constexpr std::uint32_t kGroupKind = FP_GROUPS_OF_USERS;

  static void fit(const fp::Host& host, const fp::View& view, const fp::Job& job) {
    const Settings settings(host);
    const Languages languages = Languages::detect(host, view);
    Analyzer analyzer(host, languages);
    Corpus corpus = read_corpus(host, view, job, analyzer, settings);
    if (!take_supplied_classes(host, job, analyzer, corpus.vocabulary) &&
        corpus.vocabulary.size() > 0) {
      learn_classes(host, job, corpus);
    }
    const Catalogue catalogue{settings, std::move(analyzer), std::move(corpus.vocabulary),
                              PatchedRows(corpus.documents.view())};
    fp::ModelWriter writer(job.model(), kModelFormat);
    writer.value(view.item_count());
    languages.write(writer);
    catalogue.vocabulary.write(writer);
    corpus.documents.write(writer);
    const FittedGroups fitted = group_users(host, view, job, catalogue);
    const Weights weights =
        Weights::fit(host, view, job, catalogue, Groups(fitted, Features(catalogue).count()));
    fitted.write(writer);
    LatentFactors::fit(host, view, job, catalogue, weights.taste > 0, writer);
    writer.array(std::array{weights.classes, weights.taste, weights.group_items});
    fp::Json report;
    report.begin_object().field("documents", catalogue.vocabulary.document_count());
    report.field("terms", catalogue.vocabulary.size());
    report.field("classes", catalogue.vocabulary.class_count() - 1)
        .field("groups", fitted.centres.size());
    report.field("class_weight", weights.classes).field("taste_weight", weights.taste);
    report.field("group_items_weight", weights.group_items);
    if (!languages.stemmer.empty()) report.field("language", languages.stemmer);
    job.report(report.end_object().text());
  }

  Interest(const fp::Host& host, fp::Bytes model)
      : Interest(host, model,
                 fp::ModelReader::has_format(model, kFirstModelFormat) ? kFirstModelFormat
                                                                       : kModelFormat) {}

  void recommend(const fp::Query& query, fp::Hits& hits) const {
    if (catalogue_.vocabulary.size() == 0) return;
    const Profile profile = whole_profile(query);
    const Target target = target_of(profile, query);
    fp::Scores scores(item_count_);
    hits.add_work(target.features.size() + index_.match(target.features, query, scores));
    hits.add_work(add_affinities(target, scores));
    add_group_items(target, scores);
    const auto admit = [&](std::uint32_t item) {
      return scores[item] > 0 && query.allows(item) &&
             !profile.is_muted_item(catalogue_.documents[item]);
    };
    const fp::Items live = query.live().items();
    const std::uint32_t cause = query.wants_similar() && !live.empty() ? live.back() : FP_NONE;
    for (const fp::Ranked hit : scores.best(hits.capacity(), admit)) {
      hits.push(hit.item(), hit.score(), cause, scores.group(hit.item()));
    }
  }

  void score(const fp::Query& query, fp::Items candidates, std::span<float> out) const {
    if (catalogue_.vocabulary.size() == 0) return;
    const Profile profile = whole_profile(query);
    const Target target = target_of(profile, query);
    fp::Scores scores(item_count_);
    for (const std::uint32_t item : candidates) {
      if (item < item_count_) scores.add(item, 0);
    }
    index_.match_items(target.features, scores.touched(), scores);
    add_affinities(target, scores);
    add_group_items(target, scores);
    scores.answer(candidates, out);
    for (std::size_t at = 0; at < candidates.size(); ++at) {
      if (profile.is_muted_item(catalogue_.documents[candidates[at]])) out[at] = 0;
    }
  }

  void explain(const fp::Query& query, const fp::Hits& hits, fp::Json& json) const {
    const Profile profile = whole_profile(query);
    const Explainer explainer(profile);
    for (std::uint32_t at = 0; at < hits.size(); ++at) {
      explainer.explain(catalogue_.documents[hits[at].item], json);
    }
  }

  void put_item(std::uint32_t item, const fp_item& content) {
    item_count_ = std::max(item_count_, item + 1);
    const bool has_text = *content.title != '\0' || *content.text != '\0';
    if (fp::has_known_text(content) || (!has_text && catalogue_.documents[item].empty())) return;
    catalogue_.put(item, content);
    const Lexicon lexicon(catalogue_.analyzer, catalogue_.vocabulary);
    index_.put(item, features_.of_document(catalogue_.documents[item], lexicon), features_.count());
    latent_factors_.put(item, index_.features_of(item));
  }

  // With nothing to remember it writes nothing, so that a site without text stores no profiles.
  void fold(const fp::Query& query, fp_writer out) const {
    const Profile ended(catalogue_, query, query.visits().size() - 1);
    if (ended.history().size() > 0) ended.history().write(out);
  }

  void describe(const fp::Query& query, fp::Json& json) const {
    whole_profile(query).describe(json);
  }

  void list_groups(const fp::Groups& out, fp::Json& quality) const {
    double similarity = 0;
    std::uint64_t members = 0;
    for (std::uint32_t group = 0; group < groups_.size(); ++group) {
      const fp::Items read = groups_.top_items(group).columns;
      out.add(groups_.members(group), read.first(std::min(read.size(), kTypicalItems)));
      for (const float one : groups_.similarities(group)) similarity += one;
      members += groups_.members(group).size();
    }
    quality.begin_object();
    if (members > 0) quality.field("mean_similarity", similarity / static_cast<double>(members));
    quality.end_object();
  }

  [[nodiscard]] std::uint32_t assign(const fp::Query& query) const {
    return target_of(whole_profile(query), query).membership.group;
  }

 private:
  // What a user is matched by.
  struct Target {
    Vector features;
    Membership membership;
    Factors factors;
    float factor_weight;
  };

  Interest(const fp::Host& host, fp::Bytes model, std::string_view format)
      : Interest(host, fp::ModelReader(model, format), format) {}

  Interest(const fp::Host& host, fp::ModelReader reader, std::string_view format)
      : item_count_(reader.value<std::uint32_t>()),
        catalogue_(read_catalogue(host, reader, format)),
        features_(catalogue_),
        index_(catalogue_, features_),
        groups_(reader, features_.count(), item_count_),
        latent_factors_(reader, features_.count()),
        weights_(format == kFirstModelFormat ? Weights::of_settings(host) : read_weights(reader)) {
    const std::uint32_t documents = catalogue_.documents.fitted().size();
    fp::require(documents == item_count_ || (documents == 0 && groups_.size() == 0),
                "its items do not add up");
    reader.finish();
    // Without documents nothing bears the count out, and put_item gives the one that matters.
    item_count_ = documents;
    for (std::uint32_t item = 0; item < documents; ++item) {
      latent_factors_.put(item, index_.features_of(item));
    }
  }

  [[nodiscard]] Profile whole_profile(const fp::Query& query) const {
    return {catalogue_, query, query.visits().size()};
  }

  [[nodiscard]] Target target_of(const Profile& profile, const fp::Query& query) const {
    const Layers layers = profile.layers(catalogue_.settings.match_recency);
    const Vector own = features_.of_terms(layers, profile.lexicon());
    fp::Scores sums(features_.count());
    sums.add(own.row(), 1);
    sums.add(Features::of_classes(layers).row(), weights_.classes);
    if (query.wants_similar()) return {collect(sums), {}, {}, 0};
    return {collect(sums), groups_.nearest(own), latent_factors_.of_user(query),
            weights_.taste * factor_share(layers)};
  }

  // Returns how many items it read.
  std::size_t add_affinities(const Target& target, fp::Scores& scores) const {
    if (latent_factors_.empty() || target.factors == Factors{}) return 0;
    for (const std::uint32_t item : scores.touched()) {
      const float matched = scores[item];
      if (matched <= 0) continue;
      const float affinity = target.factor_weight * latent_factors_.affinity(item, target.factors);
      scores.add(item, added_by_factors(matched, affinity));
    }
    return scores.touched().size();
  }

  // The group is named as the cause of a hit that owes more to it than to the text.
  void add_group_items(const Target& target, fp::Scores& scores) const {
    const Row top_items = groups_.top_items(target.membership.group);
    const float weight = weights_.group_items * target.membership.similarity;
    for (std::size_t at = 0; at < top_items.size(); ++at) {
      const std::uint32_t item = top_items.columns[at];
      const float amount = weight * top_items.values[at];
      scores.add(item, amount, FP_NONE, amount > scores[item] ? target.membership.group : FP_NONE);
    }
  }

  std::uint32_t item_count_;
  Catalogue catalogue_;
  Features features_;
  Index index_;
  Groups groups_;
  LatentFactors latent_factors_;
  Weights weights_;
};

}  // namespace
}  // namespace interest

FP_PLUGIN(interest::Interest)
