// Scratch folders, whole files, and the real data.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace test {

inline std::string read_file(const std::string& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

class Folder {
 public:
  Folder() : path_((std::filesystem::temp_directory_path() / "footpath-XXXXXX").string()) {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

  // Returns the file's path.
  std::string write(const std::string& name, std::string_view content) const {
    std::ofstream(*this / name, std::ios::binary) << content;
    return *this / name;
  }

 private:
  std::string path_;
};

// A path under FOOTPATH_DATA, or "" if that is not set.
inline std::string data_path(const std::string& name) {
  const char* folder = secure_getenv("FOOTPATH_DATA");
  return folder == nullptr ? "" : std::string(folder) + "/" + name;
}

}  // namespace test

#define SKIP_WITHOUT_DATA() \
  if (test::data_path("").empty()) GTEST_SKIP() << "FOOTPATH_DATA does not name the real data"
