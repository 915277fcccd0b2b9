// The bytes that SQLite reserves for us at the end of each page. docs/reference/file-format.md
// has the layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace footpath::store {

inline constexpr std::size_t trailer_bytes = 24;

using Page = std::span<const std::uint8_t>;

[[nodiscard]] bool is_first_page(Page page);
// Of a file whose header begins with these bytes; 0 if they name no size.
[[nodiscard]] std::size_t page_size_in(Page header);
[[nodiscard]] bool reserves_trailers(Page first_page);
// Whether this is the first page of a file with checksums. No one flipped bit changes the answer.
[[nodiscard]] bool declares_checksums(Page first_page);

// `salt` is that of the log that the page is written to, or 0.
void write_trailer(std::span<std::uint8_t> page, std::uint64_t salt);
// Keeps the checksum, so that a damaged page stays damaged.
void change_salt(std::span<std::uint8_t> page, std::uint64_t salt);
[[nodiscard]] bool matches_checksum(Page page);
// Nothing if the page's last bytes are no trailer; 0 if they are all zero.
[[nodiscard]] std::optional<std::uint64_t> salt_in_trailer(Page page);

}  // namespace footpath::store
