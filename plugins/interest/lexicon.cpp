#include "lexicon.hpp"

#include <algorithm>
#include <string>
#include <vector>

namespace interest {

std::uint32_t Lexicon::number(std::string_view stem, std::string_view word) {
  const std::uint32_t term = known_.find_stem(stem);
  return term != FP_NONE ? term : known_.size() + extra_.add(stem, word);
}

std::uint32_t Lexicon::term_of(std::string_view word) {
  if (const std::uint32_t term = known_.find_word(word); term != FP_NONE) return term;
  const std::string stem = analyzer_.stem_of(std::string(word));
  return analyzer_.is_stop_word(stem, word) ? FP_NONE : number(stem, word);
}

Vector Lexicon::count_terms(std::initializer_list<const char*> texts) {
  std::vector<std::uint32_t> terms;
  for (const char* text : texts) {
    if (*text == '\0') continue;
    analyzer_.terms(text, [&](std::string_view stem, std::string_view word) {
      terms.push_back(number(stem, word));
    });
  }
  fp::Scores counts(size());
  for (const std::uint32_t term : terms) counts.add(term, 1);
  return collect(counts);
}

void weigh_document(Vector& counts, const Lexicon& lexicon, const Settings& settings) {
  for (std::size_t at = 0; at < counts.size(); ++at) {
    counts.values[at] *= lexicon[counts.columns[at]].idf;
  }
  counts.filter([](std::uint32_t /*term*/, float weight) { return weight > 0; });
  keep_heaviest(counts, settings.primary_terms);
  if (settings.unit_length) scale_to_unit(counts);
}

void weigh_search(Vector& counts, const Lexicon& lexicon, const Settings& settings) {
  if (counts.empty()) return;
  const float most = *std::max_element(counts.values.begin(), counts.values.end());
  for (float& count : counts.values) count = 0.5F + 0.5F * count / most;
  weigh_document(counts, lexicon, settings);
}

}  // namespace interest
