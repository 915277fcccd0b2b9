// A loaded model. Whatever its plugin returns is checked before anyone else sees it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/calls.hpp"

namespace footpath::host {

struct Group {
  std::vector<std::uint32_t> members;
  std::vector<std::uint32_t> typical;
  std::string details;  // JSON, unchecked; may be empty
};

struct Groups {
  bool of_users = false;
  std::vector<Group> groups;
  std::string quality;  // JSON, unchecked; may be empty
};

// Const functions are safe to call from many threads.
class Model {
 public:
  // `item_count` is that of the view that it was fitted on. It is needed only if queries have more.
  Model(const Environment& environment, const Plugin& plugin, const Settings& settings,
        SharedBytes bytes, Parts parts = {}, std::uint32_t item_count = FP_NONE);

  [[nodiscard]] const Plugin& plugin() const { return host_.plugin(); }
  [[nodiscard]] fp::Bytes bytes() const { return bytes_; }
  [[nodiscard]] const Parts& parts() const { return host_.parts(); }
  // What it can do, and how many items it knows.
  [[nodiscard]] const fp::PluginModel& loaded() const { return loaded_; }

  // Allowed items, each once, best first.
  [[nodiscard]] std::vector<fp_hit> recommend(const fp_query& query, std::uint32_t capacity) const;
  // A JSON array with an object for each hit, or null if the plugin has nothing to add.
  [[nodiscard]] Json explain(const fp_query& query, std::span<fp_hit> hits) const;
  void put_item(std::uint32_t item, const fp_item& content);

  // For a model with a tail.
  void start_tail(std::uint32_t item_count, fp::Bytes saved);
  void follow(const fp_event& event);
  [[nodiscard]] Bytes save_tail() const;

  // Nothing if the plugin makes no groups. Items are checked against `item_count`.
  [[nodiscard]] std::optional<Groups> groups(std::uint32_t item_count) const;
  [[nodiscard]] std::uint32_t assign(const fp_query& query) const;

  [[nodiscard]] Bytes fold(const fp_query& query) const;
  [[nodiscard]] Json describe(const fp_query& query) const;

 private:
  Host host_;
  SharedBytes bytes_;
  fp::PluginModel loaded_;
};

}  // namespace footpath::host
