#include "evaluate/evaluate.hpp"

namespace footpath::evaluate {

std::string_view option_declarations() {
  return R"json([
{"name": "models", "type": "list", "default": [],
 "help": "Plugins or stored models, each as NAME or NAME:KEY=VALUE,...; if empty, all of them"},
{"name": "settings", "type": "map", "default": {},
 "help": "Settings, each for the models that have it"},
{"name": "sweep", "type": "map", "default": {},
 "help": "Settings with a list of values each; every combination is tried"},
{"name": "protocol", "type": "text", "default": "replay",
 "choices": ["replay", "next", "last", "halves", "cart", "next-order"],
 "help": "Replay the latest events, or predict each view of a session, its last view, its second half, the rest of a cart, or a whole order; the default is cart for orders, and next without times or in folds"},
{"name": "split", "type": "text", "default": "time", "choices": ["time", "folds"],
 "help": "Hold out the latest sessions, or each of several random folds in turn"},
{"name": "test_share", "type": "number", "default": 0.2, "min": 0.001, "max": 0.999,
 "help": "The share of sessions, or for replay of views, that a split by time holds out"},
{"name": "folds", "type": "integer", "default": 10, "min": 2, "max": 100,
 "help": "The number of folds; setting it chooses the split in folds"},
{"name": "k", "type": "integer", "default": 20, "min": 1, "max": 10000,
 "help": "The items in each answer; halves takes 5, and replay, cart and next-order 10, unless this is set"},
{"name": "seen", "type": "text", "default": "keep", "choices": ["keep", "drop"],
 "help": "Whether viewed items may be offered; replay, halves and cart drop them unless this is set"},
{"name": "fallback", "type": "boolean", "default": true,
 "help": "Fill short answers with popular items; halves does not unless this is set"},
{"name": "history", "type": "boolean", "default": false,
 "help": "Ask as the session's user, with their earlier sessions; replay and next-order always do"},
{"name": "max_queries", "type": "integer", "default": 200000, "min": 0,
 "help": "Past this many queries, ask a random sample of the test sessions; 0 is no limit"},
{"name": "seed", "type": "integer", "default": 0, "min": 0,
 "help": "Decides the folds and the sample"}
])json";
}

Settings default_options() { return {option_declarations(), "evaluate option"}; }

}  // namespace footpath::evaluate
