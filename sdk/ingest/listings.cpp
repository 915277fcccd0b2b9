// Files that list items or users.
#include <fmt/core.h>
#include <tsl/robin_set.h>

#include <array>
#include <functional>
#include <nlohmann/json.hpp>
#include <optional>

#include "error/limits.hpp"
#include "ingest/attributes.hpp"
#include "ingest/bytes/chunks.hpp"
#include "ingest/columns_read.hpp"
#include "ingest/detection/detect.hpp"
#include "ingest/events/event_rows.hpp"
#include "ingest/ingest.hpp"
#include "ingest/item_rows.hpp"
#include "ingest/list_columns.hpp"
#include "ingest/refusals.hpp"
#include "ingest/report.hpp"
#include "ingest/variants.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

// Returns why the row is malformed, or null.
using RowTaker = std::function<const char*(const Row& row, std::uint64_t line)>;
using ListReader = std::function<void(Source&, const Format&, const ColumnChoices&, FileReport&)>;

void read_listed_rows(Source& source, const Format& format, const RowTaker& take,
                      FileReport& report) {
  Tally& tally = report.tally;
  const bool of_items = format.vocabulary->content() == Content::items;
  tsl::robin_set<std::string> ids;
  Row row;
  const auto parser = format.make_parser();
  Chunker chunker(source, format.dialect);
  for (Chunk chunk; chunker.next(chunk);) {
    for (std::string_view rest = chunk.text; !rest.empty();) {
      const bool in_body = chunk.offset + (chunk.text.size() - rest.size()) >= format.body;
      const bool may_be_huge = rest.size() > format.dialect.max_record_bytes;
      const std::string_view line = take_record(rest, format.dialect);
      const std::uint64_t number = tally.newlines + 1;
      tally.newlines = number + static_cast<std::uint64_t>(std::ranges::count(line, '\n'));
      if (!in_body || trimmed(line).empty() || line == "\x1A") continue;
      const Parsed parsed = line.size() > format.dialect.max_record_bytes
                                ? Parsed::malformed
                                : parser->parse(line, row);
      if (parsed == Parsed::not_data) continue;
      // Otherwise the lines of a huge quoted text would each be taken for a row.
      if (parsed == Parsed::malformed && may_be_huge) {
        throw Error(Code::limit,
                    fmt::format("{}: line {}, which begins {}, has a text past the limit of 16 MiB",
                                source.name(), number, excerpt(line)));
      }
      const char* problem =
          parsed == Parsed::row ? take(row, number) : syntax_problem(format, line);
      if (problem != nullptr) {
        tally.reject(number, problem);
        continue;
      }
      const bool is_repeat = !ids.emplace(of_items ? item_of(row) : row[Field::user]).second;
      if (is_repeat && format.vocabulary->has_variants()) {
        tally.skip(Skip::merged);
        continue;
      }
      ++tally.kept;
      // A join of tables gives an item one row for each of its categories.
      if (is_repeat && tally.kept == ids.size() + 1) {
        report.warn(fmt::format("line {} repeats the id {}; a later row replaces an earlier one",
                                number, excerpt(of_items ? item_of(row) : row[Field::user])));
      }
    }
  }
}

std::string read_listing(const ImportJob& job, Content content, const ListReader& read) {
  const std::array contents{content};
  for (const char* option : {"columns", "item_columns", "user_columns"})
    check_columns(job.options.map(option));
  std::vector<FileReport> files;
  for_each_source(job, [&](Source& source) {
    FileReport& report = files.emplace_back(FileReport{source.name()});
    const ColumnChoices choices = choices_for_list(source, content, job, report);
    const auto format = detect_format(source, job, contents, choices);
    if (!format) return;
    report.format = format->name;
    report.warn(doubt_about_ids(source, *format));
    read(source, *format, choices, report);
    require_readable(report);
  });
  return to_text(import_report(files, content == Content::items ? "items" : "users"));
}

const char* take_user(const Row& row, const std::string& file,
                      std::vector<store::UserChange>& changes) {
  store::UserChange change{std::string(row[Field::user])};
  if (trimmed(change.user).empty()) return "it has no user";
  if (const char* problem = id_problem(change.user)) return problem;
  for (const std::string_view cell : row.list) {
    if (!trimmed(cell).empty())
      change.text.append(change.text.empty() ? "" : "\n").append(trimmed(cell));
  }
  refuse_past_limit(change.text, "user", change.user, file);
  if (const char* problem = text_problem(change.text)) return problem;
  changes.push_back(std::move(change));
  return nullptr;
}

}  // namespace

Listing<store::ItemChange> read_items(const ImportJob& job, const store::AttributeCounts& stored) {
  KnownTypes known = usual_types(stored);
  Listing<store::ItemChange> listing;
  const auto read = [&](Source& source, const Format& format, const ColumnChoices& choices,
                        FileReport& report) {
    const ItemReader reader(source, format, job.options);
    Variants variants(*format.vocabulary, listing.changes);
    AttributeColumns attributes(format, report, known);
    const auto take = [&](const Row& row, std::uint64_t line) {
      store::ItemChange change;
      const char* problem = reader.read(row, change);
      if (problem == nullptr) attributes.add(row, line, variants.add(row, std::move(change)));
      return problem;
    };
    read_listed_rows(source, format, take, report);
    const auto products = variants.finish();
    if (!products.empty()) {
      report.warn(
          "variations are stored but not served, since their products stand for them; "
          "--item-columns parent= serves them");
    }
    attributes.finish(listing.changes, products);
    attributes.warn_of_unmet(choices);
    note_columns(report, source, format,
                 [&](std::string_view name) { return attributes.reads(name); });
  };
  listing.report = read_listing(job, Content::items, read);
  return listing;
}

Listing<store::UserChange> read_users(const ImportJob& job, const NameTest& is_erased) {
  Listing<store::UserChange> listing;
  const auto read = [&](Source& source, const Format& format, const ColumnChoices& /*choices*/,
                        FileReport& report) {
    note_columns(report, source, format);
    const auto take = [&](const Row& row, std::uint64_t /*line*/) {
      return take_user(row, source.name(), listing.changes);
    };
    read_listed_rows(source, format, take, report);
    const std::size_t erased = std::erase_if(
        listing.changes, [&](const store::UserChange& change) { return is_erased(change.user); });
    report.tally.kept -= erased;
    report.tally.skipped[static_cast<std::size_t>(Skip::erased)] += erased;
  };
  listing.report = read_listing(job, Content::users, read);
  return listing;
}

}  // namespace footpath::ingest
