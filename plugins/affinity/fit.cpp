#include "fit.hpp"

#include <algorithm>
#include <footpath/json_writer.hpp>
#include <footpath/sparse_rows.hpp>

#include "traits.hpp"

namespace affinity {
namespace {

constexpr double kImaginedPairs = 20;
constexpr double kHighestLoyalty = 0.95;

// Of one attribute: the steps from an item with one of its traits, and how many kept to that trait.
struct Steps {
  double taken = 0;
  double kept = 0;
  double kept_by_chance = 0;
};

// Cohen's kappa, over the steps from each item to a person's next one.
void learn_loyalties(const fp::View& view, fp::RowsView<float> rows,
                     std::span<const float> item_views, Traits& traits) {
  std::vector<double> trait_views(traits.size());
  for (std::uint32_t item = 0; item < rows.size(); ++item) {
    for (const std::uint32_t trait : rows[item].columns) trait_views[trait] += item_views[item];
  }
  const auto all_views = static_cast<double>(view.sessions().event_count());
  std::vector<Steps> steps(traits.attributes().size());
  std::vector<std::uint32_t> last_items(view.user_count(), FP_NONE);
  for (const fp::Session session : view.sessions()) {
    std::uint32_t own = FP_NONE;
    std::uint32_t& last = session.user() == FP_NONE ? own : last_items[session.user()];
    for (const std::uint32_t item : session.items()) {
      if (item == last) continue;
      for (const std::uint32_t trait : rows[last].columns) {
        Steps& counts = steps[traits[trait].attribute];
        counts.taken += 1;
        counts.kept += std::ranges::binary_search(rows[item].columns, trait) ? 1 : 0;
        counts.kept_by_chance +=
            (trait_views[trait] - item_views[last]) / (all_views - item_views[last] + 1e-9);
      }
      last = item;
    }
  }
  for (std::size_t at = 0; at < steps.size(); ++at) {
    const auto [taken, kept, by_chance] = steps[at];
    const double kappa = (kept - by_chance + kImaginedPairs * Attribute::kUnknownLoyalty) /
                         (taken - by_chance + kImaginedPairs);
    traits.attributes()[at].loyalty = static_cast<float>(std::clamp(kappa, 0.0, kHighestLoyalty));
  }
}

}  // namespace

void fit_model(const fp::View& view, const fp::Job& job) {
  Traits traits(view);
  fp::Rows<float> rows;
  for (std::uint32_t item = 0; item < view.item_count(); ++item) {
    if (item % 4096 == 0) job.progress("reading attributes", item, view.item_count());
    for (const std::uint32_t trait : traits.of(view.item(item))) rows.add(trait, 1);
    rows.end_row();
  }
  std::vector<float> views(view.item_count());
  for (const fp::Session session : view.sessions()) {
    for (const std::uint32_t item : session.items()) views[item] += 1;
  }
  learn_loyalties(view, rows.view(), views, traits);
  if (traits.size() == 0) {
    rows = {};
    views.clear();
  }

  fp::ModelWriter writer(job.model(), kFormat);
  traits.write(writer);
  writer.array(views);
  rows.write(writer);
  fp::Json report;
  report.begin_object().key("loyalty").begin_array();
  for (const Attribute& attribute : traits.attributes()) {
    report.begin_object().field("attribute", attribute.name).field("loyalty", attribute.loyalty);
    report.end_object();
  }
  job.report(report.end_array().end_object().text());
}

}  // namespace affinity
