// Finds the languages of a catalogue by their function words.
#pragma once

#include <footpath/data.hpp>
#include <footpath/host.hpp>
#include <footpath/model_bytes.hpp>
#include <string>
#include <vector>

namespace interest {

// How a model reads text. It is stored, so that a query is read as the items were.
struct Languages {
  std::string stemmer;                      // as in fp_host.terms
  std::vector<std::string> function_words;  // folded; those of the languages that were found

  // From a sample of the items, and the settings.
  static Languages detect(const fp::Host& host, const fp::View& view);
  static Languages read(fp::ModelReader& reader);
  void write(fp::ModelWriter& writer) const;
};

}  // namespace interest
