// serve --follow: imports a log whenever it, or a rotated copy of it, has changed.
//
// It keeps no place in any file. The database's ledger knows what was read by its content, and is
// written with the events, so a restart or a kill can neither repeat a line nor lose one.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "background.hpp"
#include "http/metrics.hpp"
#include "posix.hpp"

namespace cli {

class Follower {
 public:
  // `options` are those of an import.
  Follower(footpath_engine* engine, std::filesystem::path log, Json options, Notices& notices,
           http::Metrics& metrics);

  Seconds round(std::stop_token& stop);

 private:
  using Clock = std::chrono::steady_clock;

  struct File {
    FileVersion version;
    std::string name;
    std::shared_ptr<HeldFile> held;  // null for a rotated copy
    bool has_ended = false;          // it is a rotated copy, and has long been quiet
  };
  struct Recent {
    std::shared_ptr<HeldFile> held;
    Clock::time_point last_active;
  };

  void hold_log();
  [[nodiscard]] std::vector<File> oldest_first() const;
  void read(File file, std::stop_token& stop);
  void fail(const FileVersion& version, const std::string& message, bool may_pass);

  footpath_engine* engine_;
  std::filesystem::path log_;
  Json options_;
  Notices& notices_;
  http::Metrics& metrics_;
  // The log, and the files that were it of late: their writer may not have moved on yet.
  std::map<decltype(FileVersion::file), Recent> recent_;
  std::map<FileVersion, bool> done_;  // whether a last line without its end is done too
  std::set<FileVersion> failed_once_;
  Seconds last_cost_{};
};

}  // namespace cli
