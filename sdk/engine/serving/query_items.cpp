#include "engine/serving/query_items.hpp"

namespace footpath::engine {
namespace {

constexpr std::uint32_t first_place_mark = 1U << 31U;  // past every stored id

}  // namespace

QueryItems::QueryItems(const Query& query, const Catalogue& catalogue, const ServedModel& served)
    : catalogue_(catalogue), served_(served), known_(served.numbering().size()) {
  if (query.rank) names_ = *query.rank;
  for (std::uint32_t place = 0; place < names_.size(); ++place) {
    // Nothing in the answer may tell a held-back item from one that does not exist.
    const ItemId id = catalogue.find(names_[place]);
    const auto number = catalogue.may_name(id) ? served.numbering().number(id) : known_ + place;
    if (!numbers_.emplace(names_[place], number).second) continue;
    listed_.push_back(number);
    places_.emplace(number, place);
  }
}

std::uint32_t QueryItems::number(std::string_view name) const {
  const auto found = numbers_.empty() ? numbers_.end() : numbers_.find(name);
  if (found != numbers_.end()) return found->second;
  return served_.numbering().number(catalogue_.find(name));
}

const std::string& QueryItems::name(std::uint32_t number) const {
  return number < known_ ? (*this)[number].name : names_[number - known_];
}

const Catalogue::Item& QueryItems::operator[](std::uint32_t number) const {
  static const Catalogue::Item blank;
  return number < known_ ? catalogue_[served_.numbering()[number]] : blank;
}

std::uint32_t QueryItems::place(std::uint32_t number) const {
  const auto found = places_.find(number);
  return found == places_.end() ? FP_NONE : found->second;
}

ItemId QueryItems::mark(std::uint32_t number) const {
  const std::uint32_t at = place(number);
  return at == FP_NONE ? served_.numbering()[number] : static_cast<ItemId>(first_place_mark + at);
}

std::uint32_t QueryItems::number(ItemId mark) const {
  if (catalogue_.lists(mark)) return served_.numbering().number(mark);
  const std::uint32_t at = static_cast<std::uint32_t>(mark) - first_place_mark;
  return at < names_.size() ? number(names_[at]) : FP_NONE;
}

}  // namespace footpath::engine
