#include "ingest/formats/csv.hpp"

#include <cstdint>

#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

struct QuotedCell {
  enum class Kind : std::uint8_t { plain, quoted, unclosed } kind = Kind::plain;
  std::string_view inside;
  std::size_t end = 0;  // of the delimiter or line ending that follows
};

// A cell such as "Best" pan, in which more follows the closing quote, is plain text.
QuotedCell quoted_cell(std::string_view text, std::size_t at, const Dialect& dialect) {
  while (dialect.padded && at < text.size() && text[at] == ' ') ++at;
  if (at >= text.size() || text[at] != '"') return {};
  const std::string_view reach = text.substr(0, at + dialect.max_record_bytes);
  std::size_t close = reach.find('"', at + 1);
  while (close != npos && text.substr(close + 1).starts_with('"'))
    close = reach.find('"', close + 2);
  if (close == npos) return {QuotedCell::Kind::unclosed};
  std::size_t end = close + 1;
  const auto more_follows = [&] {
    return end < text.size() && !text.substr(end).starts_with(dialect.delimiter);
  };
  while (more_follows() && (text[end] == ' ' || text[end] == '\r')) ++end;
  if (more_follows() && text[end] != '\n') return {};
  return {QuotedCell::Kind::quoted, text.substr(at + 1, close - at - 1), end};
}

}  // namespace

std::size_t record_end(std::string_view text, const Dialect& dialect, bool complete) {
  std::size_t line_end = text.find('\n');
  if (dialect.delimiter.empty() || text.substr(0, line_end).find('"') == npos) return line_end;
  for (std::size_t at = 0; line_end != npos;) {
    const QuotedCell cell = quoted_cell(text, at, dialect);
    if (cell.kind == QuotedCell::Kind::unclosed) {
      return complete || text.size() - at > dialect.max_record_bytes ? line_end : npos;
    }
    if (cell.kind == QuotedCell::Kind::quoted) at = cell.end;
    if (at > line_end) line_end = text.find('\n', at);
    at = text.substr(0, line_end).find(dialect.delimiter, at);
    if (at == npos) break;
    at += dialect.delimiter.size();
  }
  return line_end;
}

FOOTPATH_PER_LINE std::string_view take_record(std::string_view& text, const Dialect& dialect) {
  std::string_view record = text.substr(0, record_end(text, dialect, true));
  text.remove_prefix(std::min(text.size(), record.size() + 1));
  while (record.ends_with('\r')) record.remove_suffix(1);
  // Files that were joined with cat keep their byte order marks.
  if (record.starts_with("\xEF\xBB\xBF")) record.remove_prefix(3);
  return record;
}

FOOTPATH_PER_LINE bool CellSplitter::split(std::string_view record, const Dialect& dialect) {
  cells_.clear();
  unquoted_.clear();
  const bool has_quotes = record.find('"') != npos;
  if (has_quotes) unquoted_.reserve(record.size());  // so that earlier cells never move
  const bool is_aligned = dialect.is_aligned();
  for (std::size_t at = 0; at <= record.size();) {
    if (is_aligned) at = record.find_first_not_of(' ', at);
    if (at == npos) break;
    const QuotedCell cell = has_quotes ? quoted_cell(record, at, dialect) : QuotedCell{};
    if (cell.kind == QuotedCell::Kind::quoted) {
      cells_.push_back(unquoted(cell.inside));
      at = cell.end + dialect.delimiter.size();
      continue;
    }
    // Many writers of tab-separated text never quote, so there a quote may be just a character.
    if (cell.kind == QuotedCell::Kind::unclosed && dialect.delimiter != "\t") return false;
    const std::string_view plain = record.substr(at, record.find(dialect.delimiter, at) - at);
    cells_.push_back(dialect.padded ? trimmed(plain) : plain);
    at += plain.size() + dialect.delimiter.size();
  }
  return true;
}

std::string_view CellSplitter::unquoted(std::string_view inside) {
  if (inside.find('"') == npos) return inside;
  const std::size_t start = unquoted_.size();
  for (std::size_t at = 0; at < inside.size(); at += inside[at] == '"' ? 2 : 1) {
    unquoted_ += inside[at];
  }
  return std::string_view(unquoted_).substr(start);
}

}  // namespace footpath::ingest
