#include "store/draft.hpp"

#include <fmt/core.h>

#include <array>
#include <filesystem>

#include "error/error.hpp"
#include "platform/durable.hpp"

namespace footpath::store {
namespace {

constexpr std::array side_file_suffixes{"-wal", "-shm", "-journal"};

std::string lock_of_draft(const std::string& target) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(std::filesystem::path(target).parent_path(), ignored)) {
    throw Error(Code::not_found, fmt::format("{}: its folder does not exist", target));
  }
  return target + "-backup";
}

}  // namespace

void copy_database(Connection& from, Connection& to, const char* stage, Progress& progress) {
  // After the commit it is too late to cancel, so the relay is not asked again.
  const Progress::Relay relay(progress);
  const Transaction snapshot(from, Transaction::Kind::read);
  from.run("PRAGMA user_version");  // fixes the state that is copied
  to.copy_from(from, progress, stage, Connection::Blame::target);
}

Draft::Draft(std::string target, Progress& progress)
    : target_(std::move(target)),
      path_(path_for(target_)),
      lock_(lock_of_draft(target_), [&] { progress.step("waiting", 0, 0); }) {
  discard();
}

Draft::~Draft() { discard(); }

void Draft::discard() const {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
  for (const char* suffix : side_file_suffixes) std::filesystem::remove(path_ + suffix, ignored);
}

void Draft::fill_from(Connection& source, Progress& progress) const {
  namespace fs = std::filesystem;
  Connection copy(path_, Connection::Access::create, {});
  // It holds all that the source does, so no one else may read it who cannot read that.
  std::error_code ignored;
  const auto others = fs::perms::group_all | fs::perms::others_all;
  fs::permissions(path_, others & ~fs::status(source.path(), ignored).permissions(),
                  fs::perm_options::remove, ignored);
  copy.run_script("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");  // publish() syncs
  try {
    copy_database(source, copy, "copying", progress);
  } catch (const Error& error) {
    throw blame(error, source.path());
  }
}

Error Draft::blame(const Error& error, const std::string& source) const {
  const Code code = error.code();
  if (code != Code::damaged && code != Code::not_a_database && code != Code::too_new) return error;
  std::string message = error.what();
  for (std::size_t at = 0; (at = message.find(path_, at)) != std::string::npos;
       at += source.size()) {
    message.replace(at, path_.size(), source);
  }
  return {code, message};
}

void Draft::publish() const {
  // SQLite applies a log or a journal to whichever database has its name, so they must be gone
  // first, also after a power cut.
  for (const char* suffix : side_file_suffixes) {
    std::error_code failure;
    std::filesystem::remove(target_ + suffix, failure);
    if (failure) {
      throw Error(Code::io,
                  fmt::format("cannot remove {}{}: {}", target_, suffix, failure.message()));
    }
  }
  sync_folder_of(target_);
  rename_durably(path_, target_);
}

}  // namespace footpath::store
