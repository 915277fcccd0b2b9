#include "ingest/variants.hpp"

#include "ingest/item_rows.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

void fill_gaps(store::ItemChange& change, const store::ItemChange& from) {
  const auto fill = [](auto& value, const auto& other) {
    if (other && (!value || value->empty())) value = other;
  };
  fill(change.title, from.title);
  fill(change.text, from.text);
  fill(change.categories, from.categories);
  fill(change.vector, from.vector);
  if (!change.hidden) change.hidden = from.hidden;
  if (!change.unavailable) change.unavailable = from.unavailable;
}

void join_stock(std::optional<bool>& all_sold_out, std::optional<bool> sold_out) {
  if (sold_out) all_sold_out = all_sold_out.value_or(true) && *sold_out;
}

}  // namespace

void Variants::mark_unavailable(std::optional<bool> is_so, store::ItemChange& change) const {
  if (is_so && may_hide_) change.add_unavailable(*is_so);
}

std::size_t Variants::add(const Row& row, store::ItemChange change) {
  if (!are_expected_) {
    mark_unavailable(is_sold_out(row), changes_.emplace_back(std::move(change)));
    return changes_.size() - 1;
  }
  const auto [found, is_new] = places_.try_emplace(change.item, changes_.size());
  const std::size_t place = found->second;
  if (!is_new) {
    fill_gaps(changes_[place], change);
    join_stock(offers_[place - first_].sold_out, is_sold_out(row));
    return place;
  }
  offers_.push_back({is_sold_out(row), std::string(trimmed(row[Field::parent]))});
  if (offers_.back().parent.empty()) {
    products_.try_emplace("id:" + change.item, place);
    products_.try_emplace(change.item, place);
    if (!row[Field::sku].empty()) products_.insert_or_assign(std::string(row[Field::sku]), place);
  }
  changes_.push_back(std::move(change));
  return place;
}

std::vector<Variation> Variants::finish() {
  std::vector<Variation> variations;
  std::vector<std::optional<bool>> all_withheld(offers_.size());
  tsl::robin_map<std::string_view, std::size_t> first_variants;
  for (std::size_t at = 0; at < offers_.size(); ++at) {
    const Offer& offer = offers_[at];
    if (offer.parent.empty()) continue;
    store::ItemChange& change = changes_[first_ + at];
    const auto product = products_.find(offer.parent);
    if (product == products_.end()) {
      // Shopify has no row for the product, and describes it in that of its first variant.
      const auto [head, is_new] = first_variants.try_emplace(offer.parent, first_ + at);
      if (!is_new) fill_gaps(change, changes_[head->second]);
      continue;
    }
    join_stock(all_withheld[product->second - first_],
               change.hidden == true || change.unavailable == true || offer.sold_out == true);
    fill_gaps(change, changes_[product->second]);
    change.hidden = true;
    variations.push_back({first_ + at, product->second});
  }
  for (std::size_t at = 0; at < offers_.size(); ++at) {
    mark_unavailable(offers_[at].sold_out, changes_[first_ + at]);
    mark_unavailable(all_withheld[at], changes_[first_ + at]);
  }
  return variations;
}

}  // namespace footpath::ingest
