#include "evaluate/plan.hpp"

#include <algorithm>
#include <array>

#include "error/error.hpp"

namespace footpath::evaluate {
namespace {

bool is_in_folds(const Settings& options) {
  return options.was_set("split") ? options.text("split") == "folds" : options.was_set("folds");
}

std::string protocol_name(const Settings& options) {
  const bool rules_out_replay =
      is_in_folds(options) || (options.was_set("history") && !options.flag("history"));
  if (options.text("protocol") != "replay" || !rules_out_replay) return options.text("protocol");
  if (!options.was_set("protocol")) return "next";
  throw Error(Code::invalid_argument,
              R"(the protocol "replay" splits by time and asks with the user's history; )"
              R"(for folds, or no history, use "next")");
}

Protocol chosen_protocol(const Settings& options) {
  const std::array all{replay_protocol(), next_item_protocol(), last_item_protocol(),
                       halves_protocol(), cart_protocol(),      next_order_protocol()};
  Protocol protocol = *std::ranges::find(all, protocol_name(options), &Protocol::name);
  if (options.was_set("k")) protocol.k = options.integer("k");
  if (options.was_set("seen")) protocol.keep_seen = options.text("seen") == "keep";
  if (options.was_set("fallback")) protocol.fallback = options.flag("fallback");
  return protocol;
}

std::uint32_t chosen_folds(const Settings& options) {
  const bool in_folds = is_in_folds(options);
  if (options.was_set(in_folds ? "test_share" : "folds")) {
    throw Error(Code::invalid_argument,
                R"("test_share" is for a split by time and "folds" for a split in folds; )"
                "give only the one that fits the split");
  }
  return in_folds ? options.integer("folds") : 0;
}

}  // namespace

Plan::Plan(const Settings& options)
    : protocol(chosen_protocol(options)),
      history(protocol.needs_history || options.flag("history")),
      folds(chosen_folds(options)),
      test_share(options.number("test_share")),
      max_queries(options.integer("max_queries")),
      seed(options.integer("seed")) {}

}  // namespace footpath::evaluate
