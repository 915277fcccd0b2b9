// What a database leaves on the disk.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "store/parts.hpp"
#include "store/store.hpp"
#include "support/files.hpp"

namespace test {

inline std::vector<std::string> model_caches(const std::string& path) {
  std::vector<std::string> caches;
  for (const auto& entry :
       std::filesystem::directory_iterator(std::filesystem::path(path).parent_path())) {
    if (entry.path().string().starts_with(path + "-model.")) caches.push_back(entry.path());
  }
  return caches;
}

// The file, its log and its caches. Models are compressed there, so they follow in plain too.
inline std::string database_bytes(const std::string& path) {
  std::string bytes = read_file(path);
  if (std::filesystem::exists(path + "-wal")) bytes += read_file(path + "-wal");
  for (const std::string& cache : model_caches(path)) bytes += read_file(cache);
  footpath::store::Store store(path, {.read_only = true});
  const footpath::store::Store::Reader reader(store);
  for (auto parts = (*reader).query("SELECT id FROM parts"); parts.next();) {
    const auto part = footpath::store::read_part(*reader, parts.integer(0)).value();
    bytes.append(part.begin(), part.end());
  }
  return bytes;
}

}  // namespace test
