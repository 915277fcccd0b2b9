// What the names of event types mean.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "footpath/plugin.h"
#include "settings/settings.hpp"

namespace footpath::sessions {

// In rising order of how much the first four tell.
enum class Meaning : std::uint8_t {
  view,
  like,
  cart,
  purchase,
  dislike,
  cart_removal,
  refund,
  impression
};

// The name by which a type is matched: one for all the spellings of "purchase", "buy" and "order".
std::string main_name(std::string_view type);

struct EventType {
  std::string name = "view";  // as it was given
  std::string main_name = "view";
  std::uint32_t code = FP_TYPE_VIEW;
  Meaning meaning = Meaning::view;
  float weight = 1;
  bool is_known = true;  // by its name, or since it was given a weight
};

// `weights` are those that were set, by folded_name(). They overrule what a name usually means.
EventType event_type(std::string_view name, const std::map<std::string, float>& weights);

// Throws if a name in a query's `seen` looks like a slip. Any other may be a type that has no
// events yet. `types` are those of the stored events.
void check_seen_types(std::span<const std::string> names, std::span<const EventType> types,
                      const Settings& stored);

}  // namespace footpath::sessions
