// A query and its answer, and their JSON forms.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "engine/serving/condition.hpp"
#include "footpath/json_writer.hpp"

namespace footpath::engine {

// For each of `pin`, `max_per` and `fields`.
inline constexpr std::size_t max_named_entries = 1000;

using NamedCounts = std::vector<std::pair<std::string, std::uint32_t>>;
using NamedNumbers = std::vector<std::pair<std::string, double>>;

// docs/reference/queries.md says what each field means.
struct Query {
  std::string model;
  std::string user;
  std::vector<std::string> session;
  std::string session_id;
  std::string similar_to;
  std::optional<std::uint32_t> k;
  std::uint32_t offset = 0;
  bool keep_seen = false;
  bool fallback = true;
  std::optional<std::vector<std::string>> categories;
  std::optional<std::vector<std::string>> among;
  std::vector<std::string> exclude;
  NamedNumbers boosts;
  std::uint32_t max_per_category = 0;
  double half_life = 0;
  // With these, an item is seen only if the person did one of them to it.
  std::optional<std::vector<std::string>> seen_types;
  std::vector<std::string> together_with;
  Condition where;
  std::vector<std::string> fields;
  NamedCounts max_per;
  NamedCounts pins;
  std::optional<std::vector<std::string>> rank;
  // In the order of `rank`, or sorted by item.
  std::optional<std::variant<std::vector<double>, NamedNumbers>> rank_scores;
  std::string placement;
  bool adapt = true;
  std::uint32_t given = 0;  // a bit for each key that was set
};

// `k`, or its default.
std::size_t page_size(const Query& query);

struct Hit {
  std::string item;
  double score = 0;
  std::string why;     // a JSON object
  std::string fields;  // a JSON object, or empty if none were asked for
};

// The filter that left no item.
struct EmptyCause {
  std::string filter;
  std::string attribute;  // for "where"
  std::string text;
};

// For an EmptyCause's text: a full stop, or the question whether this was meant.
std::string sentence_end(const std::string* meant);

struct Answer {
  std::vector<Hit> hits;
  std::string empty;    // an EmptyCause as a JSON object, if a filter left no item
  std::string request;  // if it was stored as an impression
  std::string arm;

  [[nodiscard]] auto begin() const { return hits.begin(); }
  [[nodiscard]] auto end() const { return hits.end(); }
};

// Keys that the JSON leaves out, or sets to null, keep what `query` has.
Query parse_query(std::string_view json, Query query = {});

// For a key that was set other than by parse_query().
void note_given(Query& query, std::string_view key);
// Sets the keys of a JSON query that were not given, and returns those that were.
std::vector<std::string> add_defaults(Query& query, std::string_view json);

// Throws if a value is past its limit, or is not text.
void check_query(const Query& query);

// As a JSON array.
void write_hits(fp::Json& json, std::span<const Hit> hits);
// As JSON objects.
std::string to_json(const Answer& answer);
std::string to_json(const EmptyCause& cause);

}  // namespace footpath::engine
