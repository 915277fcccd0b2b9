#include "engine/serving/why.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <tuple>

#include "engine/models/model_parts.hpp"
#include "sessions/event_types.hpp"
#include "text/ascii.hpp"

namespace footpath::engine {
namespace {

// As in "you added X to your cart".
struct Verb {
  std::string_view type;
  std::string_view before;
  std::string_view after;
};

constexpr auto verbs = std::to_array<Verb>({
    {"view", "viewed"},         {"purchase", "bought"},     {"cart", "added", " to your cart"},
    {"like", "liked"},          {"click", "viewed"},        {"rate", "rated"},
    {"rating", "rated"},        {"review", "reviewed"},     {"read", "read"},
    {"watch", "watched"},       {"play", "played"},         {"listen", "listened to"},
    {"share", "shared"},        {"download", "downloaded"}, {"comment", "commented on"},
    {"save", "saved"},          {"bookmark", "saved"},      {"wishlist", "saved"},
    {"addtowishlist", "saved"},
});

Verb verb_for(std::string_view type) {
  const auto* found = std::ranges::find(verbs, type, &Verb::type);
  if (found == verbs.end())
    found = std::ranges::find(verbs, sessions::main_name(type), &Verb::type);
  return found == verbs.end() ? Verb{type, "showed interest in"} : *found;
}

std::string joined(std::initializer_list<std::string_view> parts) {
  std::size_t size = 0;
  for (const std::string_view part : parts) size += part.size();
  std::string text;
  text.reserve(size);
  for (const std::string_view part : parts) text += part;
  return text;
}

// Empty unless it is text.
std::string_view plugin_text(const Json& more, const char* key) {
  const auto found = more.find(key);
  if (found == more.end()) return {};
  const Json& value = found->is_array() && !found->empty() ? found->front() : *found;
  return value.is_string() ? std::string_view(value.get_ref<const std::string&>()) : "";
}

// Customers read the sentence, and other attributes may be the shop's secrets, such as a supplier.
constexpr auto public_attributes = std::to_array<std::string_view>(
    {"category", "categories", "brand", "brands", "author", "authors", "artist", "artists", "genre",
     "genres", "director", "publisher", "series", "color", "colour", "cuisine", "topic"});

std::string attribute_sentence(const Json& more) {
  const std::string name = lowered(plugin_text(more, "attribute"));
  const std::string_view value = plugin_text(more, "value");
  if (!value.empty() && std::ranges::count(public_attributes, name) > 0) {
    return "Because you like " + store::shortened(value);
  }
  const auto given = more.find("value");
  const bool is_range = value.empty() && (given == more.end() || !given->is_boolean());
  return is_range && name == "price" ? "In your usual price range" : "Like what you usually choose";
}

struct Reason {
  std::string_view code;
  std::string text;
};

// The item that accounts for a hit.
struct Cause {
  const Catalogue::Item* item = nullptr;  // null if there is none that may be a reason
  std::string_view type;
};

bool is_about_items(const fp_query& query) {
  return (query.flags & (FP_QUERY_SIMILAR | FP_QUERY_TOGETHER)) != 0;
}

// Whether the hit is its own reason, as the person has had it.
bool is_again(const Shortlist::Entry& entry, const Asked& asked) {
  return asked.person.may_be_offered_again() && !is_about_items(asked.query) &&
         entry.source != Shortlist::Source::pinned && entry.source != Shortlist::Source::listed &&
         !asked.person.type_of(asked.items.served().numbering()[entry.hit.item]).empty();
}

Cause cause_of(std::uint32_t item, const Asked& asked) {
  if (item == FP_NONE) return {};
  const ItemId id = asked.items.served().numbering()[item];
  const Catalogue& catalogue = asked.items.catalogue();
  if (!catalogue.lists(id) || !catalogue[id].eligible ||
      std::ranges::binary_search(asked.person.refused(), id))
    return {};
  const std::string_view type = asked.person.type_of(id);
  // Such as a purchase that was returned.
  if (type.empty() && !is_about_items(asked.query)) return {};
  return {&catalogue[id], type};
}

Reason reason_again(std::string_view type) {
  const Verb verb = verb_for(type);
  return {"again", joined({"You ", verb.before, " this", verb.after, " before"})};
}

Reason reason_from(const Cause& cause, std::uint32_t flags) {
  const std::string label =
      store::shortened(cause.item->title.empty() ? cause.item->name : cause.item->title);
  if ((flags & FP_QUERY_SIMILAR) != 0) return {"similar", joined({"Similar to ", label})};
  if ((flags & FP_QUERY_TOGETHER) != 0) return {"together", joined({"Often bought with ", label})};
  const Verb verb = verb_for(cause.type);
  return {"history", joined({"Because you ", verb.before, " ", label, verb.after})};
}

bool is_popular(const fp_hit& hit, const Asked& asked) {
  if (hit.cause != FP_NONE) return false;
  const auto counts_views = [](std::string_view plugin) {
    return plugin == fallback_plugin || plugin == yardstick_plugin;
  };
  return counts_views(asked.items.served().row().plugin) ||
         (hit.member == nullptr ? is_impersonal(asked.query) : counts_views(hit.member));
}

Reason reason_for(const Shortlist::Entry& entry, const Cause& cause, const Json& more,
                  const Asked& asked) {
  const auto popular = [] { return Reason{"popular", "Popular now"}; };
  const auto other = [] { return Reason{"other", "You might also like this"}; };
  switch (entry.source) {
    case Shortlist::Source::popular:
      // A model that stands in for the fallback may also offer what nobody has viewed.
      return asked.items.served().fallback() != nullptr || is_popular(entry.hit, asked) ? popular()
                                                                                        : other();
    case Shortlist::Source::unviewed:
      return other();
    case Shortlist::Source::listed:
      return {"listed", "Among your results"};
    case Shortlist::Source::pinned:
      return {"pinned", "Featured"};
    case Shortlist::Source::explored:
      return {"explore", "Something new"};
    case Shortlist::Source::model:
      break;
  }
  const std::string_view given = plugin_text(more, "reason");
  if (given == "new") return {given, "Recently added"};
  if (given == "attribute") return {given, attribute_sentence(more)};
  if (given == "popular" || is_popular(entry.hit, asked)) return popular();
  const std::uint32_t flags = asked.query.flags;
  if (cause.item != nullptr) return reason_from(cause, flags);
  if (is_impersonal(asked.query) || (flags & FP_QUERY_TOGETHER) != 0) return other();
  if ((flags & FP_QUERY_SIMILAR) != 0) {
    return entry.hit.cause == FP_NONE ? other() : Reason{"similar", "Similar to this item"};
  }
  if (const std::string_view term = plugin_text(more, "terms"); !term.empty()) {
    return {"topic", "Matches your interest in " + store::shortened(term)};
  }
  return {"personal", "Recommended for you"};
}

}  // namespace

bool is_impersonal(const fp_query& query) {
  const fp_sessions& visits = *query.visits;
  return visits.starts[visits.count] == 0 && visits.search_starts == nullptr &&
         query.profile.size == 0 && *query.registration == '\0';
}

bool share_why(const Shortlist::Entry& one, const Shortlist::Entry& other, const Asked& asked) {
  const auto basis = [](const Shortlist::Entry& entry) {
    const fp_hit& hit = entry.hit;
    return std::tuple(hit.cause, hit.member, hit.group, entry.source, entry.boost);
  };
  return basis(one) == basis(other) && !is_again(one, asked) && !is_again(other, asked);
}

std::string why_of(const Shortlist::Entry& entry, const Json& more, const Asked& asked) {
  constexpr std::size_t usual_size = 192;
  const bool is_fallback =
      entry.source == Shortlist::Source::popular || entry.source == Shortlist::Source::unviewed;
  const fp_hit& hit = entry.hit;
  const bool again = is_again(entry, asked);
  const Cause cause = cause_of(again ? hit.item : hit.cause, asked);
  const Reason reason = again ? reason_again(cause.type) : reason_for(entry, cause, more, asked);
  const auto is_hosts = [&](std::string_view key) {
    return key == "model" ||
           (again && (key == "reason" || key == "text" || key == "item" || key == "type"));
  };

  fp::Json why;
  why.reserve(usual_size);
  why.begin_object().field("model", is_fallback
                                        ? std::string_view(fallback_plugin)
                                        : std::string_view(asked.items.served().row().name));
  const auto add = [&](const char* key, const auto& value) {
    if (!more.contains(key) || is_hosts(key)) why.field(key, value);
  };
  if (is_fallback) add("fallback", true);
  if (hit.member != nullptr) add("member", hit.member);
  if (cause.item != nullptr) add("item", cause.item->name);
  if (cause.item != nullptr && !cause.type.empty()) add("type", cause.type);
  if (hit.group != FP_NONE) add("group", hit.group);
  if (entry.boost != 1 && !is_fallback) add("boost", entry.boost);
  add("reason", reason.code);
  add("text", reason.text);
  if (more.is_object()) {
    for (const auto& [key, value] : more.get_ref<const Json::object_t&>()) {
      if (!is_hosts(key)) why.key(key).raw(to_text(value));
    }
  }
  return why.end_object().take();
}

}  // namespace footpath::engine
