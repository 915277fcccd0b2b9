#include "engine/site/catalogue.hpp"

#include <algorithm>
#include <utility>

#include "error/error.hpp"
#include "text/terms.hpp"

namespace footpath::engine {
namespace {

std::size_t& count_of(Catalogue::Attribute& attribute, const store::AttributeValue& value) {
  ValueType type = ValueType::text;
  if (std::holds_alternative<bool>(value)) type = ValueType::boolean;
  if (std::holds_alternative<double>(value)) type = ValueType::number;
  return attribute.item_counts[static_cast<std::size_t>(type)];
}

std::vector<host::ItemAttribute> attributes_for_plugins(const Catalogue::Item& item) {
  std::vector<host::ItemAttribute> all;
  all.reserve(item.attributes.size());
  for (const Catalogue::Value& value : item.attributes) {
    const std::string name(value.attribute->name);
    if (const auto* flag = std::get_if<bool>(&value.content)) {
      all.push_back({name, "", *flag ? 1.0 : 0.0, FP_ATTRIBUTE_BOOLEAN});
    } else if (const auto* number = std::get_if<double>(&value.content)) {
      all.push_back({name, "", *number, FP_ATTRIBUTE_NUMBER});
    } else if (const auto* text = std::get_if<std::string>(&value.content)) {
      all.push_back({name, *text, 0, FP_ATTRIBUTE_TEXT});
    } else {
      for (const std::string& element : std::get<std::vector<std::string>>(value.content)) {
        all.push_back({name, element, 0, FP_ATTRIBUTE_TEXT});
      }
    }
  }
  return all;
}

}  // namespace

std::vector<ItemId> Catalogue::refresh(store::Connection& db, std::int64_t after,
                                       const Rules& rules, std::int64_t replay_time) {
  const ScheduleTime time = schedule_time(replay_time);
  if (schedule_.is_beyond(time)) {
    schedule_ = {};
    after = 0;
  }
  std::vector<ItemId> changed = schedule_.advance(time);
  if (ids_.empty()) ids_.reserve(db.integer("SELECT count(*) FROM items"));
  store::for_each_item(db, after, [&](store::ItemRow& row) {
    const auto index = static_cast<std::size_t>(row.id);
    if (index >= items_.size()) {
      pages_.resize(index + 1);
      items_.resize(index + 1);
    }
    Item& item = items_[index];
    if (item.name.empty()) item.name = row.name;
    ids_.emplace(item.name, row.id);
    set_categories(row.id, item, row.categories);
    set_attributes(item, std::move(row.attributes));
    item.title = row.title;
    if (row.in_log) pages_[index] = {store::page_mark(row.name), rules.site.is_noise(row.name)};
    item.held_back = (row.only_in_logs && row.visitors < rules.min_page_visitors) ||
                     (!row.declared && rules.site.has_secret(row.name));
    // Whoever declares an item means it to be served, whatever its URL looks like.
    item.eligible = !row.withdrawn && !item.held_back && (row.declared || !pages_[index].noise);
    schedule_.change(row.id, item.dates, row.dates);
    item.dates = row.dates;
    item.content_revision = row.content_revision;
    item.text_revision = row.text_revision;
    item.vector_size = static_cast<std::uint16_t>(row.vector_size);
    item.vector_revision = row.vector_revision;
    item.declared = row.declared;
    item.deleted = row.deleted;
    item.has_events = row.has_events;
    changed.push_back(row.id);
  });
  std::ranges::sort(changed);
  changed.erase(std::unique(changed.begin(), changed.end()), changed.end());
  for (const ItemId id : changed) {
    Item& item = items_[static_cast<std::size_t>(id)];
    item.servable = item.eligible && schedule_.admits(item.dates);
  }
  return changed;
}

void Catalogue::clear() {
  ids_.clear();
  categories_.clear();
  attributes_.clear();
  pages_.clear();
  items_.clear();
  schedule_ = {};
}

void Catalogue::set_categories(ItemId id, Item& item, const std::vector<std::string>& names) {
  for (Category* category : item.categories) category->items.erase(id);
  item.categories.clear();
  for (const std::string& name : names) {
    auto& [key, category] = *categories_.try_emplace(name).first;
    category.name = key;
    if (category.items.insert(id).second) item.categories.push_back(&category);
  }
}

// A name goes with its last value, so that a process knows the same names however long it has run.
void Catalogue::set_attributes(Item& item, store::Attributes attributes) {
  std::vector<Value> values(attributes.size());
  for (auto value = values.begin(); auto& [name, content] : attributes) {
    auto& [key, attribute] = *attributes_.try_emplace(name).first;
    attribute.name = key;
    ++count_of(attribute, content);
    value->attribute = &attribute;
    value++->content = std::move(content);
  }
  for (const Value& old : std::exchange(item.attributes, std::move(values))) {
    const auto found = attributes_.find(old.attribute->name);
    --count_of(found->second, old.content);
    if (found->second.item_counts == Attribute().item_counts) attributes_.erase(found);
  }
}

ItemId Catalogue::find(std::string_view name) const {
  const auto found = ids_.find(name);
  return found == ids_.end() ? ItemId::none : found->second;
}

bool Catalogue::lists(ItemId id) const {
  const auto index = static_cast<std::size_t>(id);
  return index < items_.size() && !items_[index].name.empty();
}

const Catalogue::Item& Catalogue::operator[](ItemId id) const {
  if (!lists(id)) {
    throw Error(Code::damaged, "an item is missing from the database; restore it from a backup");
  }
  return items_[static_cast<std::size_t>(id)];
}

const Catalogue::Category* Catalogue::find_category(std::string_view name) const {
  const auto found = categories_.find(name);
  return found == categories_.end() ? nullptr : &found->second;
}

const Catalogue::Attribute* Catalogue::find_attribute(std::string_view name) const {
  const auto found = attributes_.find(name);
  return found == attributes_.end() ? nullptr : &found->second;
}

std::vector<std::string> Catalogue::category_names() const {
  std::vector<std::string> names;
  for (const auto& [name, category] : categories_) {
    if (!category.items.empty()) names.push_back(name);
  }
  return names;
}

std::vector<std::string> Catalogue::attribute_names() const {
  std::vector<std::string> names;
  names.reserve(attributes_.size());
  for (const auto& [name, attribute] : attributes_) names.push_back(name);
  return names;
}

std::vector<ItemId> Catalogue::by_id() const {
  std::vector<ItemId> ids;
  ids.reserve(ids_.size());
  for (std::size_t index = 0; index < items_.size(); ++index) {
    if (!items_[index].name.empty()) ids.push_back(static_cast<ItemId>(index));
  }
  return ids;
}

std::vector<ItemId> Catalogue::by_name() const {
  std::vector<std::pair<std::string_view, ItemId>> named(ids_.begin(), ids_.end());
  std::ranges::sort(named);
  std::vector<ItemId> ids;
  ids.reserve(named.size());
  for (const auto& [name, id] : named) ids.push_back(id);
  return ids;
}

std::unique_ptr<host::ItemContent> Catalogue::content(store::Connection& db, ItemId id) const {
  const Item& item = (*this)[id];
  store::ItemText stored;
  if (item.content_revision != 0) stored = store::read_item_text(db, id);
  if (stored.title.empty() && stored.text.empty() && !item.deleted && !item.held_back) {
    stored.text = text::path_words(item.name);
  }
  return content(id, std::move(stored));
}

std::unique_ptr<host::ItemContent> Catalogue::content(ItemId id, store::ItemText text) const {
  const Item& item = (*this)[id];
  std::vector<std::string> categories;
  categories.reserve(item.categories.size());
  for (const Category* category : item.categories) categories.emplace_back(category->name);
  return std::make_unique<host::ItemContent>(
      std::move(text.title), std::move(text.text), std::move(categories),
      host::ItemOrigin{item.dates.published, item.declared}, attributes_for_plugins(item));
}

}  // namespace footpath::engine
