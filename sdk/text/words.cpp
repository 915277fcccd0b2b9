#include "text/words.hpp"

#include <fmt/core.h>
#include <unicode/brkiter.h>
#include <unicode/utext.h>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "error/error.hpp"
#include "text/ascii.hpp"

namespace footpath::text {
namespace {

// Bounds the work that ICU's dictionaries do on text that has no spaces.
constexpr std::size_t max_run_bytes = 16 << 10;

constexpr bool is_inside_character(char c) { return (static_cast<unsigned char>(c) >> 6U) == 2; }
constexpr bool starts_run(char c) { return is_letter(c) || is_digit(c) || is_beyond_ascii(c); }

// Text up to the next ASCII separator. One that is all ASCII is a word, and needs no ICU.
struct Run {
  std::size_t end = 0;
  bool wide = false;
};

// The apostrophe of "don't" and the point of "3.14". Outside ASCII, ICU has the last word.
bool joins_neighbours(std::string_view text, std::size_t at) {
  if (at + 1 == text.size()) return false;
  const char before = text[at - 1];
  const char after = text[at + 1];
  if (text[at] == '\'') return !is_digit(before) && (is_letter(after) || is_beyond_ascii(after));
  return text[at] == '.' && !is_letter(before) && (is_digit(after) || is_beyond_ascii(after));
}

Run run_from(std::string_view text, std::size_t start) {
  Run run{start, false};
  for (; run.end < text.size(); ++run.end) {
    const char c = text[run.end];
    if (!starts_run(c) && !joins_neighbours(text, run.end)) break;
    if (run.end - start >= max_run_bytes && is_beyond_ascii(c) && !is_inside_character(c)) break;
    run.wide = run.wide || is_beyond_ascii(c);
  }
  return run;
}

// The bytes at the start of `rest` that make `word` a name such as C++, g++ or F#.
std::size_t name_suffix_size(std::string_view word, std::string_view rest) {
  if (rest.empty() || rest[0] == ' ') return 0;
  const bool one_letter = (word.size() == 1 && is_letter(word[0])) || word == "Ｃ" || word == "ｃ";
  if (!one_letter && !is_letter(word.back())) return 0;
  for (const std::string_view suffix : {"++", "＋＋", "#", "＃"}) {
    if (!rest.starts_with(suffix)) continue;
    if (rest.size() > suffix.size() && is_letter(rest[suffix.size()])) return 0;
    const bool sharp = suffix == "#" || suffix == "＃";
    return sharp && !one_letter ? 0 : suffix.size();
  }
  return 0;
}

// Persian affixes take a zero-width non-joiner, but are as often typed with a space.
bool is_persian_prefix(std::string_view word) {
  return word == "می" || word == "مي" || word == "مى" || word == "نمی" || word == "نمي" ||
         word == "نمى";
}

bool is_persian_suffix(std::string_view word) {
  constexpr std::array<std::string_view, 9> suffixes{"ها",   "های", "هاي",  "هاى", "هایی",
                                                     "هايي", "تر",  "ترین", "ترين"};
  return std::ranges::find(suffixes, word) != suffixes.end();
}

bool starts_in_arabic_script(std::string_view word) {
  const auto lead = static_cast<unsigned char>(word[0]);
  return lead >= 0xD8 && lead <= 0xDB;
}

// Holds each word back until the next is known, as the two may be one.
class WordJoiner {
 public:
  WordJoiner(std::string_view text, const std::function<void(std::string_view)>& sink)
      : text_(text), sink_(sink) {}

  void add(std::size_t start, std::size_t end) {
    const std::string_view word = text_.substr(start, end - start);
    const bool continues = end_ > start_ && start == end_ + 1 && text_[end_] == ' ' &&
                           starts_in_arabic_script(word) && starts_in_arabic_script(held()) &&
                           (is_persian_prefix(held()) || is_persian_suffix(word));
    if (!continues) {
      flush();
      start_ = start;
    }
    end_ = end + name_suffix_size(word, text_.substr(end));
  }

  void flush() {
    if (end_ > start_ && end_ - start_ <= max_word_bytes) sink_(held());
    start_ = end_;
  }

 private:
  [[nodiscard]] std::string_view held() const { return text_.substr(start_, end_ - start_); }

  std::string_view text_;
  const std::function<void(std::string_view)>& sink_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
};

struct WordBounds {
  std::size_t start;
  std::size_t end;
};

void break_with_icu(std::string_view run, std::vector<WordBounds>& words) {
  // An iterator serves one thread, and is slow to make.
  thread_local std::unique_ptr<icu::BreakIterator> breaker;
  UErrorCode status = U_ZERO_ERROR;
  if (!breaker)
    breaker.reset(icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
  UText source = UTEXT_INITIALIZER;
  const icu::LocalUTextPointer opened(
      utext_openUTF8(&source, run.data(), static_cast<std::int64_t>(run.size()), &status));
  if (breaker) breaker->setText(&source, status);
  if (U_FAILURE(status) != 0) {
    throw Error(Code::internal, fmt::format("ICU cannot break words: {}", u_errorName(status)));
  }
  words.clear();
  std::size_t start = 0;
  for (auto next = breaker->next(); next != icu::BreakIterator::DONE; next = breaker->next()) {
    const auto end = static_cast<std::size_t>(next);
    if (breaker->getRuleStatus() >= UBRK_WORD_NONE_LIMIT) words.push_back({start, end});
    start = end;
  }
}

}  // namespace

void for_each_word(std::string_view text, const std::function<void(std::string_view)>& sink) {
  WordJoiner joiner(text, sink);
  std::vector<WordBounds> words;
  for (std::size_t at = 0; at < text.size();) {
    if (!starts_run(text[at])) {
      ++at;
      continue;
    }
    const Run run = run_from(text, at);
    if (run.wide) {
      break_with_icu(text.substr(at, run.end - at), words);
      for (const WordBounds& word : words) joiner.add(at + word.start, at + word.end);
    } else {
      joiner.add(at, run.end);
    }
    at = run.end;
  }
  joiner.flush();
}

}  // namespace footpath::text
