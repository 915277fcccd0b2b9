// AWS's application and classic load balancers:
// [type] time name client:port target:port t1 t2 t3 status status received sent "request" "agent"
#include "ingest/formats/formats.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {

Parsed parse_load_balancer(std::string_view line, Row& row) {
  if (!line.empty() && !is_digit(line[0])) take_until(line, ' ');
  std::array<std::string_view, 11> fields;
  for (std::string_view& field : fields) field = take_until(line, ' ');
  const std::string_view client = fields[2];
  // The port is always there, even after an IPv6 address without brackets.
  const std::size_t port = client.rfind(':');
  if (!fields[0].ends_with('Z') || port == npos) return Parsed::malformed;

  row.clear();
  row.line_format = "AWS load balancer";
  row.escapes = Escapes::backslash;
  row.set(Field::time, fields[0]);
  row.set(Field::address, client.substr(0, port));
  row.set(Field::status, fields[7]);
  row.set(Field::bytes, fields[10]);
  for (const Field field : {Field::request, Field::agent}) {
    const std::size_t end = line.starts_with('"') ? closing_quote(line, 1) : npos;
    if (end == npos) return Parsed::malformed;
    row.set(field, line.substr(1, end - 1));
    line.remove_prefix(std::min(line.size(), end + 2));
  }
  bool in_quotes = false;
  for (std::size_t at = closing_quote(line, 0); at != npos; at = closing_quote(line, at + 1)) {
    in_quotes = !in_quotes;
  }
  return in_quotes ? Parsed::malformed : Parsed::row;
}

}  // namespace footpath::ingest
