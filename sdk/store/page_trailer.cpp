#include "store/page_trailer.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace footpath::store {
namespace {

constexpr std::size_t file_header_bytes = 100;

struct Trailer {
  std::uint64_t checksum = 0;
  std::uint64_t salt = 0;
  std::array<std::uint32_t, 2> balance{};
  bool operator==(const Trailer&) const = default;
};
static_assert(sizeof(Trailer) == trailer_bytes && std::endian::native == std::endian::little);

// SQLite sums a log frame before we see its page. That sum is linear, so two last words can make
// any trailer add to it what zeros do. The log then holds finished pages, for any SQLite to recover
// or checkpoint.
Trailer balanced(std::uint64_t checksum, std::uint64_t salt) {
  std::uint32_t first = 0;
  std::uint32_t second = 0;
  for (const std::uint64_t words : {checksum, salt}) {
    first += static_cast<std::uint32_t>(words) + second;
    second += static_cast<std::uint32_t>(words >> 32) + first;
  }
  return {checksum, salt, {0 - first - second, 0 - second}};
}

Trailer trailer_of(Page page) {
  Trailer trailer;
  std::memcpy(&trailer, page.last(trailer_bytes).data(), trailer_bytes);
  return trailer;
}

void put_trailer(std::span<std::uint8_t> page, const Trailer& trailer) {
  std::memcpy(page.last(trailer_bytes).data(), &trailer, trailer_bytes);
}

std::uint64_t checksum_of(Page page) {
  Page content = page.first(page.size() - trailer_bytes);
  std::uint64_t seed = 0;
  if (is_first_page(page)) {
    // Less what any SQLite changes as it copies a file: the journal mode, the change counter, the
    // schema cookie and the library's version.
    std::array<std::uint8_t, 92> header{};
    std::ranges::copy(page.first(header.size()), header.begin());
    std::replace(&header[18], &header[20], 2, 1);
    std::fill_n(&header[24], 4, 0);
    std::fill_n(&header[40], 4, 0);
    seed = XXH3_64bits(header.data(), header.size());
    content = content.subspan(file_header_bytes);
  }
  return XXH3_64bits(content.data(), content.size()) ^ seed;
}

}  // namespace

// No other page can begin so: it would be neither a page type nor a page number.
bool is_first_page(Page page) {
  return page.size() >= file_header_bytes && std::memcmp(page.data(), "SQLite format 3", 16) == 0;
}

std::size_t page_size_in(Page header) {
  const std::size_t size = header[16] << 8 | header[17] << 16;
  return is_first_page(header) && size >= 512 && size <= 65536 && std::has_single_bit(size) ? size
                                                                                            : 0;
}

bool reserves_trailers(Page first_page) { return first_page[20] == trailer_bytes; }

bool declares_checksums(Page first_page) {
  return trailer_of(first_page) != Trailer{} &&
         (reserves_trailers(first_page) || salt_in_trailer(first_page));
}

void write_trailer(std::span<std::uint8_t> page, std::uint64_t salt) {
  put_trailer(page, balanced(checksum_of(page), salt));
}

void change_salt(std::span<std::uint8_t> page, std::uint64_t salt) {
  put_trailer(page, balanced(trailer_of(page).checksum, salt));
}

bool matches_checksum(Page page) {
  const Trailer trailer = trailer_of(page);
  return trailer == balanced(checksum_of(page), trailer.salt);
}

std::optional<std::uint64_t> salt_in_trailer(Page page) {
  const Trailer trailer = trailer_of(page);
  if (trailer != balanced(trailer.checksum, trailer.salt)) return std::nullopt;
  return trailer.salt;
}

}  // namespace footpath::store
