// A database through SQL.
#pragma once

#include <sqlite3.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "store/vfs.hpp"

namespace test {

class Sql {
 public:
  // Its writes keep the checksums right. With a null `vfs`, it is any other SQLite program.
  explicit Sql(const std::string& path, const char* vfs = footpath::store::vfs_name()) {
    sqlite3* opened = nullptr;
    sqlite3_open_v2(path.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, vfs);
    db_.reset(opened);
  }

  // The rows, each value followed by "|".
  std::string operator()(const std::string& script) const {
    std::string rows;
    const auto add_row = [](void* context, int count, char** values, char**) {
      for (int at = 0; at < count; ++at) {
        (*static_cast<std::string*>(context) += values[at] == nullptr ? "" : values[at]) += '|';
      }
      return 0;
    };
    if (sqlite3_exec(db_.get(), script.c_str(), add_row, &rows, nullptr) != SQLITE_OK) {
      throw std::runtime_error(sqlite3_errmsg(db_.get()));
    }
    return rows;
  }

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> db_{nullptr, sqlite3_close};
};

}  // namespace test
