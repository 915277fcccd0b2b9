#include "traits.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace affinity {
namespace {

constexpr std::size_t kRanges = 6;
constexpr std::size_t kLongestValue = 100;  // longer text is a description, and nothing to share
constexpr std::size_t kMostTraitsPerItem = 64;

std::string range_of(const Attribute& attribute, double number) {
  if (attribute.edges.empty()) return std::to_string(number > 0 ? std::ilogb(number) : INT16_MIN);
  return std::to_string(std::ranges::lower_bound(attribute.edges, number) -
                        attribute.edges.begin());
}

// An edge lies in the widest gap near its share of the items, so as not to part a cluster of
// prices.
std::vector<double> edges_of(std::vector<double> numbers) {
  std::ranges::sort(numbers);
  const auto gap_after = [&](std::size_t at) {
    return (numbers[at + 1] - numbers[at]) /
           (std::abs(numbers[at + 1]) + std::abs(numbers[at]) + 1);
  };
  std::vector<double> edges;
  const std::size_t gaps = numbers.size() - 1;
  for (std::size_t range = 1; range < kRanges && gaps >= kRanges; ++range) {
    std::size_t widest = (2 * range - 1) * gaps / (2 * kRanges);
    for (std::size_t at = widest; at < (2 * range + 1) * gaps / (2 * kRanges); ++at) {
      if (gap_after(at) > gap_after(widest)) widest = at;
    }
    edges.push_back((numbers[widest] / 2) + (numbers[widest + 1] / 2));
  }
  return edges;
}

}  // namespace

Traits::Traits(const fp::View& view) {
  std::map<std::string, std::vector<double>> numbers;
  for (std::uint32_t item = 0; item < view.item_count(); ++item) {
    for (const fp_attribute& attribute : fp::attributes(view.item(item))) {
      if (attribute.kind == FP_ATTRIBUTE_NUMBER)
        numbers[attribute.name].push_back(attribute.number);
    }
  }
  for (auto& [name, values] : numbers) {
    const std::uint32_t attribute = attribute_number(name, Kind::kRange);
    attributes_[attribute].edges = edges_of(std::move(values));
  }
}

Traits::Traits(fp::ModelReader& reader) {
  for (const std::uint32_t kind : reader.indexes(static_cast<std::uint32_t>(Kind::kCount))) {
    const std::uint32_t number =
        attribute_number(std::string(reader.text()), static_cast<Kind>(kind));
    fp::require(number + 1 == attributes_.size());
    Attribute& attribute = attributes_.back();
    attribute.loyalty = reader.value<float>();
    const auto edges = reader.array<double>();
    attribute.edges.assign(edges.begin(), edges.end());
    fp::require(attribute.loyalty >= 0 && attribute.loyalty < 1);
  }
  for (const std::uint32_t attribute : reader.indexes(attributes_.size())) {
    const std::uint32_t number = trait_number(attribute, std::string(reader.text()));
    fp::require(number + 1 == traits_.size());
  }
}

void Traits::write(fp::ModelWriter& writer) const {
  std::vector<std::uint32_t> numbers(attributes_.size());
  std::ranges::transform(attributes_, numbers.begin(),
                         [](const Attribute& one) { return static_cast<std::uint32_t>(one.kind); });
  writer.array(numbers);
  for (const Attribute& attribute : attributes_) {
    writer.text(attribute.name);
    writer.value(attribute.loyalty);
    writer.array(attribute.edges);
  }
  numbers.resize(traits_.size());
  std::ranges::transform(traits_, numbers.begin(), &Trait::attribute);
  writer.array(numbers);
  for (const Trait& trait : traits_) writer.text(trait.value);
}

std::vector<std::uint32_t> Traits::of(const fp_item& item) {
  std::vector<std::uint32_t> traits;
  const auto add = [&](std::uint32_t attribute, const std::string& value) {
    if (traits.size() < kMostTraitsPerItem) traits.push_back(trait_number(attribute, value));
  };
  for (const char* category : fp::categories(item)) {
    add(attribute_number("category", Kind::kCategory), category);
  }
  for (const fp_attribute& given : fp::attributes(item)) {
    if (given.kind == FP_ATTRIBUTE_NUMBER) {
      const std::uint32_t attribute = attribute_number(given.name, Kind::kRange);
      add(attribute, range_of(attributes_[attribute], given.number));
    } else if (given.kind == FP_ATTRIBUTE_BOOLEAN) {
      // Like a range, and unlike a brand, a flag such as in_stock does not say what an item is.
      add(attribute_number(given.name, Kind::kRange), given.number != 0 ? "true" : "false");
    } else if (std::strlen(given.text) <= kLongestValue) {
      add(attribute_number(given.name, Kind::kValue), given.text);
    }
  }
  std::ranges::sort(traits);
  traits.erase(std::unique(traits.begin(), traits.end()), traits.end());
  return traits;
}

std::uint32_t Traits::attribute_number(const std::string& name, Kind kind) {
  const auto [entry, is_new] = attribute_numbers_.try_emplace({name, kind}, attributes_.size());
  if (is_new) attributes_.push_back({name, kind});
  return entry->second;
}

std::uint32_t Traits::trait_number(std::uint32_t attribute, const std::string& value) {
  const auto [entry, is_new] = trait_numbers_.try_emplace({attribute, value}, traits_.size());
  if (is_new) traits_.push_back({attribute, value});
  return entry->second;
}

}  // namespace affinity
