#include "engine/serving/page.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "engine/serving/why.hpp"

namespace footpath::engine {
namespace {

// A whole number is written without an exponent, so that it is read back as an integer.
void write_scalar(fp::Json& json, const ScalarView& value) {
  constexpr double most_whole = 0x1p63;
  const auto* number = std::get_if<double>(&value);
  if (number != nullptr && *number == std::trunc(*number) && std::abs(*number) < most_whole) {
    json.value(static_cast<std::int64_t>(*number));
  } else {
    std::visit([&](auto held) { json.value(held); }, value);
  }
}

std::string fields_of(const Catalogue::Item& item, std::span<const std::string> names,
                      std::span<const Field> fields) {
  if (fields.empty()) return "";
  fp::Json json;
  json.begin_object();
  std::vector<ScalarView> values;
  for (std::size_t at = 0; at < fields.size(); ++at) {
    const Field::Shape shape = fields[at].read(item, values);
    if (shape == Field::Shape::missing) continue;
    json.key(names[at]);
    if (shape == Field::Shape::list) json.begin_array();
    for (const ScalarView& value : values) write_scalar(json, value);
    if (shape == Field::Shape::list) json.end_array();
  }
  return json.end_object().take();
}

}  // namespace

std::vector<Hit> page_of(const Shortlist& shortlist, const Query& query, const PluginQuery& person,
                         const fp_query& asked, const QueryItems& items) {
  std::vector<Field> fields;
  fields.reserve(query.fields.size());
  for (const std::string& name : query.fields) {
    fields.push_back(Field::required(items.catalogue(), name, "fields"));
  }
  const std::span<const Shortlist::Entry> page = shortlist.page();
  const Numbering& numbering = items.served().numbering();
  std::vector<fp_hit> own;
  own.reserve(page.size());
  for (const Shortlist::Entry& entry : page) {
    if (entry.source != Shortlist::Source::model) continue;
    own.push_back(entry.hit);
    items.catalogue().prefetch(numbering[entry.hit.item]);
    if (entry.hit.cause != FP_NONE) items.catalogue().prefetch(numbering[entry.hit.cause]);
  }
  const Json explained = items.served().model().explain(asked, own);
  const Json nothing;

  std::vector<Hit> hits;
  hits.reserve(page.size());
  std::size_t next_explained = 0;
  const auto why_for = [&](const Shortlist::Entry& entry) {
    if (entry.source == Shortlist::Source::model && !explained.is_null()) {
      return why_of(entry, explained[next_explained++], {asked, person, items});
    }
    // A page has few causes, and wording them for each hit would add a third to a quick query.
    constexpr std::size_t most_searched = 16;
    for (std::size_t back = 1; back <= std::min(hits.size(), most_searched); ++back) {
      if (share_why(page[hits.size() - back], entry, {asked, person, items}))
        return hits[hits.size() - back].why;
    }
    return why_of(entry, nothing, {asked, person, items});
  };
  for (const Shortlist::Entry& entry : page) {
    hits.push_back({items.name(entry.hit.item), entry.score, why_for(entry),
                    fields_of(items[entry.hit.item], query.fields, fields)});
  }
  return hits;
}

}  // namespace footpath::engine
