#include "ingest/events/harvester.hpp"

#include "ingest/events/event_rows.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

constexpr const char* overlong_line = "it is longer than 1 MiB";

// Two stray quotes make one cell of all the rows between them.
bool id_spans_lines(const Row& row) {
  return std::ranges::any_of(std::array{Field::user, Field::session, Field::item},
                             [&](Field field) { return row[field].find('\n') != npos; });
}

}  // namespace

Harvester::Harvester(const Format& format, const Habits& habits, const urls::SiteRules& rules,
                     std::uint64_t known_bytes)
    : format_(format),
      habits_(habits),
      secrets_(rules.urls.secrets()),
      first_new_(std::max<std::uint64_t>(known_bytes, format.body)),
      parser_(format.make_parser()),
      cleaner_(rules, habits.times, habits.log) {}

Harvest Harvester::harvest(const Chunk& chunk, std::string_view directive) {
  Harvest harvest;
  Tally& tally = harvest.tally;
  if (chunk.kind == Chunk::Kind::overlong || chunk.kind == Chunk::Kind::overlong_rest) {
    if (chunk.kind == Chunk::Kind::overlong && chunk.offset >= first_new_)
      tally.reject(1, overlong_line);
    tally.newlines = static_cast<std::uint64_t>(std::ranges::count(chunk.text, '\n'));
    return harvest;
  }
  harvest.entries.reserve(usual_entries_ + usual_entries_ / 8);
  harvest.strings.reserve(usual_strings_ + usual_strings_ / 8);
  if (!directive.empty()) parser_->parse(directive, row_);
  const bool may_span_lines = !format_.dialect.delimiter.empty() && chunk.text.find('"') != npos;
  const Dialect dialect = may_span_lines ? format_.dialect : Dialect{};
  for (std::string_view rest = chunk.text; !rest.empty();) {
    const std::uint64_t offset = chunk.offset + (chunk.text.size() - rest.size());
    const std::string_view line = take_record(rest, dialect);
    ++tally.newlines;
    if (offset >= first_new_) {
      PlainRequest request;
      const bool is_plain = format_.has_line_formats && rest.size() >= plain_line_padding &&
                            line.size() <= max_line_bytes && read_plain_line(line, row_, request);
      const char* problem = is_plain ? cleaner_.take(row_, request, harvest)
                                     : take(line, chunk.kind == Chunk::Kind::records, harvest);
      if (problem != nullptr) tally.reject(tally.newlines, problem);
    } else if (!directive.empty() && line.starts_with(format_.directive)) {
      parser_->parse(line, row_);
    } else if (offset + line.size() > first_new_) {
      tally.grown_line = tally.newlines;
    }
    if (may_span_lines)
      tally.newlines += static_cast<std::uint64_t>(std::ranges::count(line, '\n'));
  }
  usual_entries_ = harvest.entries.size();
  usual_strings_ = harvest.strings.size();
  return harvest;
}

const char* Harvester::take(std::string_view line, bool ended, Harvest& harvest) {
  if (line.size() > max_line_bytes) return overlong_line;
  // Some Windows programs end a file with Ctrl-Z.
  if (trimmed(line).empty() || line == "\x1A") return nullptr;
  const Parsed parsed = parser_->parse(line, row_);
  if (parsed == Parsed::not_data) return nullptr;
  if (parsed == Parsed::malformed) return syntax_problem(format_, line);
  if (!ended && looks_cut(line)) return "it was cut short";
  if (!format_.dialect.delimiter.empty() && harvest.tally.spanning_line == 0 &&
      id_spans_lines(row_)) {
    harvest.tally.spanning_line = harvest.tally.newlines;
  }
  if (format_.vocabulary->content() == Content::events)
    return take_event(row_, habits_, secrets_, buffer_, harvest);
  if (!format_.vocabulary->suffices(row_)) return "it lacks the client, the time or the request";
  return cleaner_.take(row_, harvest);
}

// A line can be cut where what is left still reads: before a field, or inside a final time.
bool Harvester::looks_cut(std::string_view line) const {
  if (row_.width < habits_.min_width) return true;
  const std::string_view time = row_[Field::time];
  if (time.empty() || time.data() + time.size() != line.data() + line.size() ||
      row_.has(Field::date))
    return false;
  constexpr std::size_t epoch_size = std::string_view("1709634660").size();
  constexpr std::size_t iso_size = std::string_view("2024-03-05T10:31:00").size();
  if (all_digits(time)) {
    return habits_.min_time_size >= epoch_size - 1 && time.size() < habits_.min_time_size &&
           time.size() != epoch_size;
  }
  return time.find('-') == 4 && time.size() < std::min(habits_.min_time_size, iso_size);
}

}  // namespace footpath::ingest
