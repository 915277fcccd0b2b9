#include "library.hpp"

#include <algorithm>
#include <exception>
#include <filesystem>

#include "options.hpp"
#include "terminal.hpp"

namespace cli {

void check(footpath_error* error) {
  if (error == nullptr) return;
  const OwnedError owned(error, footpath_error_free);
  if (footpath_error_code(error) == FOOTPATH_INVALID_ARGUMENT) {
    throw UsageError(footpath_error_message(error));
  }
  throw std::runtime_error(footpath_error_message(error));
}

std::string to_text(const Json& options) {
  try {
    return options.dump();
  } catch (const Json::type_error&) {
    throw UsageError("an option's value is not UTF-8");
  }
}

Flags engine_flags() {
  Flags flags{{"--plugin-path", "FOLDER", "Look for plugins here too; may be repeated",
               Flag::Kind::repeated, "", "General options"}};
  add_declared_flags(flags, "open", "General options", {"create", "plugin_paths"});
  return flags;
}

Json plugin_options(const Arguments& arguments) {
  Json options = Json::object();
  copy_list(arguments, "--plugin-path", options, "plugin_paths");
  return options;
}

Database::Database(const Arguments& arguments, IfMissing if_missing, const Json& fixed)
    : path_(arguments.database()), is_pretence_(if_missing == IfMissing::pretend) {
  Json options = declared_options(arguments, "open");
  options.update(plugin_options(arguments));
  options.update(fixed);
  options["create"] = if_missing != IfMissing::fail;
  std::error_code ignored;
  created_ = std::filesystem::symlink_status(path_, ignored).type() ==
             std::filesystem::file_type::not_found;
  check(footpath_open(path_.c_str(), to_text(options).c_str(), &engine_));
}

Database::~Database() {
  bool unwanted = false;
  try {
    print_warnings();
    unwanted = created_ && (is_pretence_ || std::uncaught_exceptions() > 0) && is_empty();
  } catch (const std::exception& error) {
    warn(error.what());
  }
  footpath_close(engine_);
  // The last connection to close removes the write-ahead log. If it stays, so must the database.
  std::error_code ignored;
  if (unwanted && !std::filesystem::exists(path_ + "-wal", ignored)) {
    std::filesystem::remove(path_, ignored);
  }
}

void Database::print_warnings() const {
  for (const Json& warning : call(footpath_warnings, engine_)) warn(warning.get<std::string>());
}

void Database::warn_if_unknown(const std::string& user) const {
  // Any output will do, so the first cancels the call.
  const auto stop = [](void*, const char*, std::size_t) -> std::int32_t { return 1; };
  const OwnedError stopped(
      footpath_export(engine_, to_text({{"user", user}}).c_str(), stop, nullptr),
      footpath_error_free);
  if (!stopped) warn(unknown_user_warning);
}

bool Database::is_empty() const {
  const Json stats = call(footpath_stats, engine_);
  return stats.at("events") == 0 && stats.at("items") == 0 && stats.at("users") == 0;
}

}  // namespace cli
