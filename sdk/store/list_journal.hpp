// What imported lists of items and users replaced, so that it can be put back.
//
// Undoing restores a field unless someone has given it since: the application, whose word stands,
// or a later list, which then takes over the duty to restore it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "store/connection.hpp"
#include "store/records.hpp"

namespace footpath::store {

struct Lists {
  std::vector<ItemChange> items;
  std::vector<UserChange> users;
};

// Stores them as part of an import, and drops the oldest imports' records if there are too many.
void put_lists(Connection& db, std::int64_t import, const Lists& lists);

// For changes that are no import's.
void keep_from_undoing(Connection& db, std::span<const ItemChange> changes);
void keep_from_undoing(Connection& db, std::span<const UserChange> changes);

struct RestoredLists {
  std::int64_t items = 0;
  std::int64_t users = 0;
  bool were_too_old = false;
  std::vector<std::int64_t> heirs;  // the later imports that took something over
};

RestoredLists undo_lists(Connection& db, std::int64_t import);

// For an item that is deleted, and a user who is erased or merged.
void drop_replaced_item(Connection& db, std::string_view item);
void drop_replaced_user(Connection& db, std::string_view user);
// For a change of models, after which no undoing may bring back a vector.
void drop_replaced_vectors(Connection& db);

}  // namespace footpath::store
