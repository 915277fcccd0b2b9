// The host's terms, in the model's language and without stop words.
#pragma once

#include <footpath/host.hpp>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "function_words.hpp"
#include "languages.hpp"

namespace interest {

struct TextHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const {
    return std::hash<std::string_view>()(text);
  }
};

// Can be searched by a string_view.
template <class Value>
using TextMap = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

using TextSet = std::unordered_set<std::string, TextHash, std::equal_to<>>;

// The term of a single word. One that breaks apart when out of its sentence is its own term.
std::string term_of_word(const fp::Host& host, const std::string& word, const char* language);

// Without repeats.
std::vector<std::string> folded_words(const fp::Host& host, const FunctionWords& language);

class Analyzer {
 public:
  Analyzer(const fp::Host& host, const Languages& languages);

  // Calls sink(stem, word) for each term, stop words too.
  template <class Sink>
  void all_terms(const char* text, const Sink& sink) const {
    host_.terms(text, language_.c_str(), sink);
  }

  template <class Sink>
  void terms(const char* text, const Sink& sink) const {
    all_terms(text, [&](std::string_view stem, std::string_view word) {
      if (!is_stop_word(stem, word)) sink(stem, word);
    });
  }

  [[nodiscard]] bool is_stop_word(std::string_view stem, std::string_view word) const;

  [[nodiscard]] std::string stem_of(const std::string& word) const {
    return term_of_word(host_, word, language_.c_str());
  }

 private:
  fp::Host host_;
  std::string language_;
  TextSet stop_stems_;
  TextSet stop_words_;  // folded but not stemmed, as "como" has the stem of "comer"
};

}  // namespace interest
