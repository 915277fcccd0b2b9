// A site whose items have vectors, and whose visitors each keep to one subject.
#pragma once

#include <cmath>

#include "plugins/auto/sites.hpp"

namespace sites {

using Numbers = std::vector<float>;

inline Numbers noise(fp::Random& random, std::size_t size, float width = 1) {
  Numbers numbers(size);
  for (float& number : numbers) number = width * static_cast<float>(2 * random.uniform() - 1);
  return numbers;
}

// Item n gets vectors[n - first]. An empty one takes the item's vector away.
inline void put_vectors(const test::Engine& engine, const std::vector<Numbers>& vectors,
                        std::uint32_t first = 0) {
  static constexpr float kNone = 0;
  Names names;
  names.reserve(vectors.size());
  std::vector<footpath_item> items;
  for (const Numbers& vector : vectors) {
    names.push_back(page(first + names.size()));
    items.push_back({.size = sizeof(footpath_item),
                     .item = names.back().c_str(),
                     .vector = vector.empty() ? &kNone : vector.data(),
                     .vector_size = vector.size()});
  }
  test::check(footpath_put_items(engine.get(), items.data(), items.size()));
}

// Item n is of subject n mod kSubjects. No one has viewed those from kViewed on.
struct Gallery : test::WithEngine {
  static constexpr std::uint32_t kSubjects = 8;
  static constexpr std::uint32_t kViewed = 240;
  static constexpr std::uint32_t kItems = 320;
  static constexpr std::uint32_t kVisitors = 200;
  static constexpr std::size_t kSize = 16;

  // The subject is in the first half of the numbers, under noise as wide as the other half.
  std::vector<Numbers> pictures(float clutter = 0.1F) {
    std::vector<Numbers> vectors;
    for (std::uint32_t item = 0; item < kItems; ++item) {
      Numbers& vector = vectors.emplace_back(noise(random, kSize, clutter));
      std::ranges::copy(noise(random, kSubjects, 0.1F), vector.begin());
      vector[item % kSubjects] += 1;
    }
    return vectors;
  }

  std::vector<Numbers> meaningless() {
    std::vector<Numbers> vectors(kItems);
    for (Numbers& vector : vectors) vector = noise(random, kSize);
    return vectors;
  }

  void add_titles() const {
    const Names subjects{"comet", "violin", "glacier", "harvest",
                         "chess", "falcon", "bridge",  "tea"};
    for (std::uint32_t item = 0; item < kItems; ++item) {
      const std::string title = subjects[item % kSubjects] + " w" + std::to_string(item);
      engine.put_item({.item = page(item).c_str(), .title = title.c_str()});
    }
  }

  void add_visitors(std::size_t views = 5) {
    Visits visits(kVisitors);
    for (std::uint32_t user = 0; user < kVisitors; ++user) {
      while (visits[user].size() < views) {
        visits[user].push_back(
            page(random.below(kViewed / kSubjects) * kSubjects + user % kSubjects));
      }
    }
    add(engine, visits);
  }

  // The share of the offers that are of the right subject, which by chance is an eighth.
  template <class Ask>
  double precision(const Ask& query_for) const {
    double right = 0;
    for (std::uint32_t at = 0; at < 3 * kSubjects; ++at) {
      Json query = query_for(at);
      query["k"] = 8;
      for (const std::string& item : engine.recommend(query)) {
        right += number_of(item) % kSubjects == at % kSubjects ? 1 : 0;
      }
    }
    return right / (3 * kSubjects * 8);
  }

  double precision_on_new_items() const {
    Names unviewed;
    for (std::uint32_t item = kViewed; item < kItems; ++item) unviewed.push_back(page(item));
    return precision([&](std::uint32_t user) {
      return Json{{"user", "u" + std::to_string(user)}, {"among", unviewed}};
    });
  }

  double precision_of_similar(std::uint32_t first) const {
    return precision([&](std::uint32_t at) { return Json{{"similar_to", page(first + at)}}; });
  }

  fp::Random random{1};
};

}  // namespace sites
