// The stated limits on input, and the checks that every way in shares.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace footpath {

inline constexpr std::size_t max_line_bytes = 1 << 20;
inline constexpr std::size_t max_id_bytes = 8 << 10;
inline constexpr std::size_t max_text_bytes = 16 << 20;
// In a list of items or users: room for a text at its limit in which every character is escaped.
inline constexpr std::size_t max_listed_record_bytes = 3 * max_text_bytes;
inline constexpr std::size_t max_search_bytes = 8 << 10;
inline constexpr int max_json_depth = 64;
inline constexpr std::uint32_t max_k = 10'000;
inline constexpr double max_weight = 1e6;

// The years 0001 to 9999, which ISO 8601 can spell, in milliseconds since 1970.
inline constexpr std::int64_t min_time = -62'135'596'800'000;
inline constexpr std::int64_t max_time = 253'402'300'799'999;

// The code point at `at`, which moves past it; below 0 for bytes that are not UTF-8.
std::int32_t next_character(std::string_view text, std::size_t& at);

// Valid UTF-8 with no zero byte, and so fit to cross the C API.
bool is_text(std::string_view bytes);

// These throw an Error that begins with `what`.
void check_text(std::string_view text, std::string_view what, std::size_t max_bytes);
void check_id(std::string_view id, std::string_view what);

}  // namespace footpath
