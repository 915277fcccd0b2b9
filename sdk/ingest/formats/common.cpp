// Common and Combined:
// [vhost] client ident user [time] "request" status bytes ["referrer" "agent" ["forwarded"] ...]
#include "ingest/formats/formats.hpp"
#include "text/ascii.hpp"
#include "urls/url.hpp"

namespace footpath::ingest {
namespace {

// A user name may hold spaces, and a wrapper may put any words in front. So the client is found by
// the ident that follows it, which is nearly always -.
bool read_client(std::string_view prefix, Row& row) {
  const std::size_t ident = prefix.find(" - ");
  std::size_t start = 0;
  if (ident != npos) {
    start = prefix.substr(0, ident).rfind(' ') + 1;
    // Where X-Forwarded-For is logged in place of the client, that is a list.
    while (start >= 2 && prefix[start - 2] == ',') start = prefix.rfind(' ', start - 2) + 1;
    if (start > 0 && prefix.find(' ') == start - 1)
      row.set(Field::host, prefix.substr(0, start - 1));
  }
  std::string_view rest = prefix.substr(start);
  const std::string_view client = take_until(rest, ' ');
  row.set(Field::address, client.substr(0, client.find(',')));
  // Some hosting companies put the virtual host after the client.
  if (const std::string_view first = row[Field::host];
      start > 0 && urls::is_ip_address(first) && !urls::is_ip_address(row[Field::address])) {
    row.set(Field::host, client);
    row.set(Field::address, first);
  }
  if (ident == npos) take_until(rest, ' ');
  const std::string_view user = ident == npos ? rest : prefix.substr(ident + 3);
  if (user == "-" || user == "\"\"") return true;
  row.set(Field::user, user);
  return user.find(" [") == npos;  // else a cut line ran into the next
}

bool status_follows(std::string_view line, std::size_t quote) {
  const std::string_view rest = line.substr(quote + 1);
  return rest.size() >= 4 && rest[0] == ' ' && is_digit(rest[1]) && is_digit(rest[2]) &&
         is_digit(rest[3]) && (rest.size() == 4 || rest[4] == ' ');
}

// Old servers did not escape quotes, so the request ends at the one that the status follows.
std::size_t request_end(std::string_view line, std::size_t start) {
  std::size_t quote = closing_quote(line, start);
  for (; quote != npos && !status_follows(line, quote); quote = closing_quote(line, quote + 1)) {
    if (line.substr(0, quote).ends_with("] ")) return npos;  // a cut line ran into the next
  }
  return quote;
}

bool could_be_referrer(std::string_view field) {
  return field.starts_with('/') || take_until(field, ' ').find("://") != npos;
}

}  // namespace

bool read_trailing_fields(std::string_view rest, Row& row) {
  constexpr std::array<Field, 3> leading{Field::referrer, Field::agent, Field::forwarded_for};
  std::size_t quoted = 0;
  for (; !rest.empty(); ++row.width) {
    if (rest[0] != '"') {
      take_until(rest, ' ');
      if (quoted >= 2) quoted = leading.size();  // what comes later is not X-Forwarded-For
      continue;
    }
    std::size_t end = closing_quote(rest, 1);
    while (end != npos && end + 1 < rest.size() && rest[end + 1] != ' ') {
      end = closing_quote(rest, end + 1);
    }
    if (end == npos) return false;
    if (quoted < leading.size()) row.set(leading[quoted++], rest.substr(1, end - 1));
    rest.remove_prefix(std::min(rest.size(), end + 2));
  }
  if (quoted == 1 && !could_be_referrer(row[Field::referrer])) {
    row.set(Field::agent, row[Field::referrer]);
    row.set(Field::referrer, "-");
  }
  return true;
}

FOOTPATH_PER_LINE Parsed parse_common(std::string_view line, Row& row) {
  std::size_t quote = line.find('"');
  while (quote != npos && !line.substr(0, quote).ends_with("] ")) quote = line.find('"', quote + 1);
  if (quote == npos) return Parsed::malformed;
  constexpr std::size_t usual_time = std::string_view("[05/Mar/2024:10:00:00 +0000] ").size();
  const bool is_usual = quote > usual_time && line[quote - usual_time] == '[';
  const std::size_t bracket = is_usual ? quote - usual_time : line.rfind('[', quote);
  if (bracket == npos || bracket < 2 || line[bracket - 1] != ' ') return Parsed::malformed;
  const std::size_t end = request_end(line, quote + 1);
  if (end == npos) return Parsed::malformed;
  // With its quotes doubled, the line is a cell of a table, whose other cells are no client.
  if (end > quote + 2 && line[quote + 1] == '"' && line[end - 1] == '"') return Parsed::malformed;

  row.clear();
  row.escapes = Escapes::backslash;
  if (!read_client(line.substr(0, bracket - 1), row)) return Parsed::malformed;
  row.set(Field::time, line.substr(bracket + 1, quote - bracket - 3));
  row.set(Field::request, line.substr(quote + 1, end - quote - 1));
  row.set(Field::status, line.substr(end + 2, 3));
  std::string_view rest = line.substr(std::min(line.size(), end + 6));
  if (!rest.empty() && rest[0] != '"') {
    const std::string_view bytes = take_until(rest, ' ');
    if (bytes != "-" && !all_digits(bytes)) return Parsed::malformed;
    row.set(Field::bytes, bytes);
    ++row.width;
  }
  if (!read_trailing_fields(rest, row)) return Parsed::malformed;
  row.line_format = row.has(Field::referrer) ? "Combined" : "Common";
  return Parsed::row;
}

}  // namespace footpath::ingest
