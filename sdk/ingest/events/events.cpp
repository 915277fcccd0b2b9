// The import of logs and event files: read in order, parse on many threads, stage in order.
#include <fmt/core.h>

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "ingest/columns_read.hpp"
#include "ingest/events/harvester.hpp"
#include "ingest/events/ledger.hpp"
#include "ingest/events/stager.hpp"
#include "ingest/formats/formats.hpp"
#include "ingest/ingest.hpp"
#include "ingest/refusals.hpp"
#include "platform/parallel.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

// Threads read and parse chunks side by side. Each of the stager's steps takes one thread at a
// time, so a free thread takes those first, and above all the writing, which is the longest. Chunks
// and batches do not depend on the number of threads, and so nothing does.
class Pipeline {
 public:
  Pipeline(Source& source, const Format& format, Stager& stager, bool is_growing)
      : chunker_(source, format.dialect),
        is_growing_(is_growing),
        directive_start_(format.directive),
        stager_(stager) {}

  void work(Harvester& harvester) {
    constexpr std::size_t max_waiting_bytes = 16 << 20;
    constexpr std::size_t max_packed = 8;
    Chunk chunk;
    std::unique_lock lock(queue_);
    try {
      while (!failed_) {
        const bool may_gather = !batch_ && !is_gathering_;
        if (batch_ && !has_unpacked_ && !is_writing_) {
          admit_batch(lock);
        } else if (!packed_.empty() && !is_writing_) {
          insert_next(lock);
        } else if (has_unpacked_ && !is_packing_ && packed_.size() < max_packed) {
          pack_next(lock);
        } else if (may_gather && waiting_.contains(chunks_gathered_)) {
          gather_next(lock);
        } else if (!is_all_read_ && waiting_bytes_ < max_waiting_bytes) {
          parse_next(lock, harvester, chunk);
        } else if (may_gather && is_long_ && is_all_read_ && chunks_gathered_ == chunks_read_) {
          gather_rest(lock);
        } else if (busy_threads_ > 0) {
          changed_.wait(lock);
        } else {
          return;
        }
      }
    } catch (...) {
      if (!lock) lock.lock();
      failed_ = true;
      changed_.notify_all();
      throw;
    }
  }

  [[nodiscard]] const Tally& tally() const { return tally_; }
  [[nodiscard]] const Fingerprint& consumed() const { return consumed_; }

 private:
  struct Parcel {
    Harvest harvest;
    std::vector<RouterFetch> router_fetches;
  };

  using Lock = std::unique_lock<std::mutex>;

  // Lets go of the lock on the queue for the time of the work.
  void unlocked(Lock& lock, const auto& work) {
    ++busy_threads_;
    changed_.notify_all();
    lock.unlock();
    work();
    lock.lock();
    --busy_threads_;
    changed_.notify_all();
  }

  void admit_batch(Lock& lock) {
    std::optional<Batch> batch = std::exchange(batch_, std::nullopt);
    is_writing_ = true;
    unlocked(lock, [&] { stager_.admit(std::move(batch).value()); });
    is_writing_ = false;
    has_unpacked_ = true;
  }

  void pack_next(Lock& lock) {
    Portion portion;
    if (!spare_.empty()) {
      portion = std::move(spare_.back());
      spare_.pop_back();
    }
    bool has_more = false;
    is_packing_ = true;
    unlocked(lock, [&] { has_more = stager_.pack(portion); });
    is_packing_ = false;
    has_unpacked_ = has_more;
    packed_.push_back(std::move(portion));
  }

  void insert_next(Lock& lock) {
    Portion portion = std::move(packed_.front());
    packed_.pop_front();
    is_writing_ = true;
    unlocked(lock, [&] { stager_.insert(portion); });
    is_writing_ = false;
    spare_.push_back(std::move(portion));
  }

  void gather_next(Lock& lock) {
    const auto next = waiting_.extract(chunks_gathered_);
    Parcel& parcel = next.mapped();
    const std::size_t bytes = parcel.harvest.bytes();
    std::optional<Batch> batch;
    is_gathering_ = true;
    unlocked(lock, [&] {
      prefetches_.remove_from(parcel.harvest, parcel.router_fetches);
      tally_.append(parcel.harvest.tally);
      batch = stager_.gather(parcel.harvest);
    });
    is_gathering_ = false;
    is_long_ = is_long_ || batch.has_value();
    batch_ = std::move(batch);
    ++chunks_gathered_;
    waiting_bytes_ -= bytes;
  }

  // A source of less than a batch is left to end_source(), so that none of it is written if it is
  // refused.
  void gather_rest(Lock& lock) {
    is_long_ = false;
    Batch batch;
    unlocked(lock, [&] { batch = stager_.gather_rest(); });
    batch_ = std::move(batch);
  }

  void parse_next(Lock& lock, Harvester& harvester, Chunk& chunk) {
    std::uint64_t number = 0;
    std::optional<Harvest> harvest;
    unlocked(lock, [&] {
      std::string directive;
      if (!read(chunk, directive, number)) return;
      harvest = harvester.harvest(chunk, directive);
      // An unended line counts as consumed only if it was whole; else it is read again next time.
      if (chunk.kind == Chunk::Kind::unended && harvest->tally.malformed() == 0 &&
          harvest->tally.data_lines() > 0) {
        const std::scoped_lock reading(reading_);
        consumed_.add(chunk.text);
      }
    });
    if (!harvest) {
      is_all_read_ = true;
      return;
    }
    waiting_bytes_ += harvest->bytes();
    waiting_.emplace(number, Parcel{std::move(*harvest), harvester.take_router_fetches()});
  }

  bool read(Chunk& chunk, std::string& directive, std::uint64_t& number) {
    const std::scoped_lock lock(reading_);
    // A source that has thrown is not read again.
    if (std::exchange(stopped_, true) || !chunker_.next(chunk)) return false;
    if (is_growing_ && chunk.kind == Chunk::Kind::unended) return false;
    stopped_ = false;
    number = chunks_read_++;
    if (chunk.kind != Chunk::Kind::unended) consumed_.add(chunk.text);
    directive = directive_;
    if (!directive_start_.empty() && chunk.kind == Chunk::Kind::records)
      note_directives(chunk.text);
    return true;
  }

  void note_directives(std::string_view text) {
    for (std::size_t at = text.find(directive_start_); at != npos;
         at = text.find(directive_start_, at + 1)) {
      const std::string_view before = text.substr(0, at);
      if (at == 0 || before.ends_with('\n') || before.ends_with("\xEF\xBB\xBF")) {
        directive_ = text.substr(at, text.find('\n', at) - at);
      }
    }
  }

  std::mutex reading_;
  Chunker chunker_;
  bool is_growing_;
  Fingerprint consumed_;
  std::string_view directive_start_;
  std::string directive_{directive_start_};
  std::uint64_t chunks_read_ = 0;
  bool stopped_ = false;

  std::mutex queue_;
  std::condition_variable changed_;
  std::map<std::uint64_t, Parcel> waiting_;
  std::size_t waiting_bytes_ = 0;
  std::uint64_t chunks_gathered_ = 0;
  std::optional<Batch> batch_;  // the next to be admitted; gathering waits until it is taken
  std::deque<Portion> packed_;
  std::vector<Portion> spare_;
  unsigned busy_threads_ = 0;
  bool is_gathering_ = false;
  bool is_packing_ = false;
  bool is_writing_ = false;
  bool has_unpacked_ = false;  // of the admitted batch
  bool is_long_ = false;       // it has filled a batch, and its rest is still to be gathered
  bool is_all_read_ = false;
  bool failed_ = false;

  PrefetchFilter prefetches_;
  Stager& stager_;
  Tally tally_;
};

std::vector<Content> expected_contents(const Settings& options) {
  const std::string& format = options.text("format");
  if (format == "auto") return {Content::events, Content::log};
  return {format == "log" ? Content::log : Content::events};
}

// One such row is a damaged line. More show another encoding, and to skip them would be a trap:
// read again in its encoding, the file is other content, and all its rows would be doubled.
void require_known_encoding(const FileReport& report, const Settings& options) {
  if (report.tally.not_utf8 < 2 || !options.text("encoding").empty()) return;
  throw Error(Code::bad_input,
              fmt::format("{}: {} rows are not UTF-8; give the file's encoding, as in --encoding "
                          "windows-1252, or --encoding utf-8 to skip them",
                          report.name, report.tally.not_utf8));
}

std::string cure_for_times(const Habits& habits) {
  if (habits.unread_time.empty()) return "";
  return fmt::format(
      ". Its first time is {}; write times as in 2024-03-05T10:30:00-05:00, or name another column "
      "with columns (--columns time=NAME)",
      excerpt(urls::SecretFilter().line_without(habits.unread_time)));
}

void add_warnings(FileReport& report, const KnownPart& known, const Format& format) {
  const Tally& tally = report.tally;
  if (tally.hostless > 0) {
    report.warn(fmt::format("{} lines name no host, so only_hosts let them pass", tally.hostless));
  }
  for (const auto& [address, views] : tally.private_addresses) {
    constexpr std::uint64_t fewest_views = 10;
    if (2 * views <= tally.kept || views < fewest_views) continue;
    report.warn(fmt::format(
        "{} views come from the private address {}, so all who share a browser there count as one "
        "visitor. If that is a proxy, log X-Forwarded-For, or name a cookie with --visitor-cookie",
        views, address));
  }
  if (known.diverges && report.untimed) {
    report.warn(
        "it begins like a file that was imported before and then differs, so the lines that they "
        "share now count twice, as they have no times; undo the earlier import to replace it");
  }
  if (tally.spanning_line != 0) {
    report.warn(fmt::format("an id on line {} runs over several lines; look for a stray quote",
                            tally.spanning_line));
  }
  // What a log's line can lose and still read is only its last digits.
  if (tally.grown_line != 0 && format.vocabulary->content() == Content::events) {
    report.warn(fmt::format("line {} was imported while it was cut short, and stays as it was then",
                            tally.grown_line));
  }
}

void warn_of_numbers(FileReport& report, const Habits& habits, const ColumnChoices& columns) {
  if (!habits.reads_ratings) report.warn("the ratings are not numbers, so they are not read");
  if (!habits.reads_quantities) report.warn("the quantities are not numbers, so they are not read");
  if (has_quantity_as_weight(columns)) {
    report.warn(fmt::format("a quantity is not a weight, so {} is read as the quantity",
                            excerpt(columns.at("weight"))));
  }
}

FileReport stage_source(Source& source, const ImportJob& job, Ledger& ledger, Stager& stager) {
  const KnownPart known = ledger.recognize(source);
  FileReport report{.name = source.name(), .already_imported = known.lines};
  const auto format = known.is_all ? std::nullopt
                                   : detect_format(source, job, expected_contents(job.options),
                                                   job.options.map("columns"));
  if (!format) return report;
  const Habits habits = observe_habits(source, *format, job.options);
  if (!habits.timed && known.copied_lines > 0) {
    report.already_imported = known.copied_lines;
    return report;
  }

  const std::int64_t number = stager.begin_source(habits.first_time, known.source);
  const bool is_growing = job.options.flag("growing");
  Pipeline pipeline(source, *format, stager, is_growing && !job.options.flag("ended"));
  constexpr unsigned useful_threads = 8;  // only parsing is shared
  const unsigned threads = source.start_is_all() ? 1 : std::clamp(job.threads, 1U, useful_threads);
  parallel_for(threads, threads, [&](std::uint64_t /*index*/, unsigned /*worker*/) {
    Harvester harvester(*format, habits, job.rules, known.bytes);
    pipeline.work(harvester);
  });
  report.format = format->name;
  report.tally = pipeline.tally();
  report.untimed = !habits.timed;
  note_columns(report, source, *format);
  require_some_item(report, source, *format, job);
  // A growing file's start is stored already, and a refusal would only hold up all that follows.
  if (!is_growing || known.bytes == 0) require_known_encoding(report, job.options);
  require_readable(report, cure_for_times(habits));
  report.warn(doubt_about_ids(source, *format));
  add_warnings(report, known, *format);
  if (format->vocabulary->content() == Content::events)
    warn_of_numbers(report, habits, job.options.map("columns"));
  // Lines that gave nothing can be read again without harm, and under other settings may give more.
  if (report.tally.kept > 0) ledger.record(source, known, pipeline.consumed(), number);
  stager.end_source(report);
  return report;
}

}  // namespace

store::ImportResult stage_events(const ImportJob& job, store::ImportWriter& writer) {
  check_columns(job.options.map("columns"));
  Ledger ledger(writer);
  Stager stager(writer);
  std::vector<FileReport> files;
  for_each_source(
      job, [&](Source& source) { files.push_back(stage_source(source, job, ledger, stager)); });
  if (std::string question = stager.hosts().question(job.stored); !question.empty())
    files.back().warnings.push_back(std::move(question));
  Json report = import_report(files, "events");
  stager.findings().add_to(report);
  return {stager.sightings(), ledger.changes(), to_text(report), stager.requests()};
}

}  // namespace footpath::ingest
