#include "text/stemming.hpp"

#include <fmt/core.h>
#include <libstemmer.h>
#include <unicode/locid.h>
#include <unicode/uchar.h>
#include <unicode/uloc.h>

#include <algorithm>
#include <cstdint>
#include <new>

#include "error/error.hpp"
#include "error/limits.hpp"

namespace footpath::text {
namespace {

UScriptCode script_of_language(const std::string& language) {
  const char* const* known = uloc_getISOLanguages();
  while (*known != nullptr && language != *known) ++known;
  if (*known == nullptr) {
    throw Error(Code::invalid_argument,
                fmt::format(R"(the language "{}" is unknown; give an ISO 639-1 code such as "en", )"
                            R"(or "none")",
                            language));
  }
  UErrorCode status = U_ZERO_ERROR;
  // uscript_getCode would take "yi", Yiddish, for the name of the Yi script.
  icu::Locale locale(language.c_str());
  locale.addLikelySubtags(status);
  return static_cast<UScriptCode>(u_getPropertyValueEnum(UCHAR_SCRIPT, locale.getScript()));
}

// Snowball has one stemmer for each of these families.
const char* stemmer_name(const std::string& language) {
  if (language == "nb" || language == "nn") return "no";
  return language == "hr" || language == "bs" ? "sr" : language.c_str();
}

UScriptCode script_of_word(std::string_view word) {
  std::size_t at = 0;
  UErrorCode status = U_ZERO_ERROR;
  return uscript_getScript(next_character(word, at), &status);
}

}  // namespace

void Stemmers::Delete::operator()(sb_stemmer* stemmer) const { sb_stemmer_delete(stemmer); }

Stemmers::Stemmers(const std::string& language) {
  if (language == "none") return;
  if (!language.empty()) {
    choose(script_of_language(language), stemmer_name(language));
    if (language == "sr") choose(USCRIPT_LATIN, "sr");  // it is written in two scripts
  }
  // The Arabic script has no default: Arabic's stemmer would maim Persian and Urdu.
  choose(USCRIPT_LATIN, "en");
  choose(USCRIPT_CYRILLIC, "ru");
  choose(USCRIPT_GREEK, "el");
  choose(USCRIPT_ARMENIAN, "hy");
  choose(USCRIPT_DEVANAGARI, "hi");
  choose(USCRIPT_TAMIL, "ta");
}

void Stemmers::choose(UScriptCode script, const char* language) {
  choices_.push_back({script, {sb_stemmer_new(language, "UTF_8"), Delete{}}});
}

std::string Stemmers::stem(std::string folded) {
  if (folded.empty()) return folded;
  const auto choice = std::ranges::find(choices_, script_of_word(folded), &Choice::script);
  if (choice == choices_.end() || !choice->stemmer) return folded;
  sb_stemmer* stemmer = choice->stemmer.get();
  const sb_symbol* stem = sb_stemmer_stem(
      stemmer, reinterpret_cast<const sb_symbol*>(folded.data()), static_cast<int>(folded.size()));
  if (stem == nullptr) throw std::bad_alloc();
  const auto size = static_cast<std::size_t>(sb_stemmer_length(stemmer));
  return size == 0 ? folded : std::string(reinterpret_cast<const char*>(stem), size);
}

}  // namespace footpath::text
