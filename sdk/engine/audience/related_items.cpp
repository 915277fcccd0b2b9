#include "engine/audience/related_items.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <footpath/portable_math.hpp>
#include <string>

#include "text/terms.hpp"

namespace footpath::engine {
namespace {

constexpr std::size_t nearest_items_kept = 50;
constexpr double people_to_outweigh_content = 20;
constexpr std::size_t described_text_bytes = 2000;
constexpr std::size_t items_per_step = 1024;

std::size_t slot_of(ItemId item) { return static_cast<std::size_t>(item); }

// Words, categories and attributes, sorted. A number counts by its order of magnitude.
std::vector<std::string> content_features(const fp_item& item) {
  std::vector<std::string> features;
  std::string_view words = item.text;
  if (words.size() > described_text_bytes) {
    std::size_t end = described_text_bytes;
    while (end > 0 && (words[end] & 0xC0) == 0x80) --end;
    words = words.substr(0, end);
  }
  for (const std::string_view part : {std::string_view(item.title), words}) {
    text::for_each_term(part, "", [&](const std::string& term, const std::string& /*written*/) {
      features.push_back(term);
    });
  }
  for (const char* category : std::span(item.categories, item.category_count)) {
    features.push_back(fmt::format("={}", category));
  }
  for (const fp_attribute& attribute : fp::attributes(item)) {
    features.push_back(
        fmt::format("{}={}={}", attribute.name, attribute.text, std::ilogb(attribute.number)));
  }
  std::ranges::sort(features);
  features.erase(std::unique(features.begin(), features.end()), features.end());
  return features;
}

// The shared features, each weighted by its inverse document frequency. The best match has 1.
std::vector<double> by_content(const Snapshot& snapshot, ItemId item, std::span<const ItemId> all,
                               Progress& progress) {
  const auto features_of = [&](ItemId id) {
    return content_features(*snapshot.catalogue().content(snapshot.db(), id)->raw());
  };
  std::vector<double> similarity(slot_of(all.back()) + 1);
  const std::vector<std::string> own = features_of(item);
  if (own.empty()) return similarity;
  std::vector<std::vector<ItemId>> postings(own.size());
  std::vector<double> lengths(similarity.size());
  for (std::size_t at = 0; at < all.size(); ++at) {
    if (at % items_per_step == 0) progress.step("comparing items", at, all.size());
    if (all[at] == item) continue;
    const std::vector<std::string> features = features_of(all[at]);
    lengths[slot_of(all[at])] = std::sqrt(features.size());
    for (const std::string& feature : features) {
      const auto found = std::ranges::lower_bound(own, feature);
      if (found != own.end() && *found == feature) postings[found - own.begin()].push_back(all[at]);
    }
  }
  for (const std::vector<ItemId>& posting : postings) {
    const double idf = fp::portable_log((all.size() + 1.0) / (posting.size() + 1.0));
    for (const ItemId id : posting) similarity[slot_of(id)] += idf * idf / lengths[slot_of(id)];
  }
  const double best = std::ranges::max(similarity);
  for (double& value : similarity) value = value == 0 ? 0 : value / best;
  return similarity;
}

}  // namespace

std::vector<double> relatedness(const Snapshot& snapshot, ItemId item,
                                std::span<const std::vector<Interest>> people, Progress& progress) {
  std::vector<ItemId> all = snapshot.catalogue().by_id();
  std::vector<double> related(slot_of(all.back()) + 1);
  std::vector<double> takers(related.size());
  for (const std::vector<Interest>& interests : people) {
    const auto own = std::ranges::find(interests, item, &Interest::item);
    const bool took_it = own != interests.end() && own->strength > 0;
    for (const Interest& interest : interests) {
      if (interest.strength <= 0) continue;
      ++takers.at(slot_of(interest.item));
      related[slot_of(interest.item)] += took_it ? 1 : 0;
    }
  }
  // The squared cosine, since the plain one leaves much weight on what everyone takes.
  for (std::size_t at = 0; at < related.size(); ++at) {
    if (related[at] > 0) related[at] *= related[at] / (takers[at] * takers[slot_of(item)]);
  }
  if (const double share = 1 - (takers[slot_of(item)] / people_to_outweigh_content); share > 0) {
    const std::vector<double> alike = by_content(snapshot, item, all, progress);
    for (std::size_t at = 0; at < related.size(); ++at) {
      related[at] += share * (alike[at] * alike[at] - related[at]) / 2;
    }
  }
  related[slot_of(item)] = 1;

  std::erase_if(all, [&](ItemId id) { return related[slot_of(id)] == 0; });
  std::ranges::sort(all, {}, [&](ItemId id) {
    return std::pair(-related[slot_of(id)], std::string_view(snapshot.catalogue()[id].name));
  });
  for (std::size_t at = nearest_items_kept; at < all.size(); ++at) related[slot_of(all[at])] = 0;
  return related;
}

}  // namespace footpath::engine
