#include "ingest/events/event_lines.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <set>

#include "error/error.hpp"
#include "ingest/events/event_rows.hpp"
#include "ingest/formats/formats.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

class JsonEventReader {
 public:
  // An error calls an event by `unit` and its number.
  JsonEventReader(const char* unit, const urls::SecretFilter& secrets, const EventVisitor& visit)
      : unit_(unit), secrets_(secrets), visit_(visit) {
    row_.on_value = [this](std::string_view key, std::string_view /*value*/, Field field) {
      if (field == Field::none) keys_of_event_.emplace_back(key);
      if (field == Field::value) value_key_ = key;
    };
  }

  void read(std::string_view json, std::int64_t number) {
    constexpr std::size_t most_warnings = 5;
    const auto refuse = [&](std::string_view problem) {
      // An import's flag is no cure here.
      problem = problem.substr(0, problem.find(" (--"));
      const std::string start = urls::SecretFilter().line_without(json.substr(0, max_id_bytes));
      throw Error(Code::bad_input, fmt::format("{} {}, which begins {}: {}", unit_, number,
                                               excerpt(start), problem));
    };
    if (json.size() > max_line_bytes) refuse("it is longer than 1 MiB");
    if (!is_text(json)) refuse("it is not UTF-8 text");
    keys_of_event_.clear();
    const Parsed parsed = parser_->parse(json, row_);
    if (parsed == Parsed::not_data) return;
    if (parsed == Parsed::malformed) refuse("it is not one JSON object");
    FoundEvent event;
    if (const char* problem = read_event(row_, habits_, secrets_, buffer_, page_, event))
      refuse(problem);
    visit_(event);
    if (row_.has(Field::value) && !has_rated_value(row_)) keys_of_event_.push_back(value_key_);
    for (std::string& key : keys_of_event_) {
      if (unread_keys_.size() < most_warnings) unread_keys_.insert(std::move(key));
    }
  }

  [[nodiscard]] std::vector<std::string> warnings() const {
    std::vector<std::string> all;
    all.reserve(unread_keys_.size());
    for (const std::string& key : unread_keys_)
      all.push_back(fmt::format("the key {} is not read", excerpt(key)));
    return all;
  }

 private:
  const char* unit_;
  const urls::SecretFilter& secrets_;
  const EventVisitor& visit_;
  std::unique_ptr<LineParser> parser_ =
      json_parser(std::make_shared<const Vocabulary>(Content::events));
  Habits habits_;
  Row row_;
  std::set<std::string> unread_keys_;
  std::vector<std::string> keys_of_event_;
  std::string value_key_;
  std::string buffer_;
  std::string page_;
};

}  // namespace

std::vector<std::string> read_event_lines(std::string_view lines, std::int64_t first_line,
                                          const urls::SecretFilter& secrets,
                                          const EventVisitor& visit) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  JsonEventReader reader("line", secrets, visit);
  for (std::int64_t number = first_line; !lines.empty(); ++number) {
    std::string_view line = trimmed(take_until(lines, '\n'));
    if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
    if (!line.empty() && line != "\x1A") reader.read(line, number);
  }
  return reader.warnings();
}

std::vector<std::string> read_event_list(std::string_view list, const urls::SecretFilter& secrets,
                                         const EventVisitor& visit) {
  const auto require = [](simdjson::error_code error) {
    if (error == simdjson::SUCCESS) return;
    throw Error(Code::bad_input, fmt::format("the list of events is not valid JSON: {}",
                                             simdjson::error_message(error)));
  };
  JsonEventReader reader("event", secrets, visit);
  const simdjson::padded_string padded(list);
  simdjson::ondemand::parser parser;
  simdjson::ondemand::document document;
  simdjson::ondemand::array events;
  require(parser.iterate(padded).get(document));
  require(document.get_array().get(events));
  std::int64_t number = 0;
  for (auto element : events) {
    simdjson::ondemand::value event;
    std::string_view json;
    require(element.get(event));
    require(simdjson::to_json_string(event).get(json));
    reader.read(json, ++number);
  }
  if (document.current_location().error() == simdjson::SUCCESS) {
    throw Error(Code::bad_input, "the list of events is not valid JSON: text follows its end");
  }
  return reader.warnings();
}

}  // namespace footpath::ingest
