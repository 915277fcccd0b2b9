#include "engine/serving/query.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>

#include "error/error.hpp"
#include "error/limits.hpp"
#include "settings/settings.hpp"
#include "store/attributes.hpp"

namespace footpath::engine {
namespace {

// One key of a query, read as one type or another.
struct QueryField {
  const std::string& key;
  const Json& value;

  [[noreturn]] void refuse(std::string_view wanted) const {
    throw Error(Code::invalid_argument, fmt::format("the query's \"{}\" must be {}, not {}", key,
                                                    wanted, store::excerpt_of(value)));
  }

  // Ids are text, but many applications hold them as whole numbers.
  [[nodiscard]] std::string id_of(const Json& one, std::string_view wanted) const {
    if (one.is_number_integer()) return one.dump();
    if (!one.is_string()) refuse(wanted);
    return one.get<std::string>();
  }

  [[nodiscard]] std::string id() const { return id_of(value, "text"); }

  [[nodiscard]] std::vector<std::string> ids() const {
    if (!value.is_array()) refuse("a list of text");
    std::vector<std::string> all;
    all.reserve(value.size());
    for (const Json& one : value) all.push_back(id_of(one, "a list of text"));
    return all;
  }

  [[nodiscard]] std::uint32_t count() const {
    const double number = value.is_number() ? value.get<double>() : -1;
    if (number < 0 || number != std::floor(number)) refuse("a whole number from 0");
    return saturated(number);
  }

  [[nodiscard]] double seconds() const {
    if (!value.is_number() || value.get<double>() <= 0) refuse("a number of seconds above 0");
    return value.get<double>();
  }

  [[nodiscard]] bool flag() const {
    if (!value.is_boolean()) refuse("true or false");
    return value.get<bool>();
  }

  void read_seen(Query& query) const {
    if (value != "keep" && value != "drop" && !value.is_array()) {
      refuse(R"("drop" or "keep", or a list of event types)");
    }
    query.keep_seen = value == "keep";
    query.seen_types = value.is_array() ? std::optional(ids()) : std::nullopt;
  }

  [[nodiscard]] NamedNumbers named_numbers(std::string_view wanted) const {
    if (!value.is_object()) refuse(wanted);
    NamedNumbers all;
    for (const auto& [name, number] : value.items()) {
      if (!number.is_number()) refuse(wanted);
      all.emplace_back(name, number.get<double>());
    }
    return all;
  }

  [[nodiscard]] NamedCounts named_counts(std::string_view wanted) const {
    NamedCounts all;
    for (auto& [name, number] : named_numbers(wanted)) {
      if (number < 1 || number != std::floor(number)) refuse(wanted);
      all.emplace_back(std::move(name), saturated(number));
    }
    return all;
  }

  void read_scores(Query& query) const {
    constexpr std::string_view wanted = "a list of numbers, or an object of items and numbers";
    if (!value.is_array()) {
      query.rank_scores = named_numbers(wanted);
    } else if (std::ranges::all_of(value, &Json::is_number)) {
      query.rank_scores = value.get<std::vector<double>>();
    } else {
      refuse(wanted);
    }
  }

  [[nodiscard]] Condition condition() const {
    if (!value.is_object()) refuse(R"(an object, such as {"price": {"$lt": 20}})");
    return parse_condition(value);
  }

  [[nodiscard]] std::vector<std::string> distinct_names() const {
    std::vector<std::string> names = ids();
    std::set<std::string> met;
    std::erase_if(names, [&](const std::string& name) { return !met.insert(name).second; });
    return names;
  }

  static std::uint32_t saturated(double number) {
    return static_cast<std::uint32_t>(
        std::min<double>(number, std::numeric_limits<std::uint32_t>::max()));
  }
};

struct QueryKey {
  std::string_view name;
  void (*read)(const QueryField&, Query&);
};

using F = const QueryField&;
constexpr auto query_keys = std::to_array<QueryKey>({
    {"user", [](F field, Query& query) { query.user = field.id(); }},
    {"session", [](F field, Query& query) { query.session = field.ids(); }},
    {"session_id", [](F field, Query& query) { query.session_id = field.id(); }},
    {"k", [](F field, Query& query) { query.k = field.count(); }},
    {"model", [](F field, Query& query) { query.model = field.id(); }},
    {"similar_to", [](F field, Query& query) { query.similar_to = field.id(); }},
    {"offset", [](F field, Query& query) { query.offset = field.count(); }},
    {"seen", [](F field, Query& query) { field.read_seen(query); }},
    {"fallback", [](F field, Query& query) { query.fallback = field.flag(); }},
    {"categories", [](F field, Query& query) { query.categories = field.ids(); }},
    {"among", [](F field, Query& query) { query.among = field.ids(); }},
    {"exclude", [](F field, Query& query) { query.exclude = field.ids(); }},
    {"boost",
     [](F field, Query& query) {
       query.boosts = field.named_numbers("an object of categories and factors");
     }},
    {"max_per_category", [](F field, Query& query) { query.max_per_category = field.count(); }},
    {"half_life", [](F field, Query& query) { query.half_life = field.seconds(); }},
    {"where", [](F field, Query& query) { query.where = field.condition(); }},
    {"fields", [](F field, Query& query) { query.fields = field.distinct_names(); }},
    {"max_per",
     [](F field, Query& query) {
       query.max_per = field.named_counts("an object of attributes and whole numbers from 1");
     }},
    {"pin",
     [](F field,
        Query&
            query) { query.pins = field.named_counts("an object of items and positions from 1"); }},
    {"together_with", [](F field, Query& query) { query.together_with = field.ids(); }},
    {"rank", [](F field, Query& query) { query.rank = field.ids(); }},
    {"rank_scores", [](F field, Query& query) { field.read_scores(query); }},
    {"placement", [](F field, Query& query) { query.placement = field.id(); }},
    {"adapt", [](F field, Query& query) { query.adapt = field.flag(); }},
});
static_assert(query_keys.size() <= 32, "Query::given has a bit for each");

std::uint32_t bit_of(const QueryKey& key) {
  return 1U << static_cast<unsigned>(&key - query_keys.data());
}

[[noreturn]] void refuse_key(const std::string& key) {
  std::vector<std::string> known;
  known.reserve(query_keys.size());
  for (const QueryKey& one : query_keys) known.emplace_back(one.name);
  throw Error(Code::invalid_argument, fmt::format("unknown query key \"{}\"{}",
                                                  store::shortened(key), suggest(key, known)));
}

const QueryKey& key_named(std::string_view name) {
  const auto* known = std::ranges::find(query_keys, name, &QueryKey::name);
  if (known == query_keys.end()) refuse_key(std::string(name));
  return *known;
}

void check_ids(const std::vector<std::string>& ids, std::string_view what) {
  for (const std::string& id : ids) check_text(id, what, max_id_bytes);
}

void check_entries(std::size_t count, std::size_t most, std::string_view key) {
  if (count <= most) return;
  throw Error(Code::limit, fmt::format("\"{}\" has {} entries; the limit is {}", key, count, most));
}

void check_pins(NamedCounts pins) {
  check_entries(pins.size(), max_named_entries, "pin");
  for (const auto& [item, position] : pins) check_text(item, "an item in pin", max_id_bytes);
  std::ranges::sort(pins, {}, &NamedCounts::value_type::second);
  const auto clash = std::ranges::adjacent_find(pins, {}, &NamedCounts::value_type::second);
  if (clash == pins.end()) return;
  throw Error(Code::invalid_argument, fmt::format(R"("pin" puts both "{}" and "{}" at position {})",
                                                  clash[0].first, clash[1].first, clash->second));
}

void check_rank(const Query& query) {
  if (!query.rank) {
    if (!query.rank_scores) return;
    throw Error(Code::invalid_argument, R"("rank_scores" needs the items, in "rank")");
  }
  check_entries(query.rank->size(), max_k, "rank");
  check_ids(*query.rank, "an item in rank");
  const auto* scores = query.rank_scores ? std::get_if<0>(&*query.rank_scores) : nullptr;
  if (scores == nullptr || scores->size() == query.rank->size()) return;
  throw Error(Code::invalid_argument,
              fmt::format(R"("rank_scores" has {} scores for the {} items of "rank")",
                          scores->size(), query.rank->size()));
}

}  // namespace

std::size_t page_size(const Query& query) {
  constexpr std::size_t usual = 10;
  if (query.k) return *query.k;
  return query.rank ? query.rank->size() + query.pins.size() : usual;
}

Query parse_query(std::string_view json, Query query) {
  const Json object = parse_json(json, "the query");
  if (!object.is_object()) throw Error(Code::invalid_argument, "the query must be a JSON object");
  for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
    const QueryKey& known = key_named(key);
    if (value.is_null()) continue;
    known.read({key, value}, query);
    query.given |= bit_of(known);
  }
  return query;
}

void note_given(Query& query, std::string_view key) { query.given |= bit_of(key_named(key)); }

std::vector<std::string> add_defaults(Query& query, std::string_view json) {
  std::vector<std::string> overruled;
  const Json object = parse_json(json, "an arm's query");
  for (const auto& [key, value] : object.items()) {
    const QueryKey& known = key_named(key);
    if (value.is_null()) continue;
    if ((query.given & bit_of(known)) != 0) {
      overruled.push_back(key);
    } else {
      known.read({key, value}, query);
    }
  }
  return overruled;
}

void check_query(const Query& query) {
  if (query.k > max_k) throw Error(Code::limit, fmt::format("k may be at most {}", max_k));
  check_text(query.model, "the model's name", max_id_bytes);
  check_text(query.user, "the user", max_id_bytes);
  if (!std::isfinite(query.half_life) || query.half_life < 0) {
    throw Error(Code::invalid_argument, "half_life must be a number of seconds above 0");
  }
  check_text(query.session_id, "session_id", max_id_bytes);
  check_text(query.placement, "the placement", max_id_bytes);
  check_text(query.similar_to, "similar_to", max_id_bytes);
  check_ids(query.session, "an item in session");
  check_ids(query.exclude, "an item in exclude");
  check_ids(query.together_with, "an item in together_with");
  if (query.seen_types) check_ids(*query.seen_types, "a type in seen");
  check_entries(query.fields.size(), max_named_entries, "fields");
  check_entries(query.max_per.size(), max_named_entries, "max_per");
  check_pins(query.pins);
  check_rank(query);
  if (query.among) check_ids(*query.among, "an item in among");
  if (query.categories) check_ids(*query.categories, "a category");
  for (const auto& [category, factor] : query.boosts) {
    check_text(category, "a boosted category", max_id_bytes);
    if (std::isnan(factor) || factor <= 0 || factor > max_weight) {
      throw Error(
          Code::invalid_argument,
          fmt::format("the boost of \"{}\" must be above 0 and at most a million", category));
    }
  }
}

void write_hits(fp::Json& json, std::span<const Hit> hits) {
  json.begin_array();
  for (const Hit& hit : hits) {
    // Plugins score in single precision, so further digits would be noise.
    json.begin_object().field("item", hit.item).field("score", static_cast<float>(hit.score));
    json.key("why").raw(hit.why);
    if (!hit.fields.empty()) json.key("fields").raw(hit.fields);
    json.end_object();
  }
  json.end_array();
}

std::string to_json(const Answer& answer) {
  fp::Json json;
  write_hits(json.begin_object().key("items"), answer.hits);
  if (!answer.empty.empty()) json.key("empty").raw(answer.empty);
  if (!answer.request.empty()) json.field("request", answer.request);
  if (!answer.arm.empty()) json.field("arm", answer.arm);
  return json.end_object().take();
}

std::string to_json(const EmptyCause& cause) {
  fp::Json json;
  json.begin_object().field("filter", cause.filter);
  if (!cause.attribute.empty()) json.field("attribute", cause.attribute);
  return json.field("text", cause.text).end_object().take();
}

std::string sentence_end(const std::string* meant) {
  return meant == nullptr ? "." : fmt::format("; did you mean \"{}\"?", store::shortened(*meant));
}

}  // namespace footpath::engine
