#include "event_batch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <set>
#include <vector>

#include "system.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

// One transaction, for which other writers wait. It is above the limit on a line.
constexpr std::size_t bytes_per_round = 8 << 20;
constexpr std::chrono::milliseconds wait_per_round(200);

// Waits for input, and adds what follows it at once. Returns false at its end.
bool gather_input(std::string& input, std::vector<char>& buffer) {
  std::optional<std::chrono::steady_clock::time_point> deadline;
  while (input.size() < bytes_per_round && (!deadline || has_input_by(*deadline))) {
    const std::size_t size = read_available_input(buffer);
    if (size == 0) return false;
    input.append(buffer.data(), size);
    if (!deadline) deadline = std::chrono::steady_clock::now() + wait_per_round;
  }
  return true;
}

class EventBatch {
 public:
  explicit EventBatch(const Database& database) : database_(database) {}

  void store(const std::string& lines) {
    if (const std::size_t zero = lines.find('\0'); zero != std::string::npos) {
      const auto before = std::ranges::count(std::string_view(lines).substr(0, zero), '\n');
      throw std::runtime_error(
          fmt::format("line {} holds a zero byte; events are UTF-8", lines_ + before + 1));
    }
    const Json report = call(footpath_observe_json, database_.get(), lines.c_str(),
                             to_text({{"first_line", lines_ + 1}}).c_str());
    events_ += report.at("events").get<std::uint64_t>();
    lines_ += std::ranges::count(lines, '\n');
    for (const Json& warning : report.at("warnings")) {
      if (warned_.insert(warning.get<std::string>()).second) warn(warning.get<std::string>());
    }
  }

  [[nodiscard]] std::uint64_t events() const { return events_; }

  [[nodiscard]] std::string what_was_stored() const {
    if (events_ == 0) return "nothing was stored";
    return fmt::format("{} up to line {} had been stored, and none after it",
                       counted(events_, "event"), lines_);
  }

 private:
  const Database& database_;
  std::int64_t lines_ = 0;
  std::uint64_t events_ = 0;
  std::set<std::string> warned_;
};

}  // namespace

std::uint64_t observe_batch(const Database& database) {
  EventBatch batch(database);
  std::vector<char> buffer(std::size_t{256} << 10);
  std::string input;
  try {
    for (bool more = true; more;) {
      more = gather_input(input, buffer);
      std::size_t whole_lines = input.rfind('\n') + 1;
      // A line that fills a round is passed on unended, to be refused.
      if (!more || input.size() - whole_lines >= bytes_per_round) whole_lines = input.size();
      batch.store(input.substr(0, whole_lines));
      input.erase(0, whole_lines);
    }
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}; {}", error.what(), batch.what_was_stored()));
  }
  return batch.events();
}

}  // namespace cli
