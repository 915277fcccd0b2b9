// Asking a model: recommend, audience, segment.
#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "batch.hpp"
#include "options.hpp"
#include "output.hpp"
#include "results.hpp"
#include "system.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

Flags person_flags() {
  return {model_flag(),
          {"--user", "USER", "Bring in this user's history and profile"},
          {"--session", "ITEM", "An item viewed in this visit; repeat it, oldest first",
           Flag::Kind::repeated},
          {"--session-id", "ID", "Bring in the events stored under this session"}};
}

Json person_query(const Arguments& arguments) {
  Json query = model_option(arguments);
  copy_text(arguments, "--user", query, "user");
  copy_list(arguments, "--session", query, "session");
  copy_text(arguments, "--session-id", query, "session_id");
  return query;
}

Flags recommend_flags() {
  using enum Flag::Kind;
  Flags flags = person_flags();
  flags.insert(
      flags.end(),
      {{"--similar-to", "ITEM", "Ask for items like this one"},
       {"--together-with", "ITEM", "Ask what goes into one order with the items given", repeated},
       {"--rank", "ITEM", "Put the items given in this person's order", repeated},
       {"--rank-scores", "N,N", "Your own scores to blend with, one for each --rank", repeated},
       {"--k", "N", "How many items", single, "-k"},
       {"--offset", "N", "Pass over this many, for a later page"},
       {"--seen", "drop|keep|TYPE,TYPE",
        "Whether to offer items that were already viewed; with event types, drop only those",
        repeated},
       {"--where", "JSON", R"(Admit only items that meet this, as in {"price": {"$lt": 20}})"},
       {"--category", "NAME", "Admit only items in any category given", repeated},
       {"--among", "ITEM", "Admit only the items given", repeated},
       {"--exclude", "ITEM", "Leave this item out; may be repeated", repeated},
       {"--boost", "CATEGORY=N", "Multiply this category's scores; may be repeated", repeated},
       {"--max-per-category", "N", "At most this many from one category"},
       {"--max-per", "NAME=N", "At most this many with one value of an attribute", repeated},
       {"--pin", "ITEM=N", "Put this item at this position, counted from 1", repeated},
       {"--fields", "NAME,NAME", "Give these attributes, or title, with each item", repeated},
       {"--half-life", "SECONDS", "How soon a view counts for half, with --model trending"},
       {"--fallback", "", "Fill a short list with popular items", negatable},
       {"--placement", "NAME", "Where the answer is shown; it is stored as an impression"},
       {"--adapt", "", "With a placement, learn from what was ignored, and try new items",
        negatable},
       {"--batch", "",
        "Answer one JSON query per line of standard input; the flags above stand in for keys "
        "that a line leaves out",
        boolean},
       {"--all", "", "Write one JSON object with every item's recommendations, for a static site",
        boolean},
       output_flag()});
  return flags;
}

void copy_seen(const Arguments& arguments, Json& options) {
  if (!arguments.has("--seen")) return;
  const std::vector<std::string> words = names_of(arguments, "--seen");
  const bool is_choice = words.size() == 1 && (words[0] == "drop" || words[0] == "keep");
  options["seen"] = is_choice ? Json(words[0]) : Json(words);
}

Json query_of(const Arguments& arguments) {
  Json query = person_query(arguments);
  copy_text(arguments, "--similar-to", query, "similar_to");
  copy_list(arguments, "--together-with", query, "together_with");
  copy_list(arguments, "--rank", query, "rank");
  for (const std::string& score : names_of(arguments, "--rank-scores"))
    query["rank_scores"].push_back(to_number(score, "--rank-scores"));
  copy_seen(arguments, query);
  if (const auto text = arguments.value("--where"))
    query["where"] = to_object(*text, "--where", R"('{"price": {"$lt": 20}}')");
  if (arguments.has("--fields")) query["fields"] = names_of(arguments, "--fields");
  copy_list(arguments, "--category", query, "categories");
  copy_list(arguments, "--among", query, "among");
  copy_list(arguments, "--exclude", query, "exclude");
  for (const auto& [flag, key] : {std::pair{"--k", "k"},
                                  {"--offset", "offset"},
                                  {"--max-per-category", "max_per_category"}}) {
    if (const auto text = arguments.value(flag)) query[key] = to_count(*text, flag);
  }
  if (const auto text = arguments.value("--half-life"))
    query["half_life"] = to_number(*text, "--half-life");
  copy_numbers(arguments, "--boost", query, "boost");
  copy_numbers(arguments, "--max-per", query, "max_per");
  copy_numbers(arguments, "--pin", query, "pin");
  if (arguments.has("--fallback")) query["fallback"] = arguments.is_on("--fallback");
  copy_text(arguments, "--placement", query, "placement");
  if (arguments.has("--adapt")) query["adapt"] = arguments.is_on("--adapt");
  return query;
}

// A mistyped item is no error, and its answer would otherwise pass for a real one.
void explain_if_only_popular(const Arguments& arguments, const Json& hits) {
  const bool only_popular = std::all_of(hits.begin(), hits.end(), [](const Json& hit) {
    const Json& why = hit.at("why");
    const std::string member = why.value("member", "");
    return why.value("fallback", false) || member == "popular" || member == "trending";
  });
  if (hits.empty() || !only_popular) return;
  if (arguments.has("--session") || arguments.has("--similar-to") ||
      arguments.has("--together-with")) {
    tell(
        "These are merely popular. If that is a surprise, check the item's id: "
        "`footpath item-id DB URL`.");
  } else if (arguments.has("--user")) {
    tell("These are merely popular. If that is a surprise, see `footpath profile DB USER`.");
  }
}

std::string score_of(const Json& hit) {
  return fmt::format("{:.4f}", hit.at("score").get<double>());
}

void print_answer(const Json& answer, const std::vector<std::string>& fields) {
  std::vector<Row> rows{{"score", "item"}};
  rows[0].insert(rows[0].end(), fields.begin(), fields.end());
  rows[0].emplace_back("why");
  for (const Json& hit : answer.at("items")) {
    Row& row = rows.emplace_back(Row{score_of(hit), brief(hit.at("item"))});
    for (const std::string& name : fields) {
      const Json value = hit.at("fields").value(name, Json());
      // A price is not rounded, and a year has no comma.
      row.push_back(value.is_number() ? fmt::format("{}", value.get<double>()) : brief(value));
    }
    row.push_back(hit.at("why").value("text", ""));
  }
  if (rows.size() > 1) return print_table(rows);
  tell("Nothing to recommend.");
  if (answer.contains("empty")) tell(brief(answer.at("empty").at("text")));
}

unsigned batch_threads(const Arguments& arguments) {
  const unsigned asked = to_count(arguments.value("--threads").value_or("0"), "--threads");
  return asked != 0 ? asked : std::max(1U, std::thread::hardware_concurrency());
}

void run_recommend(const Arguments& arguments) {
  const bool all = arguments.is_on("--all");
  const bool batch = arguments.is_on("--batch");
  if (all && batch) throw UsageError("--all and --batch cannot be used together");
  if (!all && arguments.has("--output")) throw UsageError("-o goes with --all");
  const std::string query = to_text(query_of(arguments));
  const Database database(arguments);
  if (batch) {
    answer_batch(database, query, batch_threads(arguments));
  } else if (all) {
    Output output(arguments, Output::Content::publishable);
    // The two callbacks share one context.
    struct Context {
      Output& output;
      ProgressBar progress;
    } context{output};
    const auto sink = [](void* self, const char* data, std::size_t size) {
      return Output::json_sink(&static_cast<Context*>(self)->output, data, size);
    };
    const auto step = [](void* self, const char* stage, std::uint64_t done, std::uint64_t total) {
      return ProgressBar::step(&static_cast<Context*>(self)->progress, stage, done, total);
    };
    // A bar would garble JSON that goes to the same terminal.
    output.finish(footpath_recommend_all(database.get(), query.c_str(), sink,
                                         arguments.has("--output") ? +step : nullptr, &context));
  } else {
    print_result(arguments, call(footpath_recommend_json, database.get(), query.c_str(), nullptr),
                 [&](const Json& answer) {
                   print_answer(answer, names_of(arguments, "--fields"));
                   for (const char* key : {"request", "arm"}) {
                     if (answer.contains(key))
                       print_line(fmt::format("{}: {}", key, brief(answer.at(key))));
                   }
                   flush_output();
                   explain_if_only_popular(arguments, answer.at("items"));
                 });
  }
}

Flags audience_flags() {
  return {model_flag(),
          {"--k", "N", "How many users", Flag::Kind::single, "-k"},
          {"--seen", "drop|keep|TYPE,TYPE",
           "Whether to list those who have viewed it; with event types, drop only those",
           Flag::Kind::repeated}};
}

void print_audience(const Json& audience) {
  std::vector<Row> rows{{"score", "user"}};
  for (const Json& one : audience.at("users"))
    rows.push_back({score_of(one), brief(one.at("user"))});
  if (rows.size() > 1) return print_table(rows);
  tell("No one is likely to want it.");
}

void run_audience(const Arguments& arguments) {
  Json options = model_option(arguments);
  if (const auto text = arguments.value("--k")) options["k"] = to_count(*text, "--k");
  copy_seen(arguments, options);
  const Database database(arguments);
  make_private_if_new(stdout);
  print_result(arguments,
               call_with_progress(footpath_audience, database.get(), arguments.operands[1].c_str(),
                                  to_text(options).c_str()),
               print_audience);
}

void run_segment(const Arguments& arguments) {
  const Database database(arguments);
  const Json result =
      call(footpath_segment, database.get(), to_text(person_query(arguments)).c_str());
  const Json& segment = result.at("segment");
  print_result(arguments, result, segment.is_null() ? "none" : segment.dump());
}

}  // namespace

Commands recommend_commands() {
  return {{.name = "recommend",
           .operands = "DB",
           .summary = "Say what a person should see next",
           .details = "Nothing has to be trained. Without --model it uses auto or, if only other "
                      "models are fitted, the last of them. The models trending, newest and "
                      "popular are always there. An unknown user or item is no error.",
           .examples = {"footpath recommend site.db --session / --session /docs/install -k 5",
                        "footpath recommend shop.db --user u1 --category shoes --json",
                        R"(footpath recommend shop.db --where '{"in_stock": true}' --fields price)",
                        "footpath recommend shop.db --together-with sku-17 --max-per brand=2",
                        "footpath recommend news.db --model trending --half-life 3600",
                        R"(echo '{"user": "u1", "k": 3}' | footpath recommend shop.db --batch)",
                        "footpath recommend site.db --all -k 5 -o public/next.json"},
           .flags = recommend_flags,
           .run = run_recommend},
          {.name = "audience",
           .operands = "DB ITEM",
           .least = 2,
           .most = 2,
           .summary = "List the users most likely to want an item",
           .examples = {"footpath audience shop.db sku-17 -k 500 --seen purchase --json"},
           .flags = audience_flags,
           .run = run_audience},
          {.name = "segment",
           .operands = "DB",
           .summary = "Say which of a model's clusters a person belongs to",
           .details = "It prints the number that `footpath clusters` gives, or \"none\".",
           .examples = {"footpath segment site.db --model cbfo --user u1",
                        "footpath segment site.db --model kmeans --session /blog/"},
           .flags = person_flags,
           .run = run_segment}};
}

}  // namespace cli
