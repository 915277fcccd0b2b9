// Items: their ids, flags, categories, attributes, dates and text. Vectors are in vectors.hpp.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/attributes.hpp"
#include "store/connection.hpp"
#include "store/records.hpp"

namespace footpath::store {

struct ItemRow {
  ItemId id = ItemId::none;
  std::string_view name;
  std::vector<std::string> categories;
  std::int64_t content_revision = 0;  // when anything that plugins see of it last changed
  bool withdrawn = false;  // hidden, unavailable, deleted, or lately answered with 404 or 410
  bool deleted = false;
  bool in_log = false;
  bool declared = false;      // by a list of items or pages, or by the application
  bool only_in_logs = false;  // neither declared, nor named by any other event
  std::size_t visitors = 0;   // up to Visitors::capacity
  ItemDates dates;
  std::string_view title;
  Attributes attributes;
  std::int64_t text_revision = 0;
  bool has_events = false;
  std::uint32_t vector_size = 0;
  std::int64_t vector_revision = 0;
};

struct ItemText {
  std::string title;
  std::string text;
};

// Visits the listed items that changed after a revision.
void for_each_item(Connection& db, std::int64_t after, const std::function<void(ItemRow&)>& visit);
ItemText read_item_text(Connection& db, ItemId item);
AttributeCounts count_attributes(Connection& db);

enum class Content : std::uint8_t { text, vector };

// Of the items that have such content, whether most, and at least so many, got it after a revision.
bool is_mostly_newer(Connection& db, Content content, std::int64_t items_revision,
                     std::int64_t at_least = 1);

// ItemId::none unless the item is listed.
ItemId find_item(Connection& db, std::string_view name);
std::string item_name(Connection& db, ItemId item);
bool is_declared(Connection& db, ItemId item);
bool has_events(Connection& db, std::string_view item);
std::string any_declared_item(Connection& db);  // or ""
bool any_declared_item_has_events(Connection& db);
// Gives the name an id, but does not list the item.
ItemId reserve_item(Connection& db, std::string_view name);
// The same for many, fastest if they are sorted.
std::vector<ItemId> reserve_items(Connection& db, std::span<const std::string_view> names);
// The ids that the names have, listed or not, or else ItemId::none.
std::vector<ItemId> reserved_items(Connection& db, std::span<const std::string_view> names);
// Gives the name an id, and lists the item as one that the application has named.
ItemId list_item(Connection& db, std::string_view name);
std::int64_t advance_items_revision(Connection& db);

void put_items(Connection& db, std::span<const ItemChange> changes);
void delete_items(Connection& db, std::span<const std::string> names);
// Returns whether it was erased. If it was hidden or deleted, a hash of its name remembers that.
bool erase_if_undeclared(Connection& db, ItemId item);

}  // namespace footpath::store
