// The sections on the site's interest classes, and on the users who were asked for.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "engine/serving/plugin_query.hpp"
#include "engine/serving/profiles.hpp"
#include "report/markup.hpp"
#include "report/sections.hpp"

namespace footpath::report {
namespace {

constexpr std::size_t pages_described = 2000;
constexpr std::size_t site_classes_shown = 24;
constexpr std::size_t user_classes_shown = 8;
constexpr std::size_t terms_shown = 8;
constexpr std::size_t examples_shown = 3;
constexpr std::uint32_t user_hits_shown = 6;

using Weights = std::map<std::string, double>;

bool keeps_profiles(const host::Plugin& plugin) { return plugin.offers(FP_PROFILER); }

std::vector<std::pair<std::string, double>> heaviest(const Weights& weights, std::size_t count) {
  std::vector<std::pair<std::string, double>> all(weights.begin(), weights.end());
  std::ranges::stable_sort(all, std::greater(), [](const auto& entry) { return entry.second; });
  all.resize(std::min(all.size(), count));
  return all;
}

// The two layers of any number of descriptions, added up.
class Layers {
 public:
  // The description counts for `weight` in all. Returns its main class.
  std::string add(const Json& description, double weight) {
    const Json& classes = array_in(description, "classes");
    double sum = 0;
    for (const Json& one : classes) sum += number_in(one, "interest");
    if (sum <= 0) return "";
    for (const Json& one : classes) {
      const std::string name = text_in(one, "name");
      classes_[name] += weight * number_in(one, "interest") / sum;
      for (const Json& term : array_in(one, "terms")) {
        terms_[name][text_in(term, "term")] += weight * number_in(term, "interest") / sum;
      }
    }
    total_ += weight;
    return text_in(classes.front(), "name");
  }

  void add_example(const std::string& name, ItemId page) {
    if (examples_[name].size() < examples_shown) examples_[name].push_back(page);
  }

  [[nodiscard]] std::size_t class_count() const { return classes_.size(); }

  Json rows(std::size_t count, Sheet& sheet) {
    Json rows = Json::array();
    for (const auto& [name, weight] : heaviest(classes_, count)) {
      if (!sheet.has_room()) break;
      Json row{{"name", shown(name, 80)},
               {"share", rounded(weight / total_)},
               {"terms", Json::array()},
               {"pages", Json::array()}};
      for (const auto& [term, part] : heaviest(terms_[name], terms_shown)) {
        row["terms"].push_back({shown(term, 60), rounded(part / total_)});
      }
      for (const ItemId page : examples_[name]) row["pages"].push_back(sheet.page(page));
      sheet.add_row(rows, std::move(row));
    }
    return rows;
  }

 private:
  Weights classes_;
  std::map<std::string, Weights> terms_;
  std::map<std::string, std::vector<ItemId>> examples_;
  double total_ = 0;
};

// The interests of someone who has read this page alone.
Json describe_page(engine::Engine& engine, const std::string& model, const std::string& page) {
  engine::Serving::Lease lease(engine.serving);
  const engine::ServedModel& served = lease.model(model);
  if (!served.model().loaded().keeps_profiles()) return {};
  const engine::PluginQuery plugin_query(lease, served, {.session = {page}});
  return served.model().describe(plugin_query.raw(engine::ItemMask(served.numbering().size())));
}

// Built from pages and their views, so that no one's searches or registration can show in it.
Layers site_layers(Sources& sources, const std::string& model) {
  std::vector<ItemId> pages = sources.traffic.pages;
  std::erase_if(pages, [&](ItemId page) { return !sources.snapshot.catalogue().serves(page); });
  const std::size_t count = std::min(pages.size(), pages_described);
  Layers layers;
  for (std::size_t at = 0; at < count; ++at) {
    sources.progress.step("finding interests", at, count);
    const Json description =
        describe_page(sources.engine, model, sources.snapshot.catalogue()[pages[at]].name);
    const auto views = std::max<std::uint64_t>(sources.traffic.counts_of(pages[at]).events, 1);
    layers.add_example(layers.add(description, static_cast<double>(views)), pages[at]);
  }
  return layers;
}

Json user_row(Sources& sources, const std::string& user) {
  const Json profile = Json::parse(engine::describe_user(sources.engine, user, ""));
  Layers layers;
  layers.add(profile, 1);
  Json row{{"user", shown(user)},
           {"events", profile.at("events")},
           {"classes", layers.rows(user_classes_shown, sources.sheet)},
           {"recent", Json::array()},
           {"hits", Json::array()}};
  if (profile.at("events") == 0 && !profile.contains("registration")) {
    sources.warnings.push_back(fmt::format("nothing is held on the user \"{}\"", user));
    return row;
  }
  for (const std::string item : profile.at("recent")) {
    if (row["recent"].size() < user_hits_shown) row["recent"].push_back(sources.sheet.page(item));
  }
  row["hits"] = hits_for(
      sources, {.model = sources.options.text("model"), .user = user, .k = user_hits_shown});
  return row;
}

}  // namespace

Json interests_section(Sources& sources) {
  const auto models = models_with(sources, keeps_profiles);
  for (const std::string& model : models) {
    Layers layers = site_layers(sources, model);
    if (layers.class_count() == 0) continue;
    return {{"model", shown(model)},
            {"total", layers.class_count()},
            {"rows", layers.rows(site_classes_shown, sources.sheet)}};
  }
  return missing(
      "No fitted model knows what the pages are about. Classes come from the words in paths, or "
      "better from titles and text (see import --items).",
      command_to_train(sources, keeps_profiles));
}

Json users_section(Sources& sources) {
  Json rows = Json::array();
  for (const std::string& user : sources.options.list("users")) {
    if (sources.sheet.has_room()) {
      sources.sheet.add_row(rows, user_row(sources, user));
    } else {
      sources.warnings.push_back(fmt::format("the report has no room for the user \"{}\"", user));
    }
  }
  return {{"rows", rows}};
}

}  // namespace footpath::report
