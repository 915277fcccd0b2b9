// Failing, and seeds that a harness makes itself so that they never fall behind a format.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <string_view>

namespace footpath::fuzz {

inline void require(bool holds, std::string_view fault) {
  if (holds) return;
  std::fprintf(stderr, "%.*s\n", static_cast<int>(fault.size()), fault.data());
  std::abort();
}

// The seed is the target's number as one byte, and then its bytes.
template <class Bytes>
void write_seed(std::size_t target, const Bytes& bytes) {
  require(target < 256, "there are too many targets for one byte");
  const char* corpus = secure_getenv("FOOTPATH_FUZZ_CORPUS");
  if (corpus == nullptr) return;
  std::ofstream(std::string(corpus) + "/seed-" + std::to_string(target), std::ios::binary)
      << static_cast<char>(target) << std::string(bytes.begin(), bytes.end());
}

}  // namespace footpath::fuzz
