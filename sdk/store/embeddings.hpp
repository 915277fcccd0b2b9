// Vectors that a named model makes from items' text: which are due, and storing them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/connection.hpp"
#include "store/records.hpp"

namespace footpath::store {

struct TextToEmbed {
  ItemId id = ItemId::none;
  std::string item;
  std::string text;  // the start of the title and the text
  std::int64_t revision = 0;
};

// Of items whose text has no vector or has changed since it got one, by id.
std::vector<TextToEmbed> texts_to_embed(Connection& db, std::int64_t after, std::int64_t limit);
std::int64_t count_texts_to_embed(Connection& db);

// Stores each change's vector if its item's text is still of its revision, and counts those.
std::int64_t put_embeddings(Connection& db, std::span<const ItemChange> changes,
                            std::span<const std::int64_t> revisions, std::string_view model);

}  // namespace footpath::store
