#include "ingest/formats/log_layout.hpp"

#include <fmt/core.h>

#include <map>

#include "error/error.hpp"
#include "ingest/detection/vocabulary.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

Error layout_error(std::string_view cause) {
  return {Code::invalid_argument, fmt::format("log_format: {}", cause)};
}

bool is_name_character(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

bool is_url(Field field) { return field == Field::url || field == Field::path; }

// Joins the quoted strings of `log_format main '...' '...';` or `LogFormat "..." name`.
std::string directive_strings(std::string_view text) {
  std::string joined;
  char quote = '\0';
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (quote == '\0') {
      if (text[at] == '"' || text[at] == '\'') quote = text[at];
    } else if (text[at] == quote) {
      quote = '\0';
    } else {
      if (text[at] == '\\' && at + 1 < text.size()) joined += text[at++];
      joined += text[at];
    }
  }
  return joined;
}

std::string bare_format(std::string_view text) {
  text = trimmed(text);
  const bool quoted_whole =
      text.starts_with('\'') || (text.starts_with('"') && text.find("\\\"") != npos);
  const bool directive = quoted_whole || text.starts_with("log_format") ||
                         same_letters(text.substr(0, 9), "LogFormat");
  std::string buffer;
  const std::string format = directive ? directive_strings(text) : std::string(text);
  return std::string(trimmed(unescaped(format, Escapes::backslash, buffer)));
}

class LayoutBuilder {
 public:
  explicit LayoutBuilder(std::string_view cookie) : cookie_(cookie) {}

  void read_nginx(std::string_view rest) {
    while (!rest.empty()) {
      const bool more = rest.find('$') != npos;
      add_text(take_until(rest, '$'));
      if (!more) break;
      std::string_view name;
      if (rest.starts_with('{')) {
        name = take_until(rest, '}').substr(1);
      } else {
        name = {rest.begin(), std::ranges::find_if_not(rest, is_name_character)};
        rest.remove_prefix(name.size());
      }
      add_variable(name);
    }
  }

  void read_apache(std::string_view rest) {
    while (!rest.empty()) {
      const bool more = rest.find('%') != npos;
      add_text(take_until(rest, '%'));
      if (!more) break;
      const auto skip_modifiers = [&] {
        rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of("!,0123456789<>")));
      };
      const bool is_original = rest.starts_with('s') || rest.starts_with("<s");
      skip_modifiers();
      const std::string_view argument =
          rest.starts_with('{') ? take_until(rest, '}').substr(1) : std::string_view();
      skip_modifiers();
      if (rest.empty()) throw layout_error("it ends inside a % directive");
      const char letter = rest[0];
      rest.remove_prefix(std::min<std::size_t>(rest.size(), letter == '^' ? 3 : 1));
      if (is_original) {
        add_variable("status_code");  // ranks below %>s, the status that the client got
      } else {
        add_directive(letter, argument);
      }
    }
  }

  LogLayout finish() {
    Row present;
    for (const LayoutValue& value : layout_.values) {
      present.set(value.piece == TimePiece::year ? Field::time : value.field, "");
    }
    present.set(Field::status, "");
    if (!vocabulary_.suffices(present)) {
      throw layout_error(
          "it needs the client (%h, $remote_addr), the time (%t, $time_local) and the request "
          "(%r, $request) or its URL (%U, $request_uri)");
    }
    for (std::size_t i = 0; i + 1 < layout_.values.size(); ++i) {
      const LayoutValue& value = layout_.values[i];
      if (value.followed_by.empty() && value.min_size == 0 &&
          !is_url(layout_.values[i + 1].field)) {
        throw layout_error("two of its values have nothing between them to tell them apart by");
      }
    }
    return std::move(layout_);
  }

 private:
  void add_text(std::string_view text) {
    (layout_.values.empty() ? layout_.start : layout_.values.back().followed_by) += text;
  }

  void add_variable(std::string_view name) {
    std::string plain;
    append_plain_name(plain, name);
    Vocabulary::Meaning meaning = vocabulary_.find(plain);
    const bool is_one_cookie =
        !cookie_.empty() && name.starts_with("cookie_") && same_letters(name.substr(7), cookie_);
    if (is_one_cookie) meaning = {Field::cookie, 0};
    if (meaning.field == Field::log) meaning = {};

    if (!layout_.values.empty() && layout_.values.back().followed_by.empty()) {
      // %U%q and $uri$is_args$args are one URL, and values that are not wanted need no border.
      LayoutValue& last = layout_.values.back();
      const bool ends_url = meaning.field == Field::query || name == "is_args";
      const bool unwanted = last.field == Field::none && last.min_size == 0 &&
                            (meaning.field == Field::none || ends_url);
      if (last.field == Field::path && meaning.field == Field::query) last.holds_query = true;
      if ((is_url(last.field) && ends_url) || unwanted) return;
    }
    const auto [best, is_first] =
        best_.try_emplace(meaning.field, meaning.rank, layout_.values.size());
    if (!is_first && meaning.rank < best->second.first) {
      layout_.values[best->second.second].field = Field::none;
      best->second = {meaning.rank, layout_.values.size()};
    } else if (!is_first) {
      meaning = {};
    }
    constexpr std::size_t local_time_size = std::string_view("05/Mar/2024:10:00:00 +0000").size();
    layout_.values.push_back({meaning.field, TimePiece::none,
                              name == "time_local" ? local_time_size : 0, is_one_cookie,
                              name == "server_protocol"});
  }

  void add_directive(char letter, std::string_view argument) {
    static const std::map<char, std::string_view> variables{{'a', "remote_addr"},
                                                            {'h', "remote_host"},
                                                            {'u', "remote_user"},
                                                            {'r', "request"},
                                                            {'m', "request_method"},
                                                            {'H', "server_protocol"},
                                                            {'U', "uri"},
                                                            {'q', "args"},
                                                            {'s', "status"},
                                                            {'b', "body_bytes_sent"},
                                                            {'B', "body_bytes_sent"},
                                                            {'O', "bytes_sent"},
                                                            {'v', "server_name"},
                                                            {'V', "host"}};
    if (letter == '%') {
      add_text("%");
    } else if (letter == 't') {
      add_time(argument);
    } else if (letter == 'i' || letter == 'C') {
      add_variable(fmt::format("{}_{}", letter == 'i' ? "http" : "cookie", argument));
    } else if (letter == 'a' && argument == "c") {
      add_variable("client");  // the proxy, where there is one
    } else if (is_letter(letter) || letter == '^') {
      add_variable(variables.contains(letter) ? variables.at(letter) : "");
    } else {
      throw layout_error(fmt::format("%{} is not one of Apache's directives", letter));
    }
  }

  void add_time(std::string_view format) {
    if (format.starts_with("begin") || format.starts_with("end")) take_until(format, ':');
    if (format.empty()) {
      add_text("[");
      add_variable("time_local");
      add_text("]");
    } else if (format == "sec" || format == "msec" || format == "usec") {
      add_variable("msec");
    } else if (format == "msec_frac" || format == "usec_frac") {
      layout_.values.push_back({Field::none, TimePiece::fraction, format[0] == 'm' ? 3U : 6U});
    } else {
      add_strftime(format);
    }
  }

  // NOLINTNEXTLINE(misc-no-recursion): shorthands expand once
  void add_strftime(std::string_view format) {
    using enum TimePiece;
    static const std::map<char, std::string_view> shorthands{
        {'F', "%Y-%m-%d"}, {'T', "%H:%M:%S"}, {'X', "%H:%M:%S"}, {'R', "%H:%M"}, {'D', "%m/%d/%y"}};
    static const std::map<char, std::pair<TimePiece, std::size_t>> pieces{
        {'Y', {year, 4}},  {'y', {year, 2}},  {'m', {month, 2}},  {'b', {month, 3}},
        {'h', {month, 3}}, {'B', {month, 3}}, {'d', {day, 2}},    {'e', {day, 2}},
        {'H', {hour, 2}},  {'I', {hour, 2}},  {'M', {minute, 2}}, {'S', {second, 2}},
        {'p', {half, 2}},  {'z', {zone, 5}},  {'Z', {zone, 3}},   {'a', {none, 3}},
        {'A', {none, 3}}};
    for (add_text(take_until(format, '%')); !format.empty(); add_text(take_until(format, '%'))) {
      const char letter = format[0];
      format.remove_prefix(1);
      if (letter == 's') {
        add_variable("msec");
      } else if (shorthands.contains(letter)) {
        add_strftime(shorthands.at(letter));
      } else if (pieces.contains(letter)) {
        layout_.values.push_back({Field::none, pieces.at(letter).first, pieces.at(letter).second});
      } else {
        throw layout_error(fmt::format("%{} cannot be read in a time", letter));
      }
    }
  }

  std::string_view cookie_;
  Vocabulary vocabulary_{Content::log};
  LogLayout layout_;
  std::map<Field, std::pair<std::uint8_t, std::size_t>> best_;  // rank and place
};

}  // namespace

LogLayout parse_log_layout(std::string_view format, std::string_view cookie) {
  const std::string bare = bare_format(format);
  LayoutBuilder builder(cookie);
  const bool is_nginx = std::ranges::count(bare, '$') > std::ranges::count(bare, '%');
  if (is_nginx) {
    builder.read_nginx(bare);
  } else {
    builder.read_apache(bare);
  }
  LogLayout layout = builder.finish();
  if (format.find("escape=none") != npos) layout.escapes = Escapes::none;
  layout.is_nginx = is_nginx;
  layout.empty_is_dash =
      is_nginx && layout.escapes != Escapes::none && format.find("escape=json") == npos;
  return layout;
}

}  // namespace footpath::ingest
