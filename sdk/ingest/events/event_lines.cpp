#include "ingest/events/event_lines.hpp"

#include <fmt/core.h>

#include <set>

#include "error/error.hpp"
#include "ingest/events/event_rows.hpp"
#include "ingest/formats/formats.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

[[noreturn]] void refuse_line(std::int64_t number, std::string_view line, const char* problem) {
  throw Error(Code::bad_input,
              fmt::format("line {}, which begins {}: {}", number,
                          excerpt(urls::SecretFilter().line_without(line.substr(0, max_id_bytes))),
                          problem));
}

}  // namespace

std::vector<std::string> read_event_lines(std::string_view lines, std::int64_t first_line,
                                          const urls::SecretFilter& secrets,
                                          const std::function<void(const FoundEvent&)>& visit) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  constexpr std::size_t most_warnings = 5;
  const auto parser = json_parser(std::make_shared<const Vocabulary>(Content::events));
  const Habits habits;
  Row row;
  std::set<std::string> unread_keys;
  std::vector<std::string> keys_of_line;
  row.on_value = [&](std::string_view key, std::string_view /*value*/, Field field) {
    if (field == Field::none) keys_of_line.emplace_back(key);
  };
  std::string buffer;
  std::string page;
  for (std::int64_t number = first_line; !lines.empty(); ++number) {
    std::string_view line = trimmed(take_until(lines, '\n'));
    if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
    if (line.empty() || line == "\x1A") continue;
    if (line.size() > max_line_bytes) refuse_line(number, line, "it is longer than 1 MiB");
    if (!is_text(line)) refuse_line(number, line, "it is not UTF-8 text");
    keys_of_line.clear();
    const Parsed parsed = parser->parse(line, row);
    if (parsed == Parsed::not_data) continue;
    if (parsed == Parsed::malformed) refuse_line(number, line, "it is not one JSON object");
    FoundEvent event;
    if (const char* problem = read_event(row, habits, secrets, buffer, page, event))
      refuse_line(number, line, problem);
    visit(event);
    for (std::string& key : keys_of_line) {
      if (unread_keys.size() < most_warnings) unread_keys.insert(std::move(key));
    }
  }
  std::vector<std::string> warnings;
  warnings.reserve(unread_keys.size());
  for (const std::string& key : unread_keys)
    warnings.push_back(fmt::format("the key {} is not read", excerpt(key)));
  return warnings;
}

}  // namespace footpath::ingest
