#include "engine/site/field.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "error/error.hpp"
#include "text/ascii.hpp"
#include "text/folding.hpp"

namespace footpath::engine {
namespace {

std::string nearest_field(const Catalogue& catalogue, std::string_view name) {
  constexpr std::size_t most_choices = 50;
  std::vector<std::string> known = catalogue.attribute_names();
  known.insert(known.end(), {"category", "published", "title"});
  const auto recased =
      std::ranges::find_if(known, [&](const std::string& one) { return is_other_case(name, one); });
  if (recased != known.end()) return fmt::format("; did you mean \"{}\"?", *recased);
  const std::string advice = suggest(name, known);
  return known.size() <= most_choices || advice.ends_with('?') ? advice : "";
}

}  // namespace

Field::Field(const Catalogue& catalogue, std::string_view name)
    : attribute_(catalogue.find_attribute(name)) {
  if (name == "category") own_ = Own::category;
  if (name == "published") own_ = Own::published;
  if (name == "title") own_ = Own::title;
}

Field Field::required(const Catalogue& catalogue, std::string_view name, std::string_view key) {
  const Field field(catalogue, name);
  if (field.is_known()) return field;
  throw Error(Code::invalid_argument,
              fmt::format(R"(unknown attribute "{}" in "{}": no item has it{})",
                          store::shortened(name), key, nearest_field(catalogue, name)));
}

bool Field::holds(ValueType type) const {
  const ValueType own_type = own_ == Own::published ? ValueType::number : ValueType::text;
  return (own_ != Own::none && type == own_type) ||
         (attribute_ != nullptr && attribute_->item_counts[static_cast<std::size_t>(type)] > 0);
}

Field::Shape Field::read(const Catalogue::Item& item, std::vector<ScalarView>& values) const {
  values.clear();
  if (own_ == Own::category && !item.categories.empty()) {
    for (const Catalogue::Category* category : item.categories) values.emplace_back(category->name);
    return Shape::list;
  }
  if (own_ == Own::published && item.dates.published != 0) {
    values.emplace_back(static_cast<double>(item.dates.published));
  }
  if (own_ == Own::title && !item.title.empty()) values.emplace_back(std::string_view(item.title));
  if (!values.empty()) return Shape::single;

  const auto found = std::ranges::find(item.attributes, attribute_, &Catalogue::Value::attribute);
  if (found == item.attributes.end()) return Shape::missing;
  if (const auto* list = std::get_if<std::vector<std::string>>(&found->content)) {
    for (const std::string& element : *list) values.emplace_back(std::string_view(element));
    return Shape::list;
  }
  if (const auto* flag = std::get_if<bool>(&found->content)) {
    values.emplace_back(*flag);
  } else if (const auto* number = std::get_if<double>(&found->content)) {
    values.emplace_back(*number);
  } else {
    values.emplace_back(std::string_view(std::get<std::string>(found->content)));
  }
  return Shape::single;
}

bool is_other_case(std::string_view one, std::string_view other) {
  if (one.size() != other.size() || one == other) return false;
  if (std::ranges::none_of(one, is_beyond_ascii)) return same_letters(one, other);
  return text::fold(one) == text::fold(other);
}

}  // namespace footpath::engine
