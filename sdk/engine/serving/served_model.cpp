#include "engine/serving/served_model.hpp"

#include <fmt/core.h>

#include <mutex>

#include "store/vectors.hpp"

namespace footpath::engine {
namespace {

const host::Plugin& plugin_of(const host::Plugins& plugins, const store::ModelRow& row) {
  try {
    return plugins.get(row.plugin);
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format(R"(the model "{}" needs the plugin "{}": {})", row.name,
                                          row.plugin, error.what()));
  }
}

}  // namespace

ServedModel::ServedModel(const host::Environment& environment, store::Connection& db,
                         store::ModelRow row, StoredModel stored, const Catalogue& catalogue,
                         std::int64_t items_revision)
    : environment_(environment),
      row_(std::move(row)),
      numbering_(stored.items),
      servable_(numbering_.size()),
      is_told_(numbering_.size(), true),
      told_revision_(row_.fitted_at.items) {
  if (row_.id == 0) {
    fit_on_nothing();
  } else {
    load(std::move(stored));
  }
  tail_ = std::make_unique<Tail>(environment_, row_, numbering_, *model_);
  follow(db, catalogue, catalogue.by_id(), items_revision);
}

void ServedModel::load(StoredModel stored) {
  const auto load = [&](const host::Plugin& plugin, std::string_view settings, SharedBytes bytes,
                        host::Parts parts) {
    try {
      return std::make_unique<host::Model>(environment_, plugin,
                                           plugin.defaults.with_stored(settings), std::move(bytes),
                                           std::move(parts), numbering_.size());
    } catch (const Error& error) {
      throw Error(Code::damaged,
                  fmt::format("the model \"{}\" cannot be loaded ({}); train it again", row_.name,
                              error.what()));
    }
  };
  model_ = load(plugin_of(environment_.plugins, row_), row_.settings, stored.model,
                std::move(stored.parts));
  const host::Plugin* plugin = environment_.plugins.find(fallback_plugin);
  if (plugin != nullptr && !stored.fallback.empty()) {
    fallback_ = load(*plugin, "{}", stored.fallback, {});
  }
}

void ServedModel::fit_on_nothing() {
  const host::Plugin& plugin = plugin_of(environment_.plugins, row_);
  const host::View nothing({}, 0, 0, {});
  Progress progress;
  host::Fitted fitted = host::fit({environment_, plugin, plugin.defaults}, *nothing.raw(), progress,
                                  host::Layout::in_parts);
  model_ = std::make_unique<host::Model>(environment_, plugin, plugin.defaults,
                                         std::move(fitted.model), std::move(fitted.parts), 0);
}

void ServedModel::number_through(ItemId id) {
  while (numbered_id_ < static_cast<std::uint32_t>(id)) {
    const auto next = static_cast<ItemId>(++numbered_id_);
    if (numbering_.number(next) == FP_NONE) numbering_.add(next);
  }
  servable_.resize(numbering_.size());
  is_told_.resize(numbering_.size());
}

void ServedModel::follow(store::Connection& db, const Catalogue& catalogue,
                         std::span<const ItemId> changed, std::int64_t items_revision) {
  const host::ItemContent blank("", "", {});
  std::mutex reading;  // a plugin may ask for a vector from many threads
  const auto read_vector = [&](ItemId id, std::span<float> numbers) {
    const std::scoped_lock lock(reading);
    if (!store::read_vector(db, id, numbers)) throw Error(Code::damaged, "its vector is damaged");
  };
  for (const ItemId id : changed) {
    if (numbering_.number(id) == FP_NONE) number_through(id);
    const Catalogue::Item& item = catalogue[id];
    const std::uint32_t number = numbering_.number(id);
    if (item.servable) {
      servable_.add(number);
    } else {
      servable_.remove(number);
    }
    indexes_.follow(catalogue, id);
    if (!model_->loaded().takes_items()) continue;
    // To a tail, an item that was waiting for its day at the fit is as new as one put since.
    const bool was_embargoed = row_.fitted_at.now != 0 &&
                               item.dates.published > row_.fitted_at.now &&
                               model_->loaded().tail() != nullptr;
    if (is_told_[number] && item.content_revision <= told_revision_ && !was_embargoed) continue;
    for (auto gap = model_->loaded().item_count(); gap < number; ++gap) tell(gap, blank, "");
    const auto content = row_.id == 0 ? catalogue.content(id) : catalogue.content(db, id);
    if (is_told_[number] && item.text_revision <= told_revision_) content->mark_text_as_known();
    if (is_told_[number] && item.vector_revision <= told_revision_) content->mark_vector_as_known();
    content->set_vector(item.vector_size,
                        [&read_vector, id](std::span<float> numbers) { read_vector(id, numbers); });
    tell(number, *content, item.name);
    is_told_[number] = true;
  }
  told_revision_ = items_revision;
}

// An item that a plugin refuses must not end the serving of the others, nor the adding of more.
void ServedModel::tell(std::uint32_t number, const host::ItemContent& content,
                       std::string_view name) {
  const host::ItemContent blank("", "", {});
  for (const host::ItemContent* offered : {&content, &blank}) {
    try {
      model_->put_item(number, *offered->raw());
      return;
    } catch (const Error& error) {
      if (offered == &blank || !environment_.log) return;
      environment_.log(fmt::format(R"(the model "{}" did not take the item "{}": {})", row_.name,
                                   name, error.what()));
    }
  }
}

}  // namespace footpath::engine
