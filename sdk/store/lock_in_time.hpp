// A lock that is waited for no longer than the database itself would be.
#pragma once

#include <fmt/core.h>

#include <chrono>
#include <string>

#include "error/error.hpp"
#include "platform/file_lock.hpp"

namespace footpath::store {

// `holder` is the work that takes this lock, such as "an import".
inline FileLock lock_in_time(const std::string& path, std::chrono::milliseconds timeout,
                             const char* holder) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  return {path, [&] {
            if (std::chrono::steady_clock::now() < deadline) return;
            throw Error(Code::busy,
                        fmt::format("{} holds {}; try again when it has ended", holder, path));
          }};
}

}  // namespace footpath::store
