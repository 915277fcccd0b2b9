#include "features.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

namespace interest {
namespace {

// The block of CJK Unified Ideographs. Dictionaries break Chinese and Japanese unevenly, above all
// in names, and words that share a character are often related.
constexpr std::uint32_t kFirstHan = 0x4E00;
constexpr std::uint32_t kHanCount = 0xA000 - kFirstHan;

// The classes that a document or a user is matched on. Few, so that most lists go unread.
constexpr std::size_t kClassesPerDocument = 3;
constexpr std::size_t kClassesPerUser = 8;

// Calls sink(number below kHanCount) for each such character of UTF-8 text.
template <class Sink>
void for_each_han(std::string_view text, const Sink& sink) {
  const auto bits = [&](std::size_t at, std::uint32_t mask) {
    return static_cast<unsigned char>(text[at]) & mask;
  };
  for (std::size_t at = 0; at + 2 < text.size(); ++at) {
    if (bits(at, 0xF0) != 0xE0) continue;
    const std::uint32_t code =
        bits(at, 0x0F) << 12U | bits(at + 1, 0x3F) << 6U | bits(at + 2, 0x3F);
    if (code - kFirstHan < kHanCount) sink(code - kFirstHan);
  }
}

std::vector<std::uint32_t> count_characters(const Catalogue& catalogue) {
  const Vocabulary& vocabulary = catalogue.vocabulary;
  bool any = false;
  for (std::uint32_t term = 0; term < vocabulary.size() && !any; ++term) {
    for_each_han(vocabulary[term].stem, [&](std::uint32_t) { any = true; });
  }
  if (!any || catalogue.settings.character_weight == 0) return {};
  std::vector<std::uint32_t> documents(kHanCount);
  std::vector<std::uint32_t> last_item(kHanCount, FP_NONE);
  const fp::RowsView<float> fitted = catalogue.documents.fitted();
  for (std::uint32_t item = 0; item < fitted.size(); ++item) {
    for (const std::uint32_t term : fitted[item].columns) {
      for_each_han(vocabulary[term].stem, [&](std::uint32_t character) {
        if (std::exchange(last_item[character], item) != item) ++documents[character];
      });
    }
  }
  return documents;
}

Vector leading_classes(Vector classes, std::size_t count) {
  scale_to_unit(classes);
  keep_heaviest(classes, count);
  return classes;
}

}  // namespace

Features::Features(const Catalogue& catalogue)
    : catalogue_(catalogue),
      first_character_(catalogue.vocabulary.class_count()),
      character_documents_(count_characters(catalogue)),
      first_term_(first_character_ + static_cast<std::uint32_t>(character_documents_.size())) {}

std::uint32_t Features::count() const { return first_term_ + catalogue_.vocabulary.size(); }

Vector Features::term_features(Row terms, const Lexicon& lexicon, float idf_power) const {
  const Settings& settings = catalogue_.settings;
  const Vocabulary& vocabulary = catalogue_.vocabulary;
  Vector features;
  features.columns.reserve(terms.size());
  features.values.reserve(terms.size());
  const auto add = [&](std::uint32_t feature, float frequency, std::uint32_t documents, float idf,
                       float factor) {
    if (documents <= 1) factor *= settings.lone_term_weight;
    const float weight = factor * raised(frequency, settings.match_power) * raised(idf, idf_power);
    if (weight > 0 && std::isfinite(weight)) features.add(feature, weight);
  };
  if (!character_documents_.empty()) {
    fp::Scores frequencies(kHanCount);
    for (std::size_t at = 0; at < terms.size(); ++at) {
      const Term& term = lexicon[terms.columns[at]];
      if (term.idf == 0) continue;
      for_each_han(term.stem, [&](std::uint32_t character) {
        frequencies.add(character, terms.values[at] / term.idf);
      });
    }
    const Vector characters = collect(frequencies);
    for (std::size_t at = 0; at < characters.size(); ++at) {
      const std::uint32_t documents = std::max(character_documents_[characters.columns[at]], 1U);
      add(first_character_ + characters.columns[at], characters.values[at], documents,
          vocabulary.idf(documents), settings.character_weight);
    }
  }
  for (std::size_t at = 0; at < terms.size(); ++at) {
    const Term& term = lexicon[terms.columns[at]];
    if (terms.columns[at] >= vocabulary.size() || term.idf == 0) continue;
    add(first_term_ + terms.columns[at], terms.values[at] / term.idf, term.documents, term.idf, 1);
  }
  return features;
}

Vector Features::of_document(Row terms, const Lexicon& lexicon) const {
  if (terms.empty()) return {};
  Vector lower = term_features(terms, lexicon, 1);
  scale_to_unit(lower);
  Vector features =
      leading_classes(catalogue_.vocabulary.class_weights(terms), kClassesPerDocument);
  features.columns.insert(features.columns.end(), lower.columns.begin(), lower.columns.end());
  features.values.insert(features.values.end(), lower.values.begin(), lower.values.end());
  return features;
}

Vector Features::of_terms(const Layers& layers, const Lexicon& lexicon) const {
  const Settings& settings = catalogue_.settings;
  Vector features =
      term_features(layers.terms.row(), lexicon, settings.match_power + settings.match_rarity);
  keep_heaviest(features, settings.match_terms);
  scale_to_unit(features);
  return features;
}

Vector Features::of_classes(const Layers& layers) {
  Vector classes = layers.classes;
  classes.filter([](std::uint32_t index, float) { return index != kOtherClass; });
  return leading_classes(std::move(classes), kClassesPerUser);
}

}  // namespace interest
