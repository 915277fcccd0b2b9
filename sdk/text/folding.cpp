#include "text/folding.hpp"

#include <fmt/core.h>
#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "error/error.hpp"

namespace footpath::text {
namespace {

constexpr UChar32 no_character = -1;

// The forms kept are those that the stemmers know.
UChar32 unified(UChar32 c, DotlessI dotless_i) {
  switch (c) {
    case U'ı':
      return dotless_i == DotlessI::merged ? 'i' : c;
    case 0x0219:  // s and t with a comma below, which are also typed with a cedilla
      return 0x015F;
    case 0x021B:
      return 0x0163;
    case 0x06CC:  // Persian yeh
    case 0x0649:  // alef maksura
      return 0x064A;
    case 0x06A9:  // Persian kaf
      return 0x0643;
    case 0x0622:  // alef with madda or hamza
    case 0x0623:
    case 0x0625:
      return 0x0627;
    case 0x0629:  // teh marbuta
    case 0x06C0:  // heh with yeh
      return 0x0647;
    case 0x066B:  // Arabic decimal separator
      return '.';
    case 0x02BC:
    case 0x2018:
    case 0x2019:
      return '\'';
    case ' ':     // before or after a Persian affix; NFKC drops the non-joiner that it stands for
    case 0x0307:  // the dot that folding leaves of a Turkish capital I
    case 0x0640:  // tatweel
    case 0x0670:  // superscript alef
      return no_character;
    default:
      break;
  }
  if (c >= 0x064B && c <= 0x065F) return no_character;  // Arabic vowel marks
  return u_isdigit(c) != 0 ? '0' + u_charDigitValue(c) : c;
}

}  // namespace

std::string fold(std::string_view word, DotlessI dotless_i) {
  std::string folded;
  const bool turkish = dotless_i == DotlessI::distinct;
  if (!turkish && std::ranges::all_of(word, [](unsigned char c) { return c < 0x80; })) {
    for (const char c : word) folded += c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c;
    return folded;
  }
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = icu::Normalizer2::getNFKCCasefoldInstance(status);
  if (U_FAILURE(status) != 0) {
    throw Error(Code::internal, fmt::format("ICU cannot normalize: {}", u_errorName(status)));
  }
  icu::UnicodeString written = icu::UnicodeString::fromUTF8(word);
  if (turkish) written.toLower(icu::Locale("tr"));
  const icu::UnicodeString normal = normalizer->normalize(written, status);
  icu::UnicodeString result;
  for (std::int32_t at = 0; at < normal.length(); at = normal.moveIndex32(at, 1)) {
    const UChar32 c = unified(normal.char32At(at), dotless_i);
    if (c != no_character) result.append(c);
  }
  return result.toUTF8String(folded);
}

}  // namespace footpath::text
