#include "routes.hpp"

#include "openapi.hpp"
#include "parameters.hpp"

namespace cli {
namespace {

using http::Request;
using http::Response;

int status_of(std::int32_t code) {
  switch (code) {
    case FOOTPATH_INVALID_ARGUMENT:
    case FOOTPATH_BAD_INPUT:
    case FOOTPATH_LIMIT:
      return 400;
    case FOOTPATH_READ_ONLY:
      return 403;
    case FOOTPATH_NOT_FOUND:
      return 404;
    case FOOTPATH_BUSY:
      return 503;
    case FOOTPATH_DISK_FULL:
      return 507;
    default:
      return 500;
  }
}

// Frees the error, and throws it as a response.
void pass_on(footpath_error* error, int (*status)(std::int32_t) = status_of) {
  if (error == nullptr) return;
  const OwnedError owned(error, footpath_error_free);
  throw http::Refusal(status(footpath_error_code(error)), footpath_error_name(error),
                      footpath_error_message(error));
}

// For a function whose last parameter receives JSON.
template <class Function, class... Values>
Response reply(Function function, Values... values) {
  char* text = nullptr;
  pass_on(function(values..., &text));
  return {OwnedText(text, footpath_free).get()};
}

Response done(footpath_error* error) {
  pass_on(error);
  return {"{}"};
}

// A key may be spelled with escapes.
bool may_have_placement(const Request& request) {
  if (request.body.find("\"placement\"") != std::string::npos) return true;
  return request.body.find("\\u006") != std::string::npos ||
         request.body.find("\\u007") != std::string::npos;
}

Response get_health(footpath_engine* engine, const Request& /*request*/) {
  // It fails if the file is gone, or the default model cannot answer.
  pass_on(footpath_recommend_json(engine, R"({"k": 0})", nullptr, nullptr),
          [](std::int32_t) { return 503; });
  return {R"({"status":"ok"})"};
}

Response post_recommend(footpath_engine* engine, const Request& request) {
  return reply(footpath_recommend_json, engine, json_body(request), nullptr);
}

Response post_segment(footpath_engine* engine, const Request& request) {
  return reply(footpath_segment, engine, json_body(request));
}

Response post_audience(footpath_engine* engine, const Request& request) {
  Parameters given(request);
  const std::string item = given.take("item");
  return reply(footpath_audience, engine, item.c_str(), given.options().c_str(), nullptr, nullptr);
}

Response post_events(footpath_engine* engine, const Request& request) {
  return reply(footpath_observe_json, engine, json_list_body(request), nullptr);
}

Response post_items(footpath_engine* engine, const Request& request) {
  return reply(footpath_put_items_json, engine, json_list_body(request));
}

Response post_items_delete(footpath_engine* engine, const Request& request) {
  const std::vector<std::string> items = listed_ids(request);
  return done(footpath_delete_items(engine, pointers_to(items).data(), items.size()));
}

Response get_texts_to_embed(footpath_engine* engine, const Request& request) {
  return reply(footpath_texts_to_embed, engine, Parameters(request).options().c_str());
}

Response post_embeddings(footpath_engine* engine, const Request& request) {
  return reply(footpath_put_embeddings, engine, json_body(request));
}

Response post_vectors_clear(footpath_engine* engine, const Request& request) {
  Parameters(request).require_no_more();
  return reply(footpath_clear_vectors, engine);
}

Response get_item_id(footpath_engine* engine, const Request& request) {
  Parameters given(request);
  const std::string url = given.take("url");
  given.require_no_more();
  return {Json{{"item", reply(footpath_item_id, engine, url.c_str()).body}}.dump()};
}

Response get_visitor_id(footpath_engine* engine, const Request& request) {
  Parameters given(request);
  const std::string address = given.take("address");
  const std::string agent = given.take_or("user_agent", "");
  given.require_no_more();
  const Response id = reply(footpath_visitor_id, engine, address.c_str(), agent.c_str());
  return {Json{{"user", id.body}}.dump()};
}

Response get_profile(footpath_engine* engine, const Request& request) {
  Parameters given(request);
  const std::string user = given.take("user");
  return reply(footpath_profile, engine, user.c_str(), given.options().c_str());
}

Response post_profile_text(footpath_engine* engine, const Request& request) {
  Parameters given(request);
  const std::string user = given.take("user");
  const std::string text = given.take("text");
  given.require_no_more();
  return done(footpath_put_user(engine, user.c_str(), text.c_str()));
}

Response post_mute(footpath_engine* engine, const Request& request) {
  Parameters given(request);
  const std::string user = given.take("user");
  return done(footpath_mute(engine, user.c_str(), given.options().c_str()));
}

Response post_merge(footpath_engine* engine, const Request& request) {
  Parameters given(request);
  const std::string visitor = given.take("visitor");
  const std::string user = given.take("user");
  given.require_no_more();
  return done(footpath_merge_users(engine, visitor.c_str(), user.c_str()));
}

// Of one user alone, as everyone's events would not fit in memory.
Response get_export(footpath_engine* engine, const Request& request) {
  Parameters given(request);
  const Json options{{"user", given.take("user")}};
  given.require_no_more();
  Response response{.content_type = "application/x-ndjson"};
  const auto append = [](void* body, const char* lines, std::size_t size) -> std::int32_t {
    static_cast<std::string*>(body)->append(lines, size);
    return 0;
  };
  pass_on(footpath_export(engine, options.dump().c_str(), append, &response.body));
  return response;
}

Response post_forget(footpath_engine* engine, const Request& request) {
  const std::vector<std::string> users = listed_ids(request);
  return reply(footpath_forget, engine, pointers_to(users).data(), users.size());
}

Response post_experiment_start(footpath_engine* engine, const Request& request) {
  Parameters given(request);
  const std::string name = given.take("experiment");
  return reply(footpath_start_experiment, engine, name.c_str(), given.options().c_str());
}

Response post_experiment_stop(footpath_engine* engine, const Request& request) {
  Parameters given(request);
  const std::string name = given.take("experiment");
  given.require_no_more();
  return reply(footpath_stop_experiment, engine, name.c_str());
}

Response get_results(footpath_engine* engine, const Request& request) {
  return reply(footpath_results, engine, Parameters(request).options().c_str());
}

Response get_clusters(footpath_engine* engine, const Request& request) {
  return reply(footpath_clusters, engine, Parameters(request).options().c_str());
}

Response get_models(footpath_engine* engine, const Request& request) {
  Parameters(request).require_no_more();
  return reply(footpath_models, engine);
}

Response get_stats(footpath_engine* engine, const Request& request) {
  Parameters(request).require_no_more();
  return reply(footpath_stats, engine);
}

}  // namespace

std::vector<http::Route> routes_for(footpath_engine* engine, const http::Metrics& metrics) {
  using enum http::Lane;
  const auto with_engine = [engine](Response (*handle)(footpath_engine*, const Request&)) {
    return [=](const Request& request) { return handle(engine, request); };
  };
  const auto get_metrics = [&metrics](const Request&) {
    return Response{metrics.text(), "text/plain; version=0.0.4; charset=utf-8"};
  };
  return {{.method = "POST",
           .path = "/recommend",
           .lane = query,
           .handle = with_engine(post_recommend),
           .writes = may_have_placement},
          {"POST", "/segment", query, with_engine(post_segment)},
          {"POST", "/audience", bulk, with_engine(post_audience)},
          {"POST", "/events", write, with_engine(post_events)},
          {"POST", "/items", write, with_engine(post_items)},
          {"POST", "/items/delete", write, with_engine(post_items_delete)},
          {"GET", "/texts-to-embed", bulk, with_engine(get_texts_to_embed)},
          {"POST", "/embeddings", write, with_engine(post_embeddings)},
          {"POST", "/vectors/clear", bulk, with_engine(post_vectors_clear)},
          {"GET", "/item-id", query, with_engine(get_item_id)},
          {"GET", "/visitor-id", query, with_engine(get_visitor_id)},
          {"GET", "/profile", query, with_engine(get_profile)},
          {"POST", "/profile/text", write, with_engine(post_profile_text)},
          {"POST", "/mute", write, with_engine(post_mute)},
          {"POST", "/merge", write, with_engine(post_merge)},
          {"GET", "/export", bulk, with_engine(get_export)},
          {"POST", "/forget", bulk, with_engine(post_forget)},
          {"POST", "/experiments/start", write, with_engine(post_experiment_start)},
          {"POST", "/experiments/stop", write, with_engine(post_experiment_stop)},
          {"GET", "/results", bulk, with_engine(get_results)},
          {"GET", "/clusters", bulk, with_engine(get_clusters)},
          {"GET", "/models", bulk, with_engine(get_models)},
          {"GET", "/stats", bulk, with_engine(get_stats)},
          {.method = "GET",
           .path = "/health",
           .lane = query,
           .handle = with_engine(get_health),
           .is_public = true},
          {"GET", "/metrics", query, get_metrics},
          {"GET", "/openapi.json", query, [](const Request&) { return Response{openapi_json}; }}};
}

}  // namespace cli
