// What an apostrophe joins to a word: an elided word before it, or a Turkish suffix after it.
#pragma once

#include <string_view>

namespace footpath::text {

// "l'hôtel" gives "hôtel", and "dell’Arte" gives "Arte". "don't" and "O'Hara" stay whole.
std::string_view without_elision(std::string_view word);

// "ankara'da" gives "ankara". The word is folded.
std::string_view without_turkish_suffix(std::string_view folded);

}  // namespace footpath::text
