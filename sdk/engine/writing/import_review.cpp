#include "engine/writing/import_review.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "error/error.hpp"
#include "ingest/report.hpp"
#include "platform/iso_time.hpp"
#include "sessions/rules.hpp"
#include "store/attributes.hpp"
#include "store/items.hpp"
#include "store/site.hpp"
#include "store/store.hpp"
#include "store/vectors.hpp"

namespace footpath::engine {
namespace {

template <class Change>
std::span<const Change> sampled(std::span<const Change> changes) {
  return changes.first(std::min(changes.size(), ingest::rows_shown));
}

}  // namespace

Json sample_of(std::span<const store::ItemChange> changes) {
  Json sample = Json::array();
  for (const store::ItemChange& change : sampled(changes)) {
    if (change.deleted) continue;
    Json row{{"item", change.item}};
    if (change.title) row["title"] = store::shortened(*change.title);
    if (change.text) row["text"] = store::shortened(*change.text);
    if (change.categories) row["category"] = *change.categories;
    if (change.hidden || change.unavailable) {
      row["hidden"] = change.hidden == true || change.unavailable == true;
    }
    for (const auto& [key, time] : {std::pair{"published", change.published.value_or(0)},
                                    {"expires", change.expires.value_or(0)}}) {
      if (time != 0) row[key] = iso_time(time);
    }
    if (change.attributes) row["attributes"] = Json::parse(*change.attributes);
    sample.push_back(std::move(row));
  }
  return sample;
}

Json sample_of(std::span<const store::UserChange> changes) {
  Json sample = Json::array();
  for (const store::UserChange& change : sampled(changes)) {
    sample.push_back({{"user", change.user}, {"text", store::shortened(change.text)}});
  }
  return sample;
}

void review_types(Json& report, const Settings& stored) {
  std::vector<std::string> names;
  for (const Json& found : report.at("types")) names.push_back(found.at("type"));
  const sessions::Rules rules(stored, names);
  std::vector<std::string> unknown;
  for (std::size_t at = 0; at < names.size(); ++at) {
    const sessions::EventType& type = rules.types[at];
    report["types"][at].update(
        {{"weight", parse_number(fmt::format("{}", type.weight)).value_or(0)},
         {"known", type.is_known}});
    if (!type.is_known) unknown.push_back(type.name);
  }
  if (unknown.empty()) return;
  std::vector<std::string> quoted(unknown.size());
  std::ranges::transform(unknown, quoted.begin(), ingest::excerpt);
  report["warnings"].push_back(fmt::format(
      "unknown types of event count as views: {}; the setting event_weights gives each a weight, "
      "as in --event-weights TYPE=3, where 0 is no interest",
      fmt::join(quoted, ", ")));
}

void review_vectors(Json& report, store::Store& store, std::span<const store::ItemChange> listed) {
  const store::Store::Reader reader(store);
  try {
    store::check_vectors(*reader, listed, "");
  } catch (const Error& error) {
    throw Error(error.code() == Code::invalid_argument ? Code::bad_input : error.code(),
                error.what());
  }
  std::size_t count = 0;
  std::size_t size = 0;
  for (const store::ItemChange& change : listed) {
    if (!change.vector || change.vector->empty()) continue;
    ++count;
    size = store::packed_size(*change.vector);
  }
  if (count > 0) report["vectors"] = {{"items", count}, {"size", size}};
}

std::string doubt_about_catalogue(store::Store& store, std::span<const store::ItemChange> listed,
                                  store::ImportWriter* writer, const store::ImportResult& events) {
  const store::Store::Reader reader(store);
  store::Connection& db = *reader;
  const store::Transaction snapshot(db, store::Transaction::Kind::read);
  std::vector<store::ItemId> sighted(events.items.size());
  std::ranges::transform(events.items, sighted.begin(), &store::ItemSighting::item);
  std::ranges::sort(sighted);

  if (listed.empty()) {
    // A day's events may all be on pages outside the catalogue, so any match at all will do.
    const auto is_declared = [&](store::ItemId item) { return store::is_declared(db, item); };
    const std::string example = sighted.empty() ? "" : store::any_declared_item(db);
    if (example.empty() || std::ranges::any_of(sighted, is_declared) ||
        store::any_declared_item_has_events(db)) {
      return "";
    }
    return fmt::format(
        "no catalogue id, such as {}, matches an event; check which column is the "
        "item in each file",
        ingest::excerpt(example));
  }

  std::vector<std::string_view> names(listed.size());
  std::ranges::transform(listed, names.begin(), &store::ItemChange::item);
  const auto has_stored_events = [&](std::string_view name) { return store::has_events(db, name); };
  const auto is_sighted = [&](store::ItemId item) {
    return std::ranges::binary_search(sighted, item);
  };
  if (sighted.empty() && store::read_revisions(db).events == 0) return "";
  if (std::ranges::any_of(names, has_stored_events) ||
      (writer != nullptr && std::ranges::any_of(writer->find_items(names), is_sighted))) {
    return "";
  }
  // A few items may be new, and have no events yet.
  constexpr std::size_t few_items = 20;
  if (sighted.empty() && listed.size() <= few_items && store::any_declared_item_has_events(db)) {
    return "";
  }
  return fmt::format(
      "no catalogue id, such as {}, matches an event; unless these items are all "
      "new, name the column of their ids with --item-columns item=NAME",
      ingest::excerpt(names.front()));
}

}  // namespace footpath::engine
