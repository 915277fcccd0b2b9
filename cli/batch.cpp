#include "batch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <utility>
#include <vector>

#include "system.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

constexpr std::size_t max_query_bytes = 16 << 20;
constexpr std::size_t queries_per_round = 512;  // bounds the answers held in memory
constexpr std::size_t queries_per_thread = 32;  // fewer do not pay for starting one

class Batch {
 public:
  Batch(footpath_engine* engine, std::string defaults, unsigned threads)
      : engine_(engine), defaults_(std::move(defaults)), threads_(threads) {}

  void add(std::string query) {
    lines_.push_back(std::move(query));
    if (lines_.size() == queries_per_round) answer_waiting();
  }

  // Replaces each waiting query by its answer, and prints them in order.
  void answer_waiting() {
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      for (std::size_t i = next++; i < lines_.size(); i = next++) lines_[i] = answer(lines_[i]);
    };
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 < std::min(threads_, lines_.size() / queries_per_thread)) {
      helpers.push_back(std::async(std::launch::async, work));
    }
    work();
    for (auto& helper : helpers) helper.get();
    for (const std::string& line : lines_) print(line);
    lines_.clear();
    flush_output();
  }

  [[nodiscard]] std::uint64_t failures() const { return failures_; }

 private:
  std::string answer(const std::string& query) {
    if (query.size() > max_query_bytes) {
      return refuse("limit", "the query is longer than the limit of 16 MiB");
    }
    if (query.find('\0') != std::string::npos) {
      return refuse("invalid_argument", "the query holds a zero byte; queries are UTF-8");
    }
    if (query.find_first_not_of(" \t\r") == std::string::npos) {
      return refuse("invalid_argument", "the line is empty; {} is the shortest query");
    }
    char* text = nullptr;
    const char* defaults = defaults_ == "{}" ? nullptr : defaults_.c_str();
    const OwnedError error(footpath_recommend_json(engine_, query.c_str(), defaults, &text),
                           footpath_error_free);
    if (error) return refuse(footpath_error_name(error.get()), footpath_error_message(error.get()));
    return line_of(OwnedText(text, footpath_free).get());
  }

  std::string refuse(const char* code, const char* message) {
    ++failures_;
    const Json error{{"error", {{"code", code}, {"message", message}}}};
    return line_of(error.dump(-1, ' ', false, Json::error_handler_t::replace));
  }

  static std::string line_of(std::string_view json) {
    std::string line;
    line.reserve(json.size() + 1);
    append_plain_json(line, json);
    line += '\n';
    return line;
  }

  footpath_engine* engine_;
  std::string defaults_;
  std::size_t threads_;
  std::vector<std::string> lines_;
  std::atomic<std::uint64_t> failures_ = 0;
};

}  // namespace

void answer_batch(const Database& database, const std::string& defaults, unsigned threads) {
  // A missing model or a wrong flag fails the command once, rather than every line. With no
  // item to show, this is no impression.
  check(footpath_recommend_json(database.get(), R"({"k": 0})", defaults.c_str(), nullptr));
  database.print_warnings();

  Batch batch(database.get(), defaults, threads);
  std::vector<char> buffer(std::size_t{256} << 10);
  std::string line;
  while (const std::size_t size = read_available_input(buffer)) {
    std::string_view input(buffer.data(), size);
    while (true) {
      const std::size_t end = input.find('\n');
      if (line.size() <= max_query_bytes) line += input.substr(0, end);
      if (end == std::string_view::npos) break;
      batch.add(std::exchange(line, {}));
      input.remove_prefix(end + 1);
    }
    batch.answer_waiting();
  }
  if (!line.empty()) batch.add(std::move(line));
  batch.answer_waiting();
  if (batch.failures() > 0) {
    warn(fmt::format("{} got an error instead of an answer", counted(batch.failures(), "line")));
  }
}

}  // namespace cli
