// The terms of the catalogue, and the classes that they fall into.
#pragma once

#include <cstdint>
#include <deque>
#include <footpath/model_bytes.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer.hpp"
#include "vectors.hpp"

namespace interest {

// Holds the terms that are in no other class. It takes no part in matching on the upper layer.
inline constexpr std::uint32_t kOtherClass = 0;

struct Term {
  std::string_view stem;
  std::string_view word;  // as people most often wrote it
  std::uint32_t documents = 1;
  std::uint32_t term_class = kOtherClass;
  float idf = 0;
};

enum class ClassSource { kSupplied, kLearned };

class Vocabulary {
 public:
  explicit Vocabulary(std::uint32_t document_count) : document_count_(document_count) {}
  // The terms' text stays in the model's bytes.
  explicit Vocabulary(fp::ModelReader& reader);
  Vocabulary(Vocabulary&&) = default;
  Vocabulary(const Vocabulary&) = delete;
  Vocabulary& operator=(Vocabulary&&) = delete;
  Vocabulary& operator=(const Vocabulary&) = delete;
  ~Vocabulary() = default;

  void write(fp::ModelWriter& writer) const;

  [[nodiscard]] std::uint32_t document_count() const { return document_count_; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(terms_.size()); }
  const Term& operator[](std::uint32_t term) const { return terms_[term]; }

  // log(N / df). A term that no fitted document holds counts as held by one.
  [[nodiscard]] float idf(std::uint32_t documents) const;

  // These give FP_NONE if there is no such term.
  [[nodiscard]] std::uint32_t find_stem(std::string_view stem) const;
  [[nodiscard]] std::uint32_t find_word(std::string_view word) const;

  // The term with this stem, which is added if it is new.
  std::uint32_t add(std::string_view stem, std::string_view word, std::uint32_t documents = 1);

  // Gives each term the stem that its word now has, unless another term has that one.
  void restem(const Analyzer& analyzer);

  [[nodiscard]] std::uint32_t class_count() const {
    return static_cast<std::uint32_t>(class_names_.size());
  }
  [[nodiscard]] const std::string& class_name(std::uint32_t index) const {
    return class_names_[index];
  }
  [[nodiscard]] std::uint32_t find_class(std::string_view name) const;
  [[nodiscard]] bool classes_are_learned() const { return learned_; }

  std::uint32_t add_class(const std::string& name, ClassSource source);
  void set_class(std::uint32_t term, std::uint32_t index) { terms_[term].term_class = index; }

  // The weight of a vector's terms in each class but kOtherClass, in order of class.
  [[nodiscard]] Vector class_weights(Row terms) const;
  // The class with the most weight, or kOtherClass.
  [[nodiscard]] std::uint32_t main_class(Row terms) const;
  // Puts a document's terms that have no class yet into its main class.
  void classify_new_terms(Row document);

 private:
  // Open addressing over term numbers: a model with 100,000 terms loads in a few milliseconds.
  using Table = std::vector<std::uint32_t>;

  [[nodiscard]] std::size_t slot(const Table& table, std::string_view Term::* key,
                                 std::string_view text) const;
  void enter(std::uint32_t term);
  void rebuild_tables();

  std::uint32_t document_count_;
  bool learned_ = false;
  std::vector<Term> terms_;
  std::deque<std::string> added_text_;
  Table by_stem_ = Table(1, FP_NONE);
  Table by_word_ = Table(1, FP_NONE);
  std::vector<std::string> class_names_{"other"};
};

// Several texts as one, each ended by a zero byte.
void append_text(std::string& joined, std::string_view text);
std::vector<std::string_view> split_texts(std::string_view joined);

}  // namespace interest
