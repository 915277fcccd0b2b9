// A user's history, session and profile, in the terms of one model.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "engine/serving/query.hpp"
#include "engine/serving/serving.hpp"

namespace footpath::engine {

class PluginQuery {
 public:
  // Ends the lease's reading. Sessions that have ended are folded into the user's profile first.
  PluginQuery(Serving::Lease& lease, const ServedModel& served, const Query& query);
  PluginQuery(const PluginQuery&) = delete;
  PluginQuery& operator=(const PluginQuery&) = delete;
  ~PluginQuery() = default;

  // Takes out what the query's `seen` leaves out: of the history, and of its own session.
  void remove_seen(const Query& query, ItemMask& allowed) const;
  // The items whose latest word from this person is against them. Sorted, and never served.
  [[nodiscard]] std::span<const ItemId> refused() const;
  // At most so many of those, the latest first.
  [[nodiscard]] std::vector<ItemId> latest_refused(std::size_t most) const;
  // The type, as it was given, of the most telling event that counts for this person's interest in
  // the item. "view" for an item of the query's own session, "rating" for a rating without a type,
  // and empty if there is none or the item was returned since.
  [[nodiscard]] std::string_view type_of(ItemId item) const;

  // Whether the query admits items for which that is not empty, pins apart.
  [[nodiscard]] bool may_be_offered_again() const { return admits_seen_; }

  // Valid while this and the mask live. The mask has a place for each of the model's numbers.
  [[nodiscard]] fp_query raw(const ItemMask& allowed) const;

 private:
  void read_user(Serving::Lease& lease, const Query& query);
  [[nodiscard]] bool is_rating(const store::Action& action) const;
  void add_history();
  void add_live(std::span<const ItemId> items, std::span<const ItemId> left_out = {});
  void fold(const Serving::Lease& lease, const std::string& user);

  const ServedModel& served_;
  const sessions::Rules& rules_;
  bool admits_seen_;
  std::shared_ptr<const UserState> user_;
  std::vector<ItemId> session_;
  std::int64_t named_start_ = store::never;  // as NamedSession::start
  fp::SessionBuilder sessions_;
  std::vector<const char*> muted_terms_;
  std::vector<const char*> muted_classes_;
  const store::StoredProfile* profile_ = nullptr;
  store::StoredProfile folded_;
  fp_query raw_{};
};

}  // namespace footpath::engine
