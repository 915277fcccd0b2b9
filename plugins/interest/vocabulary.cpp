#include "vocabulary.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "settings.hpp"

namespace interest {

void append_text(std::string& joined, std::string_view text) {
  joined += text;
  joined += '\0';
}

std::vector<std::string_view> split_texts(std::string_view joined) {
  fp::require(joined.empty() || joined.back() == '\0', "a word has no end");
  std::vector<std::string_view> texts;
  while (!joined.empty()) {
    texts.emplace_back(joined.substr(0, joined.find('\0')));
    joined.remove_prefix(texts.back().size() + 1);
  }
  return texts;
}

Vocabulary::Vocabulary(fp::ModelReader& reader)
    : document_count_(reader.value<std::uint32_t>()), learned_(reader.value<std::uint32_t>() != 0) {
  for (const std::string_view name : split_texts(reader.text())) class_names_.emplace_back(name);
  fp::require(class_count() <= kMaxClasses + 1);
  const auto stems = split_texts(reader.text());
  const auto words = split_texts(reader.text());
  const auto documents = reader.array<std::uint32_t>(stems.size());
  const fp::Items classes = reader.indexes(class_count());
  fp::require(words.size() == stems.size() && classes.size() == stems.size());
  terms_.reserve(stems.size());
  for (std::size_t at = 0; at < stems.size(); ++at) {
    fp::require(documents[at] >= 1 && documents[at] <= std::max(document_count_, 1U));
    terms_.push_back({stems[at], words[at], documents[at], classes[at], idf(documents[at])});
  }
  rebuild_tables();
}

void Vocabulary::write(fp::ModelWriter& writer) const {
  std::string names;
  std::string stems;
  std::string words;
  std::vector<std::uint32_t> documents;
  std::vector<std::uint32_t> classes;
  for (std::uint32_t index = kOtherClass + 1; index < class_count(); ++index) {
    append_text(names, class_names_[index]);
  }
  for (const Term& term : terms_) {
    append_text(stems, term.stem);
    append_text(words, term.word);
    documents.push_back(term.documents);
    classes.push_back(term.term_class);
  }
  writer.value(document_count_);
  writer.value<std::uint32_t>(learned_ ? 1 : 0);
  writer.text(names);
  writer.text(stems);
  writer.text(words);
  writer.array(documents);
  writer.array(classes);
}

float Vocabulary::idf(std::uint32_t documents) const {
  // With N below 2 every weight would be 0, also those of the items that come later.
  return static_cast<float>(std::log(std::max<double>(document_count_, 2) / documents));
}

std::size_t Vocabulary::slot(const Table& table, std::string_view Term::* key,
                             std::string_view text) const {
  const std::size_t mask = table.size() - 1;
  std::size_t at = std::hash<std::string_view>()(text) & mask;
  while (table[at] != FP_NONE && terms_[table[at]].*key != text) at = (at + 1) & mask;
  return at;
}

void Vocabulary::enter(std::uint32_t term) {
  by_stem_[slot(by_stem_, &Term::stem, terms_[term].stem)] = term;
  by_word_[slot(by_word_, &Term::word, terms_[term].word)] = term;
}

void Vocabulary::rebuild_tables() {
  by_stem_.assign(std::bit_ceil(terms_.size() * 2 + 1), FP_NONE);
  by_word_ = by_stem_;
  for (std::uint32_t term = 0; term < size(); ++term) enter(term);
}

std::uint32_t Vocabulary::find_stem(std::string_view stem) const {
  return by_stem_[slot(by_stem_, &Term::stem, stem)];
}

std::uint32_t Vocabulary::find_word(std::string_view word) const {
  return by_word_[slot(by_word_, &Term::word, word)];
}

std::uint32_t Vocabulary::add(std::string_view stem, std::string_view word,
                              std::uint32_t documents) {
  if (const std::uint32_t known = find_stem(stem); known != FP_NONE) return known;
  const std::string_view text = added_text_.emplace_back(std::string(stem).append(word));
  terms_.push_back({text.substr(0, stem.size()), text.substr(stem.size()), documents, kOtherClass,
                    idf(documents)});
  if (terms_.size() * 2 >= by_stem_.size()) {
    rebuild_tables();
  } else {
    enter(size() - 1);
  }
  return size() - 1;
}

void Vocabulary::restem(const Analyzer& analyzer) {
  for (Term& term : terms_) {
    std::string stem = analyzer.stem_of(std::string(term.word));
    if (find_stem(stem) == FP_NONE) term.stem = added_text_.emplace_back(std::move(stem));
  }
  rebuild_tables();
}

std::uint32_t Vocabulary::find_class(std::string_view name) const {
  const auto found = std::find(class_names_.begin(), class_names_.end(), name);
  return found == class_names_.end() ? FP_NONE
                                     : static_cast<std::uint32_t>(found - class_names_.begin());
}

std::uint32_t Vocabulary::add_class(const std::string& name, ClassSource source) {
  if (const std::uint32_t known = find_class(name); known != FP_NONE) return known;
  if (class_count() > kMaxClasses) {
    throw fp::Failure("there are too many classes; the limit is " + std::to_string(kMaxClasses));
  }
  learned_ = source == ClassSource::kLearned;
  class_names_.push_back(name);
  return class_count() - 1;
}

Vector Vocabulary::class_weights(Row terms) const {
  fp::Scores sums(class_count());
  for (std::size_t at = 0; at < terms.size(); ++at) {
    const std::uint32_t term = terms.columns[at];
    if (term < size() && terms_[term].term_class != kOtherClass) {
      sums.add(terms_[term].term_class, terms.values[at]);
    }
  }
  return collect(sums);
}

std::uint32_t Vocabulary::main_class(Row terms) const {
  const auto leading = heaviest(class_weights(terms).row(), 1);
  return leading.empty() ? kOtherClass : leading.front().item();
}

void Vocabulary::classify_new_terms(Row document) {
  const auto unplaced = [&](std::uint32_t term) { return terms_[term].term_class == kOtherClass; };
  if (!learned_ || std::none_of(document.columns.begin(), document.columns.end(), unplaced)) return;
  const std::uint32_t main = main_class(document);
  for (const std::uint32_t term : document.columns) {
    if (unplaced(term)) set_class(term, main);
  }
}

}  // namespace interest
