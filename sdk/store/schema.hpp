// The file's identity, its tables, and the steps from each version to the next.
#pragma once

#include <cstdint>
#include <span>

#include "store/connection.hpp"

namespace footpath::store {

inline constexpr std::int32_t application_id = 0x46'70'74'68;  // "Fpth"

std::int64_t big_endian_at(const std::vector<std::uint8_t>& header, std::size_t offset);

// Step i turns version i into version i + 1. A released step never changes.
using Migration = void (*)(Connection&);
std::span<const Migration> migrations();

// Whether the file has steps to go. One that is not ours, or is newer, is refused and left
// untouched.
[[nodiscard]] bool is_outdated(Connection& connection, bool may_create,
                               std::span<const Migration> steps = migrations());
// Brings the file to the last version, in one transaction. It refuses the same files.
void prepare_schema(Connection& connection, bool may_create,
                    std::span<const Migration> steps = migrations());
// Rewrites a file in WAL mode that has no checksums, in one transaction, if that can be done now.
void add_checksums(Connection& connection);

}  // namespace footpath::store
