// How a file in an older format is read when it cannot or may not be written.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "platform/descriptor.hpp"
#include "store/connection.hpp"
#include "store/schema.hpp"

namespace footpath::store {

// A copy in the last format, in a temporary file that has no name once it is made.
class MigratedCopy {
 public:
  MigratedCopy(Connection& original, std::span<const Migration> steps);

  // Whether the original is still as it was when copied.
  [[nodiscard]] bool is_of(Connection& original) const { return state_of(original) == state_; }
  [[nodiscard]] std::unique_ptr<Connection> connect() const;

 private:
  using State = std::pair<std::int64_t, std::int64_t>;
  static State state_of(Connection& original);

  State state_;
  std::optional<UnnamedFile> file_;
};

}  // namespace footpath::store
