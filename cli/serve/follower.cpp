#include "follower.hpp"

#include <algorithm>

namespace cli {
namespace {

// After this long, a file's writer has moved on.
constexpr std::chrono::minutes quiet_time(5);

bool starts_with_digits(std::string_view text, std::size_t count) {
  return text.size() >= count &&
         text.substr(0, count).find_first_not_of("0123456789") == std::string_view::npos;
}

// access.log.1, access.log-20240305.gz, or as Caddy has it, access-2024-03-05T10-00-00.000.log.
bool is_rotated_copy(std::string_view name, const std::filesystem::path& log) {
  const std::string whole = log.filename();
  for (const char separator : {'.', '-', '_'}) {
    if (name.starts_with(whole + separator))
      return starts_with_digits(name.substr(whole.size() + 1), 1);
  }
  const std::string stem = log.stem().string() + '-';
  if (!name.starts_with(stem)) return false;
  const std::string_view date = name.substr(stem.size());
  return starts_with_digits(date, 4) && date.substr(4).starts_with('-') &&
         date.find(log.extension().string()) != std::string_view::npos;
}

}  // namespace

Follower::Follower(footpath_engine* engine, std::filesystem::path log, Json options,
                   Notices& notices, http::Metrics& metrics)
    : engine_(engine),
      log_(std::move(log)),
      options_(std::move(options)),
      notices_(notices),
      metrics_(metrics) {
  options_["growing"] = true;
}

Seconds Follower::round(std::stop_token& stop) {
  constexpr Seconds shortest_pause(0.5);
  const auto start = Clock::now();
  hold_log();
  std::set<FileVersion> present;
  bool has_read = false;
  for (const File& file : oldest_first()) {
    if (!present.insert(file.version).second || file.version.size == 0) continue;
    const auto done = done_.find(file.version);
    if (done != done_.end() && (done->second || !file.has_ended)) continue;
    read(file, stop);
    has_read = true;
  }
  std::erase_if(done_, [&](const auto& entry) { return !present.contains(entry.first); });
  std::erase_if(failed_once_, [&](const FileVersion& one) { return !present.contains(one); });
  std::erase_if(recent_,
                [&](const auto& entry) { return start - entry.second.last_active > quiet_time; });
  if (!has_read) return shortest_pause;
  // Recognizing a file takes time in proportion to its length. This keeps that to a tenth of the
  // time, without a long pause after one round that had much to catch up on.
  const Seconds cost = Clock::now() - start;
  return std::max(shortest_pause, 9 * std::min(cost, std::exchange(last_cost_, cost)));
}

void Follower::hold_log() {
  // Between a rotation's two steps, there is none.
  if (!version_of(log_)) return;
  try {
    auto held = std::make_shared<HeldFile>(log_);
    if (const auto version = version_of(held->path()))
      recent_[version->file] = {std::move(held), Clock::now()};
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::no_such_file_or_directory) fail({}, error.what(), true);
  }
}

std::vector<Follower::File> Follower::oldest_first() const {
  std::vector<File> files;
  for (const auto& [id, recent] : recent_) {
    if (const auto version = version_of(recent.held->path()))
      files.push_back({*version, log_, recent.held});
  }
  std::error_code error;
  const std::filesystem::path folder = log_.has_parent_path() ? log_.parent_path() : ".";
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (!is_rotated_copy(entry.path().filename().string(), log_)) continue;
    const auto version = version_of(entry.path());
    if (!version) continue;
    const auto age = std::chrono::system_clock::now().time_since_epoch() -
                     std::chrono::nanoseconds(version->modified);
    files.push_back({.version = *version,
                     .name = log_.parent_path() / entry.path().filename(),
                     .has_ended = age > quiet_time});
  }
  std::ranges::stable_sort(files, {}, &File::version);
  return files;
}

void Follower::read(File file, std::stop_token& stop) {
  try {
    if (!file.held) file.held = std::make_shared<HeldFile>(file.name);
  } catch (const std::system_error& error) {
    return fail(file.version, error.what(), true);
  }
  // The name may have passed to another file since it was listed.
  const auto opened = version_of(file.held->path());
  if (!opened || opened->file != file.version.file) return;
  if (const auto recent = recent_.find(opened->file); recent != recent_.end())
    recent->second.last_active = Clock::now();

  const char* path = file.held->path().c_str();
  options_["file_names"] = {{path, file.name}};
  options_["ended"] = file.has_ended;
  const std::string options = options_.dump(-1, ' ', false, Json::error_handler_t::replace);
  char* text = nullptr;
  const OwnedError error(
      footpath_import(engine_, &path, 1, options.c_str(), cancel_on_stop, &stop, &text),
      footpath_error_free);
  const std::int32_t code = footpath_error_code(error.get());
  if (code == FOOTPATH_CANCELLED) return;
  if (error)
    return fail(file.version, footpath_error_message(error.get()), code != FOOTPATH_BAD_INPUT);
  const Json report = Json::parse(OwnedText(text, footpath_free).get());
  done_[file.version] = file.has_ended;
  metrics_.followed_events += report.at("events").get<std::uint64_t>();
  notices_.add_all(report.at("warnings"));
  if (report.at("skipped").at("malformed") != 0)
    notices_.add(file.name + " has malformed lines; `footpath import --dry-run` says which");
}

// A file that is being written or compressed is unreadable only for a moment.
void Follower::fail(const FileVersion& version, const std::string& message, bool may_pass) {
  if (version != FileVersion() && failed_once_.insert(version).second) return;
  ++metrics_.follow_failures;
  notices_.add("cannot follow: " + message);
  if (!may_pass) done_[version] = true;
}

}  // namespace cli
