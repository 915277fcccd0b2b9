#include <algorithm>
#include <cmath>
#include <footpath/random.hpp>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "classes.hpp"
#include "clustering.hpp"

namespace interest {
namespace {

// A sample of this size finds the same broad subjects as the whole catalogue.
constexpr std::size_t kSampleEntries = 200'000;
constexpr std::size_t kSampleTermsPerDocument = 32;
constexpr double kMostLearnedByDefault = 64;
constexpr std::size_t kTermsInName = 3;

fp::Rows<float> sample_documents(const Corpus& corpus) {
  std::vector<std::uint32_t> items(corpus.documents.size());
  std::iota(items.begin(), items.end(), 0);
  fp::Random(1).shuffle(items);
  fp::Rows<float> sample;
  for (const std::uint32_t item : items) {
    if (sample.columns.size() >= kSampleEntries) break;
    Vector shared;
    shared.add(corpus.documents[item], 1);
    // A term that one document alone holds ties it to no other.
    shared.filter([&](std::uint32_t term, float) { return corpus.vocabulary[term].documents > 1; });
    if (shared.empty()) continue;
    keep_heaviest(shared, kSampleTermsPerDocument);
    scale_to_unit(shared);
    sample.add(shared.row());
    sample.end_row();
  }
  return sample;
}

// For each cluster, the terms that weigh more in its centre than in any other.
std::vector<Vector> divide_terms(const fp::Rows<float>& sample,
                                 const std::vector<std::vector<std::uint32_t>>& clusters,
                                 std::uint32_t term_count) {
  std::vector<float> weights(term_count);
  std::vector<std::uint32_t> owners(term_count, FP_NONE);
  for (std::uint32_t cluster = 0; cluster < clusters.size(); ++cluster) {
    fp::Scores sums(term_count);
    for (const std::uint32_t row : clusters[cluster]) sums.add(sample[row], 1);
    Vector centre = collect(sums);
    scale_to_unit(centre);
    for (std::size_t at = 0; at < centre.size(); ++at) {
      const std::uint32_t term = centre.columns[at];
      if (centre.values[at] <= weights[term]) continue;
      weights[term] = centre.values[at];
      owners[term] = cluster;
    }
  }
  std::vector<Vector> classes(clusters.size());
  for (std::uint32_t term = 0; term < term_count; ++term) {
    if (owners[term] != FP_NONE) classes[owners[term]].add(term, weights[term]);
  }
  return classes;
}

// A language may be too rare among the items to be found, or have no list of function words, and
// yet fill a class. So a name shuns those of every language, and words as short as most of them.
class ClassNamer {
 public:
  ClassNamer(const fp::Host& host, const Vocabulary& vocabulary)
      : host_(host), vocabulary_(vocabulary) {
    for (const FunctionWords& language : kFunctionWords) {
      for (std::string& word : folded_words(host, language)) shunned_.insert(std::move(word));
    }
  }

  [[nodiscard]] std::string name(const Vector& terms) const {
    const std::vector<fp::Ranked> ranked = heaviest(terms.row(), SIZE_MAX);
    std::string name;
    std::size_t count = 0;
    for (const fp::Ranked term : ranked) {
      const std::string word(vocabulary_[term.item()].word);
      if (!is_telling(word)) continue;
      name += (name.empty() ? "" : ", ") + word;
      if (++count == kTermsInName) break;
    }
    return name.empty() ? std::string(vocabulary_[ranked.front().item()].word) : name;
  }

 private:
  // Capitals keep "TV" and "EU".
  [[nodiscard]] bool is_telling(const std::string& word) const {
    const auto is_small = [](char c) { return c >= 'a' && c <= 'z'; };
    if (word.size() <= 2 && std::ranges::all_of(word, is_small)) return false;
    const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
    return (word.size() > 1 && std::ranges::all_of(word, is_capital)) ||
           !shunned_.contains(term_of_word(host_, word, "none"));
  }

  fp::Host host_;
  const Vocabulary& vocabulary_;
  TextSet shunned_;
};

}  // namespace

void learn_classes(const fp::Host& host, const fp::Job& job, Corpus& corpus) {
  Vocabulary& vocabulary = corpus.vocabulary;
  const fp::Member clusterer(host, host.c_text("class_clusterer"));
  const fp::Rows<float> sample = sample_documents(corpus);
  std::uint32_t wanted = host.count("class_count");
  if (wanted == 0) {
    wanted = static_cast<std::uint32_t>(
        std::clamp(std::round(std::sqrt(vocabulary.document_count())), 1.0, kMostLearnedByDefault));
  }
  const auto clusters = cluster_rows(clusterer, job, sample, wanted);
  const ClassNamer namer(host, vocabulary);
  for (const Vector& terms : divide_terms(sample, clusters, vocabulary.size())) {
    if (terms.empty()) continue;
    const std::uint32_t index = vocabulary.add_class(namer.name(terms), ClassSource::kLearned);
    for (const std::uint32_t term : terms.columns) vocabulary.set_class(term, index);
  }
  for (std::uint32_t item = 0; item < corpus.documents.size(); ++item) {
    if (item % 4096 == 0) job.progress("classing terms", item, corpus.documents.size());
    vocabulary.classify_new_terms(corpus.documents[item]);
  }
}

}  // namespace interest
