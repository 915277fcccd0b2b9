#include "analyzer.hpp"

#include <algorithm>

namespace interest {

std::string term_of_word(const fp::Host& host, const std::string& word, const char* language) {
  std::string last;
  int count = 0;
  host.terms(word.c_str(), language, [&](const char* term, const char* /*word*/) {
    last = term;
    ++count;
  });
  return count == 1 ? last : word;
}

std::vector<std::string> folded_words(const fp::Host& host, const FunctionWords& language) {
  std::vector<std::string> words;
  for_each_listed_word(language.words, [&](const std::string& word) {
    words.push_back(term_of_word(host, word, "none"));
  });
  std::ranges::sort(words);
  words.erase(std::unique(words.begin(), words.end()), words.end());
  return words;
}

Analyzer::Analyzer(const fp::Host& host, const Languages& languages)
    : host_(host), language_(languages.stemmer) {
  all_terms(host.c_text("stop_words"),
            [&](const char* stem, const char* /*word*/) { stop_stems_.emplace(stem); });
  if (!host.flag("drop_function_words")) return;
  stop_words_.insert(languages.function_words.begin(), languages.function_words.end());
  // The English stemmer adds "doing" to "do". Another would take "morar" for "more".
  const bool by_stem = language_.empty() || language_ == "en";
  for (const FunctionWords& language : kFunctionWords) {
    if (!language.always) continue;
    for_each_listed_word(language.words, [&](const std::string& word) {
      if (by_stem) {
        stop_stems_.insert(stem_of(word));
      } else {
        stop_words_.insert(term_of_word(host, word, "none"));
      }
    });
  }
}

bool Analyzer::is_stop_word(std::string_view stem, std::string_view word) const {
  return stop_stems_.contains(stem) ||
         (!stop_words_.empty() &&
          stop_words_.contains(term_of_word(host_, std::string(word), "none")));
}

}  // namespace interest
