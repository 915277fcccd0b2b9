#include "weights.hpp"

#include <array>
#include <footpath/toolkit/item_holdout.hpp>
#include <optional>

#include "features.hpp"
#include "latent_factors.hpp"

namespace interest {
namespace {

constexpr std::size_t kHeldOutQueries = 600;

// A setting below 0 asks for a choice.
fp::Choice choice_for(const fp::Host& host, const char* setting, fp::Choice open) {
  const auto given = static_cast<float>(host.number(setting));
  return given < 0 ? std::move(open) : fp::Choice{given, {}};
}

std::array<fp::Choice, 3> choices_of(const fp::Host& host) {
  return {choice_for(host, "class_weight", {0.03F, {0, 0.1F, 0.3F}}),
          choice_for(host, "taste_weight", {1, {0, 0.3F, 3, 10}}),
          choice_for(host, "group_items_weight", {0.5F, {0, 0.15F, 1}})};
}

// One query's scores for each of the holdout's items, before the weights.
struct PartScores {
  std::vector<float> terms, classes, taste, group_items;
};

class Trial {
 public:
  Trial(const fp::Host& host, const fp::View& view, const fp::Job& job, const Catalogue& catalogue,
        fp::ItemHoldout::Kind kind)
      : host_(host), job_(job), catalogue_(catalogue), holdout_(view, kind, kHeldOutQueries) {}

  // Groups read no item that is new, so with them the query is for the next view. The latent
  // factors are then left out, as they matter little there and would cost another fit.
  std::vector<float> choose(std::span<const fp::Choice> choices, const Groups* groups) {
    if (holdout_.size() > 0) prepare(groups, choices[1]);
    std::vector<PartScores> parts(holdout_.size());
    host_.parallel_blocks(job_, "weighing the parts", holdout_.size(), 64,
                          [&](std::uint32_t begin, std::uint32_t end, std::uint32_t /*worker*/) {
                            for (std::uint32_t at = begin; at < end; ++at) {
                              parts[at] = score(holdout_.query(at), groups);
                            }
                          });
    const auto add_up = [&](std::uint32_t query, std::span<const float> weights,
                            std::span<float> scores) {
      const PartScores& own = parts[query];
      for (std::size_t at = 0; at < scores.size(); ++at) {
        const float matched = own.terms[at] + weights[0] * own.classes[at];
        scores[at] = matched + added_by_factors(matched, weights[1] * own.taste[at]) +
                     weights[2] * own.group_items[at];
      }
    };
    return holdout_.choose(host_, job_, choices, add_up);
  }

 private:
  void prepare(const Groups* groups, const fp::Choice& taste) {
    fp::ModelWriter writer(factor_bytes_.writer(), "");
    LatentFactors::fit(host_, holdout_.training(), job_, catalogue_,
                       groups == nullptr && taste.usual > 0, writer);
    fp::ModelReader reader(factor_bytes_.bytes(), "");
    factors_.emplace(reader, features_.count());
    if (groups != nullptr) top_items_ = groups->top_items_in(holdout_.training(), job_, catalogue_);
    const Lexicon lexicon(catalogue_.analyzer, catalogue_.vocabulary);
    fp::Rows<float> documents;
    for (const std::uint32_t item : holdout_.items()) {
      const Vector features = features_.of_document(catalogue_.documents[item], lexicon);
      factors_->put(documents.size(), features.row());
      documents.add(features.row());
      documents.end_row();
    }
    by_feature_ = fp::transpose(documents.view(), features_.count());
  }

  std::vector<float> match(const Vector& wanted) const {
    std::vector<float> sums(holdout_.items().size());
    for (std::size_t at = 0; at < wanted.size(); ++at) {
      const Row list = by_feature_[wanted.columns[at]];
      for (std::size_t entry = 0; entry < list.size(); ++entry) {
        sums[list.columns[entry]] += wanted.values[at] * list.values[entry];
      }
    }
    return sums;
  }

  PartScores score(const fp::Query& query, const Groups* groups) const {
    const Profile profile(catalogue_, query, query.visits().size());
    const Layers layers = profile.layers(catalogue_.settings.match_recency);
    const Vector own = features_.of_terms(layers, profile.lexicon());
    PartScores parts{match(own), match(Features::of_classes(layers)), match({}), match({})};
    const Factors user = factors_->of_user(query);
    for (std::uint32_t at = 0; at < parts.taste.size() && !factors_->empty(); ++at) {
      parts.taste[at] = factor_share(layers) * factors_->affinity(at, user);
    }
    const Membership membership = groups == nullptr ? Membership() : groups->nearest(own);
    const Row read = top_items_[membership.group];
    for (std::size_t at = 0; at < read.size(); ++at) {
      const std::uint32_t place = holdout_.place_of(read.columns[at]);
      if (place != FP_NONE) parts.group_items[place] = membership.similarity * read.values[at];
    }
    return parts;
  }

  fp::Host host_;
  fp::Job job_;
  const Catalogue& catalogue_;
  Features features_{catalogue_};
  fp::ItemHoldout holdout_;
  fp::Buffer factor_bytes_;
  std::optional<LatentFactors> factors_;  // it knows the holdout's items by their places
  fp::Rows<float> top_items_;
  fp::Rows<float> by_feature_;
};

}  // namespace

Weights Weights::of_settings(const fp::Host& host) {
  const auto [classes, taste, group_items] = choices_of(host);
  return {classes.usual, taste.usual, group_items.usual};
}

Weights Weights::fit(const fp::Host& host, const fp::View& view, const fp::Job& job,
                     const Catalogue& catalogue, const Groups& groups) {
  Weights weights = of_settings(host);
  if (catalogue.vocabulary.document_count() == 0) return weights;
  const auto [classes, taste, group_items] = choices_of(host);
  if (!classes.rivals.empty() || !taste.rivals.empty()) {
    const auto chosen = Trial(host, view, job, catalogue, fp::ItemHoldout::Kind::kColdStart)
                            .choose(std::array{classes, taste, fp::Choice()}, nullptr);
    weights.classes = chosen[0];
    weights.taste = chosen[1];
  }
  if (!group_items.rivals.empty() && groups.size() > 0) {
    const std::array choices{fp::Choice{weights.classes, {}}, fp::Choice(), group_items};
    weights.group_items = Trial(host, view, job, catalogue, fp::ItemHoldout::Kind::kNextView)
                              .choose(choices, &groups)[2];
  }
  return weights;
}

}  // namespace interest
