#include "ingest/events/log_habits.hpp"

#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

// Of a space or a letter beyond ASCII, which browsers always encode.
bool has_usual_escape(std::string_view path) {
  for (std::size_t at = path.find('%'); at != npos; at = path.find('%', at + 1)) {
    const int byte = hex_byte(path, at + 1);
    if (byte == ' ' || byte >= 0x80) return true;
  }
  return false;
}

}  // namespace

PathForm form_of_path(std::string_view path, std::string_view query) {
  if (!path.starts_with('/')) return PathForm::as_sent;
  std::string_view own_query = path;
  take_until(own_query, '?');
  if (!own_query.empty() && (own_query == query || own_query.find('=') != npos))
    return PathForm::as_sent;
  const auto is_never_sent = [](char c) { return c == '#' || c == ' ' || is_beyond_ascii(c); };
  return std::ranges::any_of(path, is_never_sent) ? PathForm::decoded : PathForm::open;
}

bool LogHabits::note(const Row& row) {
  has_statuses_ |= row.has(Field::status);
  if (row.line_format != nullptr) return false;
  const std::string_view agent = row[Field::agent];
  has_queries_ |= row.has(Field::query);
  has_spaces_ |= agent.find(' ') != npos;
  is_from_cloudfront_ |= row.has(Field::edge) || agent.starts_with("Mozilla/5.0%20");
  // Scanners send anything, and mostly get an error.
  const std::string_view path = row[Field::path];
  if (path.starts_with('/') && !row[Field::status].starts_with('4')) {
    const PathForm form = form_of_path(path, row[Field::query]);
    if (form == PathForm::decoded) {
      ++decoded_lead_;
    } else if (form == PathForm::as_sent || has_usual_escape(path)) {
      --decoded_lead_;
    }
  }
  return true;
}

}  // namespace footpath::ingest
