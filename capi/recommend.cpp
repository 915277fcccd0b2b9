// Queries and answers.
#include "engine/serving/recommend.hpp"

#include "boundary.hpp"

using namespace footpath;        // NOLINT(google-build-using-namespace)
using namespace footpath::capi;  // NOLINT(google-build-using-namespace)

struct footpath_answer : engine::Answer {};

namespace {

std::optional<std::vector<std::string>> optional_list(footpath_list list, const char* name) {
  if (list.values == nullptr && list.count == 0) return std::nullopt;
  return text_list(list.values, list.count, name);
}

engine::Query query_from(const footpath_query* given) {
  constexpr std::size_t least = offsetof(footpath_query, max_per_category) + sizeof(uint32_t);
  const footpath_query raw = read_struct(given, 0, least, "footpath_query");
  if ((raw.flags & ~(FOOTPATH_KEEP_SEEN | FOOTPATH_NO_FALLBACK)) != 0) {
    throw Error(Code::invalid_argument, "the query has a flag that this version lacks");
  }
  engine::Query query{.model = std::string(optional_text(raw.model)),
                      .user = std::string(optional_text(raw.user)),
                      .session = text_list(raw.session.values, raw.session.count, "session"),
                      .session_id = std::string(optional_text(raw.session_id)),
                      .similar_to = std::string(optional_text(raw.similar_to)),
                      .offset = raw.offset,
                      .keep_seen = (raw.flags & FOOTPATH_KEEP_SEEN) != 0,
                      .fallback = (raw.flags & FOOTPATH_NO_FALLBACK) == 0,
                      .categories = optional_list(raw.categories, "categories"),
                      .among = optional_list(raw.among, "among"),
                      .exclude = text_list(raw.exclude.values, raw.exclude.count, "exclude"),
                      .max_per_category = raw.max_per_category,
                      .half_life = raw.half_life};
  if (raw.k != 0) query.k = raw.k;
  const footpath_list boosted = raw.boost_categories;
  for (auto& category : text_list(boosted.values, boosted.count, "boost_categories")) {
    required(raw.boost_factors, "boost_factors");
    query.boosts.emplace_back(std::move(category), raw.boost_factors[query.boosts.size()]);
  }
  if (raw.json == nullptr) return query;
  // An experiment's arm must not overrule these.
  for (const auto& [key, is_set] : {std::pair{"model", !query.model.empty()},
                                    {"similar_to", !query.similar_to.empty()},
                                    {"k", raw.k != 0},
                                    {"seen", query.keep_seen},
                                    {"fallback", !query.fallback},
                                    {"categories", query.categories.has_value()},
                                    {"among", query.among.has_value()},
                                    {"exclude", raw.exclude.values != nullptr},
                                    {"boost", boosted.values != nullptr},
                                    {"max_per_category", raw.max_per_category != 0},
                                    {"half_life", raw.half_life != 0}}) {
    if (is_set) engine::note_given(query, key);
  }
  return engine::parse_query(raw.json, std::move(query));
}

engine::Query optional_query(const char* json) {
  return json == nullptr ? engine::Query() : engine::parse_query(json);
}

const engine::Hit* hit_at(const footpath_answer* answer, size_t index) {
  return index < footpath_answer_count(answer) ? &answer->hits[index] : nullptr;
}

}  // namespace

footpath_error* footpath_recommend(footpath_engine* engine, const footpath_query* query,
                                   footpath_answer** answer) {
  if (answer != nullptr) *answer = nullptr;
  return guarded([&] {
    footpath_answer*& made = required(answer, "answer");
    made = new footpath_answer{recommend(required(engine, "engine"), query_from(query))};
  });
}

size_t footpath_answer_count(const footpath_answer* answer) {
  return answer == nullptr ? 0 : answer->hits.size();
}

const char* footpath_answer_item(const footpath_answer* answer, size_t index) {
  const auto* hit = hit_at(answer, index);
  return hit == nullptr ? nullptr : hit->item.c_str();
}

double footpath_answer_score(const footpath_answer* answer, size_t index) {
  const auto* hit = hit_at(answer, index);
  return hit == nullptr ? 0 : hit->score;
}

const char* footpath_answer_why(const footpath_answer* answer, size_t index) {
  const auto* hit = hit_at(answer, index);
  return hit == nullptr ? nullptr : hit->why.c_str();
}

const char* footpath_answer_fields(const footpath_answer* answer, size_t index) {
  const auto* hit = hit_at(answer, index);
  return hit == nullptr || hit->fields.empty() ? nullptr : hit->fields.c_str();
}

const char* footpath_answer_empty(const footpath_answer* answer) {
  return answer == nullptr || answer->empty.empty() ? nullptr : answer->empty.c_str();
}

const char* footpath_answer_request(const footpath_answer* answer) {
  return answer == nullptr || answer->request.empty() ? nullptr : answer->request.c_str();
}

const char* footpath_answer_arm(const footpath_answer* answer) {
  return answer == nullptr || answer->arm.empty() ? nullptr : answer->arm.c_str();
}

void footpath_answer_free(footpath_answer* answer) { delete answer; }

footpath_error* footpath_recommend_json(footpath_engine* engine, const char* query,
                                        const char* defaults, char** answer) {
  return guarded(answer, [&] {
    const auto parsed = engine::parse_query(&required(query, "query"), optional_query(defaults));
    return engine::to_json(recommend(required(engine, "engine"), parsed));
  });
}

footpath_error* footpath_recommend_all(footpath_engine* engine, const char* query,
                                       footpath_sink sink, footpath_progress progress,
                                       void* context) {
  return guarded([&] {
    Progress listener = progress_for(progress, context);
    recommend_all(required(engine, "engine"), optional_query(query), sink_for(sink, context),
                  listener);
  });
}
