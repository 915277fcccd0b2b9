#include "text/terms.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <list>

#include "text/apostrophes.hpp"
#include "text/folding.hpp"
#include "text/stemming.hpp"
#include "text/words.hpp"

namespace footpath::text {
namespace {

// Remembers the terms of the words met lately, as stemming costs ten times a look-up.
class TermCache {
 public:
  explicit TermCache(std::string_view language) : language_(language), stemmers_(language_) {}

  [[nodiscard]] const std::string& language() const { return language_; }

  const std::string& term_of(const std::string& word) {
    if (const auto known = terms_.find(word); known != terms_.end()) return known->second;
    if (terms_.size() == capacity) terms_.clear();
    return terms_.emplace(word, analyze(word)).first->second;
  }

 private:
  static constexpr std::size_t capacity = 32'000;

  std::string analyze(std::string_view word) {
    const bool turkic = language_ == "tr" || language_ == "az";
    const std::string folded = fold(word, turkic ? DotlessI::distinct : DotlessI::merged);
    std::string term = stemmers_.stem(std::string(without_turkish_suffix(folded)));
    // A first I may be that of a foreign name, such as Intel.
    if (constexpr std::string_view dotless = "ı"; term.starts_with(dotless)) {
      term.replace(0, dotless.size(), "i");
    }
    return term;
  }

  std::string language_;
  Stemmers stemmers_;
  tsl::robin_map<std::string, std::string> terms_;
};

}  // namespace

void for_each_term(std::string_view text, std::string_view language, const TermSink& sink) {
  // A caller may take turns between a language and "none".
  constexpr std::size_t languages_kept = 2;
  thread_local std::list<TermCache> idle;
  // Taken out while in use, so that a sink may call this function again.
  std::list<TermCache> taken;
  if (const auto known = std::ranges::find(idle, language, &TermCache::language);
      known != idle.end()) {
    taken.splice(taken.end(), idle, known);
  } else {
    taken.emplace_back(language);
  }
  TermCache& cache = taken.front();
  std::string written;
  for_each_word(text, [&](std::string_view word) {
    written = without_elision(word);
    if (const std::string& term = cache.term_of(written); !term.empty()) sink(term, written);
  });
  idle.splice(idle.begin(), taken);
  if (idle.size() > languages_kept) idle.pop_back();
}

}  // namespace footpath::text
