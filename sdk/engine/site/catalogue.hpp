// All that the engine keeps in memory of the items: everything but their long text and vectors.
#pragma once

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/site/rules.hpp"
#include "engine/site/schedule.hpp"
#include "host/view.hpp"
#include "sessions/sessions.hpp"
#include "store/items.hpp"

namespace footpath::engine {

using store::ItemId;

// The type of a value, or of a list's elements.
enum class ValueType : std::uint8_t { boolean, number, text };

class Catalogue {
 public:
  struct Category {
    std::string_view name;
    tsl::robin_set<ItemId> items;
  };

  struct Attribute {
    std::string_view name;
    std::array<std::size_t, 3> item_counts{};  // by ValueType
  };

  struct Value {
    const Attribute* attribute = nullptr;
    store::AttributeValue content;
  };

  // What every hit reads comes first, so that one prefetch brings it.
  struct Item {
    std::string name;       // empty if the id is not listed
    bool eligible = false;  // it is servable whenever its dates allow
    bool servable = false;
    bool declared = false;
    bool deleted = false;
    bool has_events = false;
    // Its id may be private: it is never given out, and no model sees its words.
    bool held_back = false;
    std::uint16_t vector_size = 0;
    std::string title;
    std::vector<Category*> categories;
    std::vector<Value> attributes;  // in order of name
    std::int64_t content_revision = 0;
    std::int64_t text_revision = 0;
    std::int64_t vector_revision = 0;
    store::ItemDates dates;
  };

  Catalogue() = default;
  Catalogue(const Catalogue&) = delete;
  Catalogue& operator=(const Catalogue&) = delete;
  ~Catalogue() = default;

  // Reads the items that changed after a revision, and applies everyone's dates at the site's time.
  // Gives the ids of those that either may have changed, in ascending order.
  std::vector<ItemId> refresh(store::Connection& db, std::int64_t after, const Rules& rules,
                              std::int64_t replay_time);
  // Whether no item has been published, or has expired, since the last refresh.
  [[nodiscard]] bool is_on_schedule(std::int64_t replay_time) const {
    return schedule_.holds_at(schedule_time(replay_time));
  }
  void clear();

  [[nodiscard]] ItemId find(std::string_view name) const;  // ItemId::none if unknown
  [[nodiscard]] bool lists(ItemId id) const;
  // Both are false for an item that was erased, which a model may still have a number for.
  [[nodiscard]] bool serves(ItemId id) const { return lists(id) && (*this)[id].servable; }
  [[nodiscard]] bool may_name(ItemId id) const { return lists(id) && !(*this)[id].held_back; }
  // Throws if the file names an item that it does not list.
  [[nodiscard]] const Item& operator[](ItemId id) const;
  // Starts to fetch an item, so that the waits for several overlap.
  void prefetch(ItemId id) const {
    const auto index = static_cast<std::size_t>(id);
    if (index < items_.size()) __builtin_prefetch(&items_[index]);
  }
  [[nodiscard]] const Category* find_category(std::string_view name) const;
  [[nodiscard]] const Attribute* find_attribute(std::string_view name) const;
  // Both list those that some item has.
  [[nodiscard]] std::vector<std::string> category_names() const;
  [[nodiscard]] std::vector<std::string> attribute_names() const;
  [[nodiscard]] std::span<const sessions::PageFacts> pages() const { return pages_; }

  [[nodiscard]] std::vector<ItemId> by_id() const;
  [[nodiscard]] std::vector<ItemId> by_name() const;

  [[nodiscard]] std::unique_ptr<host::ItemContent> content(store::Connection& db, ItemId id) const;
  // What is known of an item without reading the file, and this text.
  [[nodiscard]] std::unique_ptr<host::ItemContent> content(ItemId id,
                                                           store::ItemText text = {}) const;

 private:
  void set_categories(ItemId id, Item& item, const std::vector<std::string>& names);
  void set_attributes(Item& item, store::Attributes attributes);

  std::deque<Item> items_;  // by id; a deque, so that the names stay where `ids_` points
  std::vector<sessions::PageFacts> pages_;
  // With stored hashes, growing and probing seldom have to fetch a name.
  tsl::robin_map<std::string_view, ItemId, std::hash<std::string_view>, std::equal_to<>,
                 std::allocator<std::pair<std::string_view, ItemId>>, /*StoreHash=*/true>
      ids_;
  std::map<std::string, Category, std::less<>> categories_;
  std::map<std::string, Attribute, std::less<>> attributes_;
  Schedule schedule_;
};

}  // namespace footpath::engine
