#include "preference.hpp"

#include <algorithm>
#include <footpath/recent.hpp>

#include "matrix.hpp"

namespace vectors {
namespace {

constexpr std::size_t kViewsInDirection = 200;

}  // namespace

Preference Preference::read(fp::ModelReader& reader, std::uint32_t size) {
  const auto numbers = [&] {
    const auto values = reader.array<float>();
    fp::require(std::ranges::all_of(values, [](float one) { return std::abs(one) < 1e6F; }));
    return std::vector<float>(values.begin(), values.end());
  };
  const Preference read{numbers(), reader.value<float>(), numbers(), numbers(), numbers()};
  fp::require(read.centre.size() == size && read.appeal.size() == size &&
                  read.up.size() == read.down.size() && std::abs(read.own) < 1e6F &&
                  (size == 0 ? read.up.empty() : read.up.size() % size == 0),
              "what it learned does not fit its vectors");
  return read;
}

void Preference::write(fp::ModelWriter& writer) const {
  writer.array(centre);
  writer.value(own);
  writer.array(down);
  writer.array(up);
  writer.array(appeal);
}

std::vector<float> Preference::direction(const Table& table, const fp::Query& query,
                                         float decay) const {
  const fp::Items items = query.recent(kViewsInDirection);
  const auto weights =
      std::span(query.visits().raw()->weights, query.visits().event_count()).last(items.size());
  std::vector<float> sum(table.size());
  float total = 0;
  float fading = 1;
  fp::run_wide([&] {
    for (std::size_t at = items.size(); at-- > 0;) {
      if (table[items[at]].high == nullptr) continue;
      const float weight = fading * std::min(weights[at], fp::kHeaviestEvent);
      table.add_to(sum, items[at], weight);
      total += weight;
      fading *= decay;
    }
  });
  if (total == 0) return {};
  add_scaled(sum, centre, -total);
  fp::scale_to_unit_length(sum);
  return sum;
}

std::vector<float> Preference::wanted(std::span<const float> direction) const {
  std::vector<float> sum = appeal;
  sum.resize(direction.size());
  add_scaled(sum, direction, own);
  if (down.empty()) return sum;
  std::vector<float> factors(down.size() / direction.size());
  add_rows(factors, down, direction);
  add_rows(sum, up, factors);
  return sum;
}

Probe Preference::centred_probe(std::span<const float> vector) const {
  Probe probe(vector);
  probe.offset = static_cast<float>(-dot(centre, vector));
  return probe;
}

}  // namespace vectors
