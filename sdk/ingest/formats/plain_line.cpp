#include "ingest/formats/plain_line.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "ingest/formats/formats.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

// Bytes beyond ASCII are below zero.
using ByteLanes = signed char __attribute__((vector_size(16)));

// A bit for each of the 16 bytes that passes the test.
std::uint64_t passing_bytes(const char* at, const auto& test) {
  ByteLanes lanes;
  std::memcpy(&lanes, at, sizeof lanes);
#ifdef __SSE2__
  return static_cast<unsigned>(_mm_movemask_epi8(std::bit_cast<__m128i>(test(lanes))));
#else
  const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(test(lanes));
  const auto bits = [](std::uint64_t half) {
    return (half & 0x8080808080808080) * 0x0002040810204081 >> 56;
  };
  return bits(halves[0]) | bits(halves[1]) << 8;
#endif
}

// A line's end must pass the test. One step covers most fields, which spares a mispredicted branch.
const char* first_passing(const char* at, const auto& test) {
  for (;; at += 48) {
    const std::uint64_t bits = passing_bytes(at, test) | passing_bytes(at + 16, test) << 16 |
                               passing_bytes(at + 32, test) << 32;
    if (bits != 0) return at + std::countr_zero(bits);
  }
}

bool has_at(const char* at, std::string_view text) {
  return std::memcmp(at, text.data(), text.size()) == 0;
}

}  // namespace

// Each step checks bytes that no line's end can be among, so none gets past the padding.
FOOTPATH_PER_LINE bool read_plain_line(std::string_view line, Row& row, PlainRequest& request) {
  const char* const start = line.data();
  const char* const end = start + line.size();
  // A wrapper may have written a word that is short, starts with a sign or holds a colon.
  const char* const client_end =
      first_passing(start, [](ByteLanes c) { return (c <= ',') | (c == ':'); });
  if (client_end - start <= 3 || !is_alphanumeric(*start) || !has_at(client_end, " - - ["))
    return false;

  const char* const time = client_end + 6;
  constexpr std::size_t time_size = std::string_view("05/Mar/2024:10:00:00 +0000").size();
  const auto is_no_time = [](ByteLanes c) { return (c < ' ') | (c == '"'); };
  if ((passing_bytes(time, is_no_time) | passing_bytes(time + time_size - 16, is_no_time)) != 0 ||
      !has_at(time + time_size, "] \"GET /")) {
    return false;
  }

  const char* const method = time + time_size + 3;
  const char* const path = method + 4;
  const auto ends_url = [](ByteLanes c) { return (c <= '#') | (c == '\\'); };
  const char* const path_end =
      first_passing(path, [&](ByteLanes c) { return ends_url(c) | (c == '?') | (c == ';'); });
  const char* const protocol = *path_end == '?' ? first_passing(path_end, ends_url) : path_end;
  const auto is_no_digit = [](ByteLanes c) { return (c < '0') | (c > '9'); };
  constexpr std::uint64_t digits = 0b0011'1001'0100'0000;  // backwards, in ` HTTP/1.1" 200 `
  if (!has_at(protocol, " HTTP/") || protocol[7] != '.' || !has_at(protocol + 9, "\" ") ||
      protocol[14] != ' ' || (passing_bytes(protocol, is_no_digit) & digits) != 0) {
    return false;
  }

  const char* const status = protocol + 11;
  const char* const bytes = status + 4;
  const char* const bytes_end =
      bytes + (*bytes == '-' ? 1 : std::countr_zero(passing_bytes(bytes, is_no_digit) | 1U << 16));
  if (bytes_end == bytes || (bytes_end != end && *bytes_end != ' ')) return false;

  row.clear();
  row.escapes = Escapes::backslash;
  row.set(Field::address, {start, client_end});
  row.set(Field::time, {time, time_size});
  row.set(Field::request, {method, protocol + 9});
  row.set(Field::status, {status, 3});
  row.set(Field::bytes, {bytes, bytes_end});
  row.width = 1;
  if (bytes_end != end && !read_trailing_fields({bytes_end + 1, end}, row)) return false;
  row.line_format = row.has(Field::referrer) ? "Combined" : "Common";
  request.path = {path, path_end};
  request.status = (status[0] - '0') * 100 + (status[1] - '0') * 10 + (status[2] - '0');
  return true;
}

}  // namespace footpath::ingest
