// Makes the spellings of a word alike.
#pragma once

#include <string>
#include <string_view>

namespace footpath::text {

// Only a text that is known to be Turkish tells whether I is the capital of ı or of i.
enum class DotlessI : bool { merged, distinct };

// NFKC with case folding, then one form for digits, apostrophes and the letters that Arabic,
// Persian and Romanian write in several ways. The result is empty for a word of marks alone.
std::string fold(std::string_view word, DotlessI dotless_i = DotlessI::merged);

}  // namespace footpath::text
