#include "catalogue.hpp"

#include <algorithm>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "lexicon.hpp"

namespace interest {
namespace {

constexpr std::uint32_t kItemsPerBlock = 64;

// What one thread has read, with its own numbers for the words.
struct WordCounts {
  struct Word {
    std::string_view word;
    std::string stem;
    std::uint64_t uses = 0;
    std::uint32_t term = FP_NONE;  // set once all threads are done
  };

  void read(const Analyzer& analyzer, std::uint32_t item, const fp_item& content) {
    occurrences.clear();
    for (const char* text : {content.title, content.text}) {
      if (*text == '\0') continue;
      analyzer.all_terms(text, [&](const char* stem, std::string_view word) {
        auto known = numbers.find(word);
        if (known == numbers.end()) {
          const bool stop = analyzer.is_stop_word(stem, word);
          known = numbers.emplace(word, stop ? FP_NONE : words.size()).first;
          if (!stop) words.push_back({known->first, stem});
        }
        if (known->second != FP_NONE) occurrences.push_back(known->second);
      });
    }
    if (occurrences.empty()) return;
    fp::Scores uses(static_cast<std::uint32_t>(words.size()));
    for (const std::uint32_t word : occurrences) {
      uses.add(word, 1);
      ++words[word].uses;
    }
    for (const std::uint32_t word : uses.touched()) counts.add(word, uses[word]);
    counts.end_row();
    items.push_back(item);
  }

  // Adds the count of each term in one of the documents read.
  void count_terms(std::uint32_t document, fp::Scores& sums) const {
    const Row row = counts[document];
    for (std::size_t at = 0; at < row.size(); ++at) {
      sums.add(words[row.columns[at]].term, row.values[at]);
    }
  }

  TextMap<std::uint32_t> numbers;
  std::vector<Word> words;
  std::vector<std::uint32_t> items;  // those with text
  fp::Rows<float> counts;            // of words, for each of `items`
  std::vector<std::uint32_t> occurrences;
};

// Numbers the terms in order of stem, so that the threads leave no trace, and gives each term's
// most used spelling.
std::vector<const WordCounts::Word*> number_terms(std::vector<WordCounts>& shards) {
  std::vector<WordCounts::Word*> words;
  for (WordCounts& shard : shards) {
    for (WordCounts::Word& word : shard.words) words.push_back(&word);
  }
  std::sort(words.begin(), words.end(), [](const auto* a, const auto* b) {
    return std::tie(a->stem, a->word) < std::tie(b->stem, b->word);
  });
  std::vector<const WordCounts::Word*> spellings;
  for (std::size_t at = 0; at < words.size(); ++at) {
    WordCounts::Word* word = words[at];
    if (at > 0 && words[at - 1]->word == word->word) word->uses += words[at - 1]->uses;
    if (spellings.empty() || spellings.back()->stem != word->stem) spellings.push_back(word);
    if (word->uses > spellings.back()->uses) spellings.back() = word;
    word->term = static_cast<std::uint32_t>(spellings.size() - 1);
  }
  return spellings;
}

Vocabulary full_vocabulary(std::vector<WordCounts>& shards, const fp::Job& job) {
  const std::vector<const WordCounts::Word*> spellings = number_terms(shards);
  std::vector<std::uint32_t> frequencies(spellings.size());
  std::uint32_t document_count = 0;
  fp::Scores counts(static_cast<std::uint32_t>(spellings.size()));
  for (const WordCounts& shard : shards) {
    for (std::uint32_t document = 0; document < shard.counts.size(); ++document) {
      if (document_count++ % 4096 == 0) job.progress("counting terms", document_count, 0);
      shard.count_terms(document, counts);
      for (const std::uint32_t term : counts.touched()) ++frequencies[term];
      counts.clear();
    }
  }
  Vocabulary vocabulary(document_count);
  for (std::size_t term = 0; term < spellings.size(); ++term) {
    vocabulary.add(spellings[term]->stem, spellings[term]->word, frequencies[term]);
  }
  return vocabulary;
}

// A term that one document holds, and not as a primary term, weighs just what an unknown one does.
Corpus without_unused_terms(const Vocabulary& all, fp::Rows<float> documents) {
  std::vector<bool> primary(all.size());
  for (const std::uint32_t term : documents.columns) primary[term] = true;
  Vocabulary kept(all.document_count());
  std::vector<std::uint32_t> renumber(all.size());
  for (std::uint32_t term = 0; term < all.size(); ++term) {
    if (primary[term] || all[term].documents > 1) {
      renumber[term] = kept.add(all[term].stem, all[term].word, all[term].documents);
    }
  }
  for (std::uint32_t& term : documents.columns) term = renumber[term];
  return {std::move(kept), std::move(documents)};
}

}  // namespace

Corpus read_corpus(const fp::Host& host, const fp::View& view, const fp::Job& job,
                   const Analyzer& analyzer, const Settings& settings) {
  std::vector<WordCounts> shards(host.thread_count());
  host.parallel_blocks(job, "reading text", view.item_count(), kItemsPerBlock,
                       [&](std::uint32_t begin, std::uint32_t end, std::uint32_t worker) {
                         for (std::uint32_t item = begin; item < end; ++item) {
                           shards[worker].read(analyzer, item, view.item(item));
                         }
                       });
  const Vocabulary all = full_vocabulary(shards, job);
  if (all.size() == 0) return {Vocabulary(0), {}};

  std::vector<std::pair<const WordCounts*, std::uint32_t>> places(view.item_count());
  for (const WordCounts& shard : shards) {
    for (std::uint32_t at = 0; at < shard.items.size(); ++at) {
      places[shard.items[at]] = {&shard, at};
    }
  }
  const Lexicon lexicon(analyzer, all);
  const auto weigh = [&](std::uint32_t item, std::uint32_t /*worker*/, fp::Rows<float>& out) {
    const auto [shard, at] = places[item];
    if (shard == nullptr) return;
    fp::Scores counts(all.size());
    shard->count_terms(at, counts);
    Vector document = collect(counts);
    weigh_document(document, lexicon, settings);
    out.add(document.row());
  };
  return without_unused_terms(
      all, fp::build_rows(host, job, "weighing terms", view.item_count(), weigh));
}

void Catalogue::put(std::uint32_t item, const fp_item& content) {
  Lexicon lexicon(analyzer, vocabulary);
  Vector document = lexicon.count_terms({content.title, content.text});
  weigh_document(document, lexicon, settings);
  // New terms come last and keep their order. They are copied first, as adding renumbers them.
  std::vector<Term> terms;
  terms.reserve(document.size());
  for (const std::uint32_t term : document.columns) terms.push_back(lexicon[term]);
  for (std::size_t at = 0; at < terms.size(); ++at) {
    document.columns[at] = vocabulary.add(terms[at].stem, terms[at].word);
  }
  vocabulary.classify_new_terms(document.row());
  documents.put(item, std::move(document));
}

}  // namespace interest
