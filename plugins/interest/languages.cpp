#include "languages.hpp"

#include <algorithm>
#include <cstring>
#include <footpath/random.hpp>
#include <numeric>
#include <string_view>

#include "analyzer.hpp"
#include "function_words.hpp"
#include "vocabulary.hpp"

namespace interest {
namespace {

constexpr std::uint32_t kItemsToDetectFrom = 1000;
constexpr std::size_t kBytesToDetectFrom = 400;

// The shares of all words at which a language's function words are dropped, and at which it picks
// the stemmer.
constexpr double kShareToDrop = 0.005;
constexpr double kShareToStem = 0.02;
constexpr double kLeastUsesToDrop = 0.5;
constexpr double kLeastUsesToStem = 3;

// A capitalized word may be a name, as in "Los Angeles", and a letter a part of "e-mail".
constexpr double kWeightOfDoubtful = 0.25;

struct WordUses {
  TextMap<double> weights;  // by folded word
  double total = 0;

  void add(std::string_view folded, std::string_view written) {
    ++total;
    const bool capital = written[0] >= 'A' && written[0] <= 'Z';
    // A capital by itself is an initial or a size.
    if (capital && written.size() == 1) return;
    weights[std::string(folded)] += capital || written.size() == 1 ? kWeightOfDoubtful : 1;
  }
};

WordUses sample_words(const fp::Host& host, const fp::View& view) {
  std::vector<std::uint32_t> items(view.item_count());
  std::iota(items.begin(), items.end(), 0);
  fp::Random(1).shuffle(items);
  WordUses uses;
  std::uint32_t read = 0;
  for (const std::uint32_t item : items) {
    const fp_item& content = view.item(item);
    if (*content.title == '\0' && *content.text == '\0') continue;
    for (const char* text : {content.title, content.text}) {
      host.terms(std::string(text, strnlen(text, kBytesToDetectFrom)).c_str(), "none",
                 [&](const char* folded, const char* written) { uses.add(folded, written); });
    }
    if (++read == kItemsToDetectFrom) break;
  }
  return uses;
}

struct Candidate {
  const FunctionWords* language;
  std::vector<std::string> words;  // folded
  double uses = 0;
  // One ASCII word proves nothing, however common: "com" may be a domain.
  double sure_uses = 0;

  void count(const WordUses& sample, const TextSet& english) {
    uses = 0;
    double most = 0;
    for (const std::string& word : words) {
      const auto found = sample.weights.find(word);
      if (found == sample.weights.end() || (!language->always && english.contains(word))) continue;
      uses += found->second;
      if (std::ranges::all_of(word, [](unsigned char c) { return c < 0x80; })) {
        most = std::max(most, found->second);
      }
    }
    sure_uses = uses - most;
  }
};

// The languages of the sample, commonest first. Each takes its words from those after it, so
// that "de" and "la" in Spanish are no sign of French.
std::vector<Candidate> languages_in(WordUses sample, std::vector<Candidate> candidates) {
  TextSet english;
  for (const std::string_view words : {kFunctionWords.front().words, kEnglishToo}) {
    for_each_listed_word(words, [&](const std::string& word) { english.insert(word); });
  }
  std::vector<Candidate> found;
  while (!candidates.empty()) {
    for (Candidate& candidate : candidates) candidate.count(sample, english);
    const auto best = std::ranges::max_element(candidates, {}, &Candidate::uses);
    if (best->sure_uses >= std::max(kShareToDrop * sample.total, kLeastUsesToDrop)) {
      for (const std::string& word : best->words) sample.weights.erase(word);
      found.push_back(std::move(*best));
    }
    candidates.erase(best);
  }
  return found;
}

// The default stemmers stay unless one language is far ahead of all others.
std::string_view stemmer_for(const std::vector<Candidate>& found, double total) {
  if (found.empty() || !found[0].language->picks_stemmer) return "";
  const bool leads = found.size() == 1 || found[0].uses > 2 * found[1].uses;
  const bool sure = found[0].sure_uses >= std::max(kShareToStem * total, kLeastUsesToStem);
  return leads && sure ? found[0].language->code : "";
}

}  // namespace

Languages Languages::detect(const fp::Host& host, const fp::View& view) {
  Languages languages{std::string(host.text("language"))};
  std::vector<std::string>& words = languages.function_words;
  std::vector<Candidate> candidates;
  for (const FunctionWords& language : kFunctionWords) {
    candidates.push_back({&language, folded_words(host, language)});
    if (language.code == languages.stemmer) words = candidates.back().words;
  }
  const WordUses sample = sample_words(host, view);
  const std::vector<Candidate> found = languages_in(sample, std::move(candidates));
  if (languages.stemmer.empty()) languages.stemmer = stemmer_for(found, sample.total);
  for (const Candidate& one : found) {
    if (!one.language->always) words.insert(words.end(), one.words.begin(), one.words.end());
  }
  return languages;
}

Languages Languages::read(fp::ModelReader& reader) {
  const std::string_view stemmer = reader.text();
  const std::vector<std::string_view> words = split_texts(reader.text());
  return {std::string(stemmer), {words.begin(), words.end()}};
}

void Languages::write(fp::ModelWriter& writer) const {
  std::string joined;
  for (const std::string& word : function_words) append_text(joined, word);
  writer.text(stemmer);
  writer.text(joined);
}

}  // namespace interest
