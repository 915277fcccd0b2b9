// The matching formula. Documents and profiles become vectors over one space of features, whose
// product is the score: classes first, then single Han characters, then terms.
#pragma once

#include <cstdint>
#include <vector>

#include "catalogue.hpp"
#include "lexicon.hpp"
#include "profile.hpp"
#include "vectors.hpp"

namespace interest {

// Every vector that it gives is in order of feature.
class Features {
 public:
  explicit Features(const Catalogue& catalogue);

  // It grows with the vocabulary.
  [[nodiscard]] std::uint32_t count() const;

  [[nodiscard]] Vector of_document(Row terms, const Lexicon& lexicon) const;
  // The lower layer's features, at unit length.
  [[nodiscard]] Vector of_terms(const Layers& layers, const Lexicon& lexicon) const;
  // The upper layer's features, at up to unit length.
  [[nodiscard]] static Vector of_classes(const Layers& layers);

 private:
  [[nodiscard]] Vector term_features(Row terms, const Lexicon& lexicon, float idf_power) const;

  const Catalogue& catalogue_;
  std::uint32_t first_character_;
  std::vector<std::uint32_t> character_documents_;  // empty if no term has Han characters
  std::uint32_t first_term_;
};

}  // namespace interest
