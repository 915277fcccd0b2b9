#include "host/model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <nlohmann/json.hpp>

#include "error/limits.hpp"

namespace footpath::host {
namespace {

struct GroupListing {
  std::vector<Group> groups;
  std::exception_ptr failure;

  static void take(void* context, const fp_group* group) {
    auto& self = *static_cast<GroupListing*>(context);
    try {
      self.groups.push_back({{group->members, group->members + group->member_count},
                             {group->typical, group->typical + group->typical_count},
                             group->details == nullptr ? "" : group->details});
    } catch (const std::exception&) {
      self.failure = std::current_exception();
    }
  }
};

}  // namespace

Model::Model(const Environment& environment, const Plugin& plugin, const Settings& settings,
             SharedBytes bytes, Parts parts, std::uint32_t item_count)
    : host_(environment, plugin, settings, std::move(parts)),
      bytes_(std::move(bytes)),
      loaded_(guarded(plugin, [&] { return fp::PluginModel(host_.raw(), bytes_, item_count); })) {}

std::vector<fp_hit> Model::recommend(const fp_query& query, std::uint32_t capacity) const {
  std::vector<fp_hit> hits(capacity);
  hits.resize(guarded(plugin(), [&] { return loaded_.recommend(fp::Query(&query), hits); }).size());
  for (const fp_hit& hit : hits) {
    if (hit.member == nullptr) continue;
    require_of_plugin(plugin(), is_text(hit.member), "a member's name that is not UTF-8");
  }
  return hits;
}

Json Model::explain(const fp_query& query, std::span<fp_hit> hits) const {
  if (!loaded_.explains() || hits.empty()) return {};
  const fp::Buffer json =
      guarded(plugin(), [&] { return loaded_.explain(fp::Query(&query), hits); });
  // Without a quote there is no key, and so nothing worth the cost of parsing.
  if (json.text().find('"') == std::string_view::npos) return {};
  Json reasons = std::move(plugin_object(plugin(), fmt::format(R"({{"":{}}})", json.text()))[""]);
  require_of_plugin(plugin(),
                    reasons.is_array() && reasons.size() == hits.size() &&
                        std::all_of(reasons.begin(), reasons.end(), std::mem_fn(&Json::is_object)),
                    "explanations that are not one object for each hit");
  return reasons;
}

void Model::put_item(std::uint32_t item, const fp_item& content) {
  guarded(plugin(), [&] { loaded_.put_item(item, content); });
}

void Model::start_tail(std::uint32_t item_count, fp::Bytes saved) {
  guarded(plugin(), [&] { loaded_.start_tail(item_count, saved); });
}

void Model::follow(const fp_event& event) {
  guarded(plugin(), [&] { loaded_.follow(event); });
}

Bytes Model::save_tail() const {
  return guarded(plugin(), [&] { return loaded_.save_tail(); }).take();
}

std::optional<Groups> Model::groups(std::uint32_t item_count) const {
  const auto* table = plugin().offer<fp_groups>(FP_GROUPS);
  if (table == nullptr) return std::nullopt;
  GroupListing listing;
  fp::Buffer quality;
  call_plugin(plugin(), [&](fp_error* error) {
    return table->list(loaded_.raw(), GroupListing::take, &listing, quality.writer(), error);
  });
  if (listing.failure) std::rethrow_exception(listing.failure);
  const bool of_users = table->kind == FP_GROUPS_OF_USERS;
  const auto are_items = [&](const std::vector<std::uint32_t>& items) {
    return std::ranges::all_of(items, [&](std::uint32_t item) { return item < item_count; });
  };
  for (const Group& group : listing.groups) {
    require_of_plugin(plugin(), are_items(group.typical) && (of_users || are_items(group.members)),
                      "a group with an item number out of range");
  }
  return Groups{of_users, std::move(listing.groups), std::string(quality.text())};
}

std::uint32_t Model::assign(const fp_query& query) const {
  return guarded(plugin(), [&] { return loaded_.assign(fp::Query(&query)); });
}

Bytes Model::fold(const fp_query& query) const {
  fp::Buffer profile;
  guarded(plugin(), [&] { loaded_.fold(fp::Query(&query), profile.writer()); });
  return profile.take();
}

Json Model::describe(const fp_query& query) const {
  const fp::Buffer json = guarded(plugin(), [&] { return loaded_.describe(fp::Query(&query)); });
  return plugin_object(plugin(), json.text());
}

}  // namespace footpath::host
