// Runs bytes through the importer up to the store, and aborts if it would store something unfit.
#pragma once

#include <cstdlib>
#include <string>
#include <string_view>

#include "error/limits.hpp"
#include "ingest/events/harvester.hpp"
#include "text/ascii.hpp"

namespace footpath::fuzz {

inline Settings default_stored() { return {urls::setting_declarations(), "setting"}; }

inline void check_harvest(const ingest::Harvest& harvest) {
  std::string_view rest = harvest.strings;
  for (const ingest::Harvest::Entry& entry : harvest.entries) {
    std::string_view owner = rest.substr(0, entry.owner_size);
    rest.remove_prefix(entry.owner_size);
    const std::string_view user = footpath::take_until(owner, '\0');
    const std::string_view session = footpath::take_until(owner, '\0');
    bool fit = owner.size() == 1 && is_text(user) && is_text(session) &&
               user.size() + session.size() > 0 && entry.item_size + entry.text_size > 0 &&
               entry.values.time >= min_time && entry.values.time <= max_time;
    for (const std::size_t size : {entry.item_size, entry.type_size, entry.text_size}) {
      fit = fit && size <= max_id_bytes && is_text(rest.substr(0, size));
      rest.remove_prefix(size);
    }
    if (!fit) std::abort();
  }
  if (!rest.empty()) std::abort();
}

inline void import_bytes(std::string_view bytes, ingest::Content content, const Settings& stored) {
  static const Settings options = Settings(ingest::import_option_declarations(), "option")
                                      .with_text(R"({"log_start": "1995-08-01"})");
  static const urls::SiteRules rules(default_stored().with_text(R"({"visitor_cookie": "id"})"), {});
  Progress progress;
  const ingest::ImportJob job{{}, options, stored, rules, 1, progress};
  const ingest::ByteStream stream = [&](char* buffer, std::size_t size) {
    const std::size_t copied = bytes.copy(buffer, size);
    bytes.remove_prefix(copied);
    return copied;
  };
  try {
    ingest::Source source({"input", stream, {}}, options);
    const auto format = ingest::detect_format(source, job, {&content, 1}, {});
    if (!format || (content != ingest::Content::log && content != ingest::Content::events)) return;
    const ingest::Habits habits = ingest::observe_habits(source, *format, options);
    ingest::Harvester harvester(*format, habits, rules, 0);
    ingest::Chunker chunker(source, format->dialect);
    for (ingest::Chunk chunk; chunker.next(chunk);)
      check_harvest(harvester.harvest(chunk, "#Fields:"));
  } catch (const Error& error) {
    if (error.code() == Code::internal) throw;
  }
}

}  // namespace footpath::fuzz
