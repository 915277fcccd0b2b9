#include "text/apostrophes.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <string>

#include "text/ascii.hpp"
#include "text/folding.hpp"

namespace footpath::text {
namespace {

// French, Italian and Catalan words that lose their vowel before another.
constexpr std::string_view elided_words =
    " c d j l m n s t v ch qu jusqu lorsqu puisqu quoiqu quelqu un gl agl dagl degl negl sugl all "
    "coll dall dell nell sull quest quell bell buon tutt senz anch com cos dov quand quant mezz "
    "nessun ciascun qualcun ";

constexpr bool is_capital(char c) { return lower(c) != c; }

std::size_t apostrophe_size(std::string_view text) {
  for (const std::string_view mark : {"'", "’", "‘", "ʼ", "＇"}) {
    if (text.starts_with(mark)) return mark.size();
  }
  return 0;
}

// A plural, possessive, case or copula ending, or several of them.
bool is_turkish_suffix(std::string_view folded) {
  static const RE2 suffix(
      "(l[ae]r)?([ns]?[iıuü]n?|y[iıuü]|[ny]?[ae]|(s?[iıuü])?n?[dt][ae](n|ki)?|s?[iıuü]n[aeiıuü]n?|"
      "y?l[ae]|l[iıuü]k?|[dt][iıuü]r|y?[dt][iıuü])?");
  return !folded.empty() && RE2::FullMatch({folded.data(), folded.size()}, suffix);
}

// Shorter ones are not names: "d'un", "ma'a".
constexpr std::size_t shortest_name = 3;

}  // namespace

std::string_view without_elision(std::string_view word) {
  const std::string_view head(word.begin(), std::ranges::find_if_not(word, is_letter));
  if (head.empty() || head.size() == word.size()) return word;
  const std::size_t mark = apostrophe_size(word.substr(head.size()));
  const std::string_view rest = word.substr(head.size() + mark);
  if (mark == 0 || rest.empty() || elided_words.find(' ' + lowered(head) + ' ') == npos)
    return word;
  // "Dell'in" is Turkish for "Dell's".
  if (head.size() >= shortest_name && is_capital(head[0]) && is_turkish_suffix(fold(rest))) {
    return word;
  }
  const bool vowel =
      is_beyond_ascii(rest[0]) || std::string_view("aeiouyh").find(lower(rest[0])) != npos;
  // A letter's name may begin with a vowel: "l'FBI".
  const bool initials =
      lower(head.back()) == 'l' && rest.size() > 2 && is_capital(rest[0]) && is_capital(rest[1]);
  return vowel || initials ? rest : word;
}

std::string_view without_turkish_suffix(std::string_view folded) {
  const std::size_t mark = folded.rfind('\'');
  const bool suffixed =
      mark != npos && mark >= shortest_name && is_turkish_suffix(folded.substr(mark + 1));
  return suffixed ? folded.substr(0, mark) : folded;
}

}  // namespace footpath::text
