// A database file in the making, which gets its real name only when it is whole.
#pragma once

#include <string>

#include "error/progress.hpp"
#include "platform/file_lock.hpp"
#include "store/connection.hpp"

namespace footpath::store {

// Makes every page of `to` that of `from`, in one transaction of each, and commits unless it
// throws.
void copy_database(Connection& from, Connection& to, const char* stage, Progress& progress);

class Draft {
 public:
  // `target` is a real path. Waits for any other draft of it, and clears away a dead one's files.
  Draft(std::string target, Progress& progress);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  [[nodiscard]] static std::string path_for(const std::string& target) {
    return target + "-partial";
  }
  [[nodiscard]] const std::string& path() const { return path_; }
  // The error with the name of the file that was copied in place of the draft's, if it is about
  // the content.
  [[nodiscard]] Error blame(const Error& error, const std::string& source) const;

  // Copies one state of a database that may be in use.
  void fill_from(Connection& source, Progress& progress) const;
  // Takes the target's name, from any file that has it. No connection to the draft may be open.
  void publish() const;

 private:
  void discard() const;

  std::string target_;
  std::string path_;
  FileLock lock_;
};

}  // namespace footpath::store
