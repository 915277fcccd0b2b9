#include "store/embeddings.hpp"

#include "store/items.hpp"
#include "store/vectors.hpp"

namespace footpath::store {

std::vector<TextToEmbed> texts_to_embed(Connection& db, std::int64_t after, std::int64_t limit) {
  constexpr int most_characters = 8192;  // a text may have 16 MiB, and encoders read only its start
  std::vector<TextToEmbed> texts;
  for (Rows rows = db.query("SELECT id, name, substr(coalesce(title || char(10) || text, title,"
                            " text), 1, ?), text_revision FROM items_to_embed"
                            " WHERE id > ? ORDER BY id LIMIT ?",
                            most_characters, after, limit);
       rows.next();) {
    texts.push_back({static_cast<ItemId>(rows.integer(0)), std::string(rows.text(1)),
                     std::string(rows.text(2)), rows.integer(3)});
  }
  return texts;
}

std::int64_t count_texts_to_embed(Connection& db) {
  return db.integer("SELECT count(*) FROM items_to_embed");
}

std::int64_t put_embeddings(Connection& db, std::span<const ItemChange> changes,
                            std::span<const std::int64_t> revisions, std::string_view model) {
  check_vectors(db, changes, model);
  const std::int64_t revision = advance_items_revision(db);
  std::int64_t stored = 0;
  for (std::size_t at = 0; at < changes.size(); ++at) {
    const auto id = static_cast<ItemId>(
        db.integer("SELECT id FROM items_to_embed WHERE name = ? AND text_revision = ?",
                   changes[at].item, revisions[at]));
    if (id == ItemId::none) continue;
    put_vector(db, id, changes[at].vector.value_or(""), revision, model);
    // Also if the new text gave the same vector, which would otherwise stay due for ever.
    db.run(
        "UPDATE items SET revision = ?1, content_revision = ?1, vector_revision = ?1 WHERE id = ?2",
        revision, id);
    ++stored;
  }
  return stored;
}

}  // namespace footpath::store
