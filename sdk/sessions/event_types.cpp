#include "sessions/event_types.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "error/error.hpp"

namespace footpath::sessions {
namespace {

struct KnownType {
  Meaning meaning;
  float weight;
  std::array<std::string_view, 12> names;  // folded, the main one first
};

// The names are those of Google Analytics, Segment, Shopify, Gorse, Amazon Personalize and public
// data sets.
constexpr auto known_types = std::to_array<KnownType>({
    {Meaning::view,
     1,
     {"view", "viewed", "pageview", "viewitem", "productview", "productviewed", "viewedproduct",
      "page"}},
    {Meaning::view, 1, {"click", "clicked", "selectitem", "productclicked", "selectpromotion"}},
    {Meaning::view, 1, {"conversion"}},
    {Meaning::view, 1, {"read"}},
    {Meaning::view, 1, {"watch", "watched"}},
    {Meaning::view, 1, {"rating", "rate", "rated", "productreviewed"}},
    {Meaning::view, 1, {"search", "searched", "productssearched", "viewsearchresults"}},
    {Meaning::view, 1, {"viewcart", "cartviewed", "addshippinginfo", "addpaymentinfo"}},
    {Meaning::like, 2, {"like", "liked", "favorite", "favourite", "thumbsup", "upvote", "star"}},
    {Meaning::like, 2, {"wishlist", "addtowishlist", "addedtowishlist", "productaddedtowishlist"}},
    {Meaning::cart,
     3,
     {"cart", "addtocart", "addedtocart", "addcart", "cartadd", "addtobasket", "addtobag",
      "productadded", "productaddedtocart", "addedproduct", "wishlistproductaddedtocart"}},
    {Meaning::cart, 3, {"begincheckout", "checkoutstarted"}},
    {Meaning::purchase,
     5,
     {"purchase", "purchased", "transaction", "order", "ordered", "buy", "bought", "ordercompleted",
      "completedorder", "orderplaced", "placedorder", "checkoutcompleted"}},
    {Meaning::dislike, -1, {"dislike", "disliked", "notinterested", "thumbsdown", "downvote"}},
    {Meaning::cart_removal,
     0,
     {"removefromcart", "removedfromcart", "removecart", "cartremove", "removefrombasket",
      "removefrombag", "productremoved", "productremovedfromcart", "removedproduct"}},
    {Meaning::refund,
     0,
     {"return", "returned", "refund", "refunded", "orderreturned", "orderrefunded",
      "ordercancelled", "ordercanceled", "productreturned"}},
    {Meaning::impression,
     0,
     {"impression", "impressions", "productimpression", "itemimpression", "shown", "viewitemlist",
      "productlistviewed", "productlistfiltered", "viewpromotion"}},
    {Meaning::impression, 0, {"removefromwishlist", "productremovedfromwishlist"}},
});

const KnownType* find_known(std::string_view folded) {
  if (folded.empty()) return nullptr;
  for (const KnownType& known : known_types) {
    if (std::ranges::count(known.names, folded) > 0) return &known;
  }
  return nullptr;
}

Meaning meaning_at_weight(Meaning usual, float weight) {
  if (weight < 0) return Meaning::dislike;
  if (usual <= Meaning::purchase) return usual;
  if (weight > 0) return Meaning::view;
  return usual == Meaning::dislike ? Meaning::impression : usual;
}

// A slip adds, drops or changes a letter, or swaps two.
bool is_within_slips(std::string_view one, std::string_view other, int slips) {
  const auto same = static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
  one.remove_prefix(same);
  other.remove_prefix(same);
  if (one.empty() || other.empty()) return std::ssize(one) + std::ssize(other) <= slips;
  if (slips == 0) return false;
  const auto after = [&](std::size_t of_one, std::size_t of_other) {
    return is_within_slips(one.substr(of_one), other.substr(of_other), slips - 1);
  };
  const bool is_swap =
      one.size() > 1 && other.size() > 1 && one[0] == other[1] && one[1] == other[0];
  return after(1, 0) || after(0, 1) || after(1, 1) || (is_swap && after(2, 2));
}

// Stricter than suggest(), since "review" is no slip for "view", nor "unfavorite" for "favorite".
bool is_slip_for(std::string_view name, std::string_view known) {
  constexpr std::size_t long_name = 8;
  if (known.empty()) return false;
  return is_within_slips(name, known, name.size() >= long_name && name[0] == known[0] ? 2 : 1);
}

}  // namespace

std::string main_name(std::string_view type) {
  std::string folded = folded_name(type);
  if (const KnownType* known = find_known(folded)) folded = known->names.front();
  return folded;
}

EventType event_type(std::string_view name, const std::map<std::string, float>& weights) {
  const std::string folded = folded_name(name);
  EventType type{std::string(name), main_name(name), fp_type_code(folded.c_str())};
  if (const KnownType* known = find_known(folded)) {
    type.meaning = known->meaning;
    type.weight = known->weight;
  }
  if (type.meaning == Meaning::purchase) type.code = FP_TYPE_PURCHASE;
  const auto set = weights.find(weights.contains(folded) ? folded : type.main_name);
  type.is_known = set != weights.end() || find_known(folded) != nullptr;
  if (set != weights.end()) {
    type.weight = set->second;
    type.meaning = meaning_at_weight(type.meaning, type.weight);
    // An application's own type that weighs more than a view, such as "share", is approval.
    if (type.meaning == Meaning::view && type.weight > 1 && type.main_name != "view") {
      type.meaning = Meaning::like;
    }
  }
  return type;
}

void check_seen_types(std::span<const std::string> names, std::span<const EventType> types,
                      const Settings& stored) {
  for (const std::string& name : names) {
    const std::string folded = folded_name(name);
    if (find_known(folded) != nullptr ||
        std::ranges::count(types, folded, &EventType::main_name) > 0)
      continue;
    if (name == "keep" || name == "drop") {
      throw Error(Code::invalid_argument,
                  fmt::format(R"(in "seen", "{}" stands alone, not in a list of types)", name));
    }
    std::vector<std::string> known;
    for (const auto& [type, weight] : stored.map("event_weights"))
      known.push_back(folded_name(type));
    if (std::ranges::count(known, folded) > 0) continue;
    known.insert(known.end(), {"keep", "drop"});
    for (const EventType& type : types) known.push_back(type.main_name);
    for (const KnownType& type : known_types)
      known.insert(known.end(), type.names.begin(), type.names.end());
    const auto meant = std::ranges::find_if(
        known, [&](const std::string& one) { return is_slip_for(folded, one); });
    if (meant == known.end()) continue;
    throw Error(Code::invalid_argument,
                fmt::format(R"(no event has the type "{}" in "seen"; did you mean "{}"? )"
                            "If it is a type of your own, name it in the setting event_weights",
                            name, *meant));
  }
}

}  // namespace footpath::sessions
