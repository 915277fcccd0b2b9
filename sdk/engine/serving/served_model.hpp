// A stored model, loaded and kept in step with the catalogue.
#pragma once

#include <memory>
#include <span>

#include "engine/models/model_parts.hpp"
#include "engine/models/numbering.hpp"
#include "engine/serving/field_index.hpp"
#include "engine/serving/item_mask.hpp"
#include "engine/serving/tail.hpp"
#include "engine/site/catalogue.hpp"
#include "host/model.hpp"
#include "store/models.hpp"

namespace footpath::engine {

// Items are numbered as at the fit. Every other id comes after them, in order and listed or not, so
// that all processes give an item the same number.
class ServedModel {
 public:
  // The catalogue is that of revision `items_revision`. A row without an id has no stored parts.
  ServedModel(const host::Environment& environment, store::Connection& db, store::ModelRow row,
              StoredModel stored, const Catalogue& catalogue, std::int64_t items_revision);

  // Takes in items that were added or changed. No query may be running.
  void follow(store::Connection& db, const Catalogue& catalogue, std::span<const ItemId> changed,
              std::int64_t items_revision);

  [[nodiscard]] const store::ModelRow& row() const { return row_; }
  [[nodiscard]] const host::Model& model() const { return *model_; }
  [[nodiscard]] const host::Model* fallback() const { return fallback_.get(); }
  [[nodiscard]] const Numbering& numbering() const { return numbering_; }
  [[nodiscard]] const ItemMask& servable() const { return servable_; }
  [[nodiscard]] const FieldIndexes& indexes() const { return indexes_; }
  [[nodiscard]] Tail& tail() const { return *tail_; }

 private:
  void load(StoredModel stored);
  void fit_on_nothing();
  void number_through(ItemId id);
  void tell(std::uint32_t number, const host::ItemContent& content, std::string_view name);

  const host::Environment& environment_;
  store::ModelRow row_;
  Numbering numbering_;
  ItemMask servable_;
  FieldIndexes indexes_{numbering_};
  std::unique_ptr<host::Model> model_;
  std::unique_ptr<host::Model> fallback_;
  std::unique_ptr<Tail> tail_;
  std::uint32_t numbered_id_ = 0;  // every id up to this has a number
  std::vector<bool> is_told_;      // by number
  std::int64_t told_revision_;
};

}  // namespace footpath::engine
