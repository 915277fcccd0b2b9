#include "options.hpp"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "engine/site/rules.hpp"
#include "evaluate/evaluate.hpp"
#include "ingest/ingest.hpp"
#include "report/report.hpp"

namespace footpath::capi {
namespace {

constexpr std::string_view open_options = R"json([
{"name": "create", "type": "boolean", "default": true, "help": "Create the file if it is missing"},
{"name": "read_only", "type": "boolean", "default": false, "help": "Refuse every change"},
{"name": "durability", "type": "text", "default": "normal", "choices": ["normal", "strict"],
 "help": "With strict, each change also survives a power cut, and waits for the disk"},
{"name": "plugin_paths", "type": "list", "default": [], "help": "More folders of plugins"},
{"name": "threads", "type": "integer", "default": 0, "min": 0, "max": 1024,
 "help": "Threads for importing and fitting; 0 is one for each core"},
{"name": "busy_timeout", "type": "number", "default": 10, "min": 0, "max": 1e6,
 "help": "The seconds to wait for another process's lock"},
{"name": "cache_mb", "type": "number", "default": 64, "min": 0, "max": 1e6,
 "help": "The memory for users' histories and profiles"}
])json";

constexpr std::string_view file_options = R"json([
{"name": "busy_timeout", "type": "number", "default": 10, "min": 0, "max": 1e6,
 "help": "The seconds to wait for another process's lock"}
])json";

constexpr std::string_view results_options = R"json([
{"name": "experiment", "type": "text", "default": "", "help": "Compare this experiment's arms"}
])json";

constexpr std::string_view train_options = R"json([
{"name": "model", "type": "text", "default": "",
 "help": "A plugin, or a stored model to fit again; the default model if empty"},
{"name": "settings", "type": "map", "default": {}, "help": "The plugin's settings"},
{"name": "as", "type": "text", "default": "", "help": "The name to store the model under"},
{"name": "types", "type": "list", "default": [],
 "help": "The event types to learn from, which the model then keeps to; all if empty"},
{"name": "update", "type": "boolean", "default": false,
 "help": "Read only what changed since the last fit"}
])json";

constexpr std::string_view audience_options = R"json([
{"name": "k", "type": "integer", "default": 10, "min": 1, "max": 1000000, "help": "How many users"},
{"name": "model", "type": "text", "default": "", "help": "The model to ask; the default if empty"},
{"name": "seen", "type": "list", "default": ["drop"],
 "help": "Those who have had the item: drop them, keep them, or drop those with these event types"}
])json";

constexpr std::string_view observe_options = R"json([
{"name": "first_line", "type": "integer", "default": 1, "min": 1,
 "help": "The number by which an error names the first line, for a stream that is sent in pieces"}
])json";

constexpr std::string_view export_options = R"json([
{"name": "user", "type": "text", "default": "", "help": "Give all that is held on this user alone"}
])json";

constexpr std::string_view embed_options = R"json([
{"name": "model", "type": "text", "default": "", "help": "Fail unless this model's vectors may join the stored ones"},
{"name": "limit", "type": "integer", "default": 256, "min": 1, "max": 10000, "help": "How many items"},
{"name": "after", "type": "integer", "default": 0, "min": 0, "help": "The next of the call before"}
])json";

constexpr std::string_view model_option = R"json([
{"name": "model", "type": "text", "default": "",
 "help": "A stored model; if empty, the one fitted last of those that can answer"}
])json";

constexpr std::string_view mute_options = R"json([
{"name": "terms", "type": "list", "default": [], "help": "Terms to leave out of the profile"},
{"name": "classes", "type": "list", "default": [], "help": "Classes to leave out of the profile"},
{"name": "muted", "type": "boolean", "default": true, "help": "False takes them back"}
])json";

constexpr std::string_view plugin_options = R"json([
{"name": "plugin_paths", "type": "list", "default": [], "help": "More folders of plugins"}
])json";

constexpr std::string_view check_options = R"json([
{"name": "plugin_paths", "type": "list", "default": [], "help": "More folders of plugins"},
{"name": "settings", "type": "map", "default": {}, "help": "The settings to check the plugin under"}
])json";

constexpr std::string_view pack_options = R"json([
{"name": "kind", "type": "text", "default": "events", "choices": ["events", "items", "ledger", "key", "pilot"],
 "help": "What to send"},
{"name": "parts", "type": "integer", "default": 1, "min": 1, "max": 65536,
 "help": "The number of parcels to share the visitors among"},
{"name": "model", "type": "text", "default": "", "help": "For a pilot: a plugin that offers piloted_sharder/1"},
{"name": "settings", "type": "map", "default": {}, "help": "For a pilot: the plugin's settings"},
{"name": "described_by", "type": "text", "default": "",
 "help": "For a pilot: another database, which has the items' text, attributes and vectors"},
{"name": "types", "type": "list", "default": [], "help": "For a pilot: the event types to learn from; all if empty"}
])json";

constexpr std::string_view count_options = R"json([
{"name": "model", "type": "text", "default": "", "help": "A plugin that can be fitted in shards"},
{"name": "settings", "type": "map", "default": {}, "help": "The plugin's settings"},
{"name": "types", "type": "list", "default": [],
 "help": "The event types to learn from, which the model then keeps to; all if empty"},
{"name": "shards", "type": "integer", "default": 1, "min": 1, "max": 4096,
 "help": "The number of shards"},
{"name": "shard", "type": "integer", "default": -1, "min": -1,
 "help": "The one shard to count, from 0; -1 is all of them"}
])json";

constexpr std::string_view sum_options = R"json([
{"name": "prune", "type": "boolean", "default": false,
 "help": "Keep only what the model needs; for a shard's last sum"}
])json";

constexpr std::string_view merge_options = R"json([
{"name": "as", "type": "text", "default": "",
 "help": "The name to store the model under; the plugin's if empty"}
])json";

const std::map<std::string_view, Settings>& defaults_by_call() {
  static const auto defaults = [] {
    const std::map<std::string_view, std::string_view> declarations{
        {"open", open_options},
        {"restore", file_options},
        {"check", file_options},
        {"import", ingest::import_option_declarations()},
        {"observe_json", observe_options},
        {"export", export_options},
        {"texts_to_embed", embed_options},
        {"profile", model_option},
        {"mute", mute_options},
        {"train", train_options},
        {"audience", audience_options},
        {"clusters", model_option},
        {"plugins", plugin_options},
        {"evaluate", evaluate::option_declarations()},
        {"check_plugin", check_options},
        {"report", report::option_declarations()},
        {"results", results_options},
        {"pack", pack_options},
        {"count_shards", count_options},
        {"sum_shard", sum_options},
        {"merge_shards", merge_options},
    };
    std::map<std::string_view, Settings> all;
    for (const auto& [call, text] : declarations) {
      all.emplace(call, Settings(text, fmt::format("{} option", call)));
    }
    return all;
  }();
  return defaults;
}

}  // namespace

Settings options_for(std::string_view call, const char* json) {
  return defaults_by_call().at(call).with_text(json == nullptr ? "" : json);
}

std::string describe_options() {
  Json all{{"settings", engine::default_settings().declarations()}};
  for (const auto& [call, defaults] : defaults_by_call())
    all[std::string(call)] = defaults.declarations();
  return to_text(all);
}

}  // namespace footpath::capi
