#include "engine/serving/filters.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/serving/where.hpp"

namespace footpath::engine {
namespace {

EmptyCause blame_categories(const std::vector<std::string>& wanted, const Catalogue& catalogue) {
  constexpr std::size_t most_tried = 8;
  const std::string* recased = nullptr;
  const std::vector<std::string> known = catalogue.category_names();
  for (const std::string& name : std::span(wanted).first(std::min(wanted.size(), most_tried))) {
    if (std::ranges::binary_search(known, name)) continue;
    const auto found = std::ranges::find_if(
        known, [&](const std::string& other) { return is_other_case(name, other); });
    if (recased == nullptr && found != known.end()) recased = &*found;
  }
  const bool is_unknown = wanted.size() == 1 && !std::ranges::binary_search(known, wanted[0]);
  const std::string text = is_unknown
                               ? "No item has the category \"" + store::shortened(wanted[0]) + '"'
                               : "No item is left that has one of \"categories\"";
  return {.filter = "categories", .text = text + sentence_end(recased)};
}

// A mask that remembers which filter took its last item.
class Filtering {
 public:
  Filtering(const Query& query, const PluginQuery& person, const QueryItems& items)
      : query_(query),
        person_(person),
        items_(items),
        mask_(query.rank ? listed_and_pinned() : items.served().servable()),
        has_items_(mask_.any()) {
    if (query.rank && !has_items_) empty_ = {.filter = "rank", .text = "\"rank\" lists no item."};
  }

  Admitted run() && {
    apply_stated();
    Admitted admitted;
    if (query_.rank) {
      admitted.unranked = mask_;
      has_items_ = false;  // whatever is left now is returned
      mask_.resize(items_.served().numbering().size());
      mask_.keep_only(items_.served().servable());
    }
    remove_barred();
    for (const auto& [name, position] : query_.pins) {
      const std::uint32_t item = items_.number(name);
      const bool is_listed = items_.place(item) != FP_NONE;
      if ((is_listed ? admitted.unranked : mask_).has(item))
        admitted.pins.push_back({position, item});
      mask_.remove(item);
      admitted.unranked.remove(item);
    }
    std::ranges::sort(admitted.pins, {}, &Pin::position);
    if (!query_.rank && !query_.seen_types) remove_seen();
    admitted.unranked.remove_all(mask_);
    admitted.allowed = std::move(mask_);
    admitted.empty = std::move(empty_);
    return admitted;
  }

 private:
  [[nodiscard]] ItemMask listed_and_pinned() const {
    ItemMask mask(items_.size());
    for (const std::uint32_t item : items_.listed()) mask.add(item);
    for (const auto& [name, position] : query_.pins) {
      const std::uint32_t item = items_.number(name);
      if (items_.served().servable().has(item)) mask.add(item);
    }
    return mask;
  }

  // Those that the caller spelled out. They hold for pinned and listed items too.
  void apply_stated() {
    if (query_.among) {
      ItemMask among(mask_.size());
      for (const std::string& name : *query_.among) among.add(items_.number(name));
      mask_.keep_only(among);
      blame("among", "No item in \"among\" can be served.");
    }
    if (query_.categories) {
      keep_categories(*query_.categories);
      if (ran_out()) empty_ = blame_categories(*query_.categories, items_.catalogue());
    }
    for (const Condition& clause : query_.where.parts) {
      keep_matching(clause, items_, mask_);
      if (ran_out()) empty_ = blame_clause(clause, items_);
    }
    for (const std::string& name : query_.exclude) mask_.remove(items_.number(name));
    blame("exclude", "Every item that is left is in \"exclude\".");
    if (query_.seen_types) remove_seen();
  }

  void keep_categories(const std::vector<std::string>& names) {
    ItemMask members(mask_.size());
    const Numbering& numbering = items_.served().numbering();
    for (const std::string& name : names) {
      const Catalogue::Category* category = items_.catalogue().find_category(name);
      if (category == nullptr) continue;
      for (const ItemId item : category->items) members.add(numbering.number(item));
    }
    mask_.keep_only(members);
  }

  void remove_barred() {
    if (!query_.similar_to.empty()) mask_.remove(items_.number(query_.similar_to));
    blame("similar_to", "The only item that is left is that of \"similar_to\".");
    for (const std::string& name : query_.together_with) mask_.remove(items_.number(name));
    blame("together_with", "Every item that is left is in \"together_with\".");
    for (const ItemId item : person_.refused()) mask_.remove(items_.number(item));
    blame("user", "The user has turned down every item that is left.");
  }

  void remove_seen() {
    person_.remove_seen(query_, mask_);
    blame("seen", R"(Every item that is left has been seen; "seen": "keep" offers those too.)");
  }

  bool ran_out() {
    if (!has_items_ || mask_.any()) return false;
    has_items_ = false;
    return true;
  }

  void blame(const char* filter, const char* text) {
    if (ran_out()) empty_ = {.filter = filter, .text = text};
  }

  const Query& query_;
  const PluginQuery& person_;
  const QueryItems& items_;
  ItemMask mask_;
  bool has_items_;
  std::optional<EmptyCause> empty_;
};

}  // namespace

Admitted apply_filters(const Query& query, const PluginQuery& person, const QueryItems& items) {
  return Filtering(query, person, items).run();
}

}  // namespace footpath::engine
