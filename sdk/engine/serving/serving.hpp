// What is held in memory to answer queries. Each call first asks the file what has changed, so
// this process's writes and other processes' reach it by the same road.
#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string>
#include <vector>

#include "engine/serving/served_model.hpp"
#include "engine/serving/user_cache.hpp"
#include "engine/site/catalogue.hpp"
#include "engine/site/rules.hpp"

namespace footpath::engine {

class Serving {
 public:
  // While it lives, all that it gives stays as it is. Keep it short, and hold one at a time.
  class Lease {
   public:
    explicit Lease(Serving& serving);
    // For one model and one user (who may be empty) alone, and not for db(). If nothing has been
    // committed since they were last read, it does not touch the file. While another thread loads
    // a new fit of the model, it gives the one before.
    Lease(Serving& serving, std::string_view model, const std::string& user);

    [[nodiscard]] const Rules& rules() const { return *serving_.rules_; }
    [[nodiscard]] const Catalogue& catalogue() const { return serving_.catalogue_; }
    [[nodiscard]] const store::Revisions& revisions() const { return revisions_; }
    [[nodiscard]] store::Store& store() const { return serving_.store_; }

    // These read the file, so they come before done_reading().
    [[nodiscard]] store::Connection& db() const { return **reader_; }
    // An empty name is the default model if that is fitted, else the model fitted last, else the
    // default model untrained. Its tail is as the last query left it.
    [[nodiscard]] const ServedModel& model(std::string_view name) const;
    // The same, with every event in its tail. It must be the lease's first model.
    [[nodiscard]] const ServedModel& live_model(std::string_view name) const;
    // Has a model's tail learn from all that it can. Returns whether a checkpoint was stored.
    [[nodiscard]] bool keep_up(std::string_view name) const;
    [[nodiscard]] std::shared_ptr<const UserState> user_state(const std::string& user) const;
    // The events stored under a session, in the same form. Null if there are none.
    [[nodiscard]] std::shared_ptr<const UserState> session_state(std::string_view session) const;

    // Lets the write-ahead log be emptied while a plugin works.
    void done_reading() { transaction_.reset(); }

   private:
    bool is_at_hand(std::string_view model, const std::string& user);
    [[nodiscard]] const ServedModel& loaded_model(std::string_view name) const;
    [[nodiscard]] Tail::Source source() const;
    void catch_up();
    void begin_reading();

    Serving& serving_;
    std::shared_lock<std::shared_mutex> lock_;
    bool takes_earlier_fit_ = false;
    mutable std::shared_ptr<const ServedModel> earlier_fit_;
    mutable std::vector<std::shared_lock<std::shared_mutex>> tails_held_;
    std::shared_ptr<const UserState> user_;
    std::optional<store::Store::Reader> reader_;
    std::optional<store::Transaction> transaction_;
    store::Revisions revisions_;
  };

  Serving(store::Store& store, const host::Environment& environment, std::size_t cache_bytes)
      : store_(store), environment_(environment), users_(store, cache_bytes) {}

  // If an earlier fit of this model is being served, loads the new one in its place.
  void swap_in(std::string_view model);
  // Has each model loaded again at its next use, as by plugins that have changed.
  void unload_models();
  // After a commit that changed nothing held here, spares the next query a look at the file.
  void pass_over_commit(std::uint64_t before, std::uint64_t after) {
    current_mark_.compare_exchange_strong(before, after);
  }

 private:
  // A model is loaded on first use.
  struct Slot {
    store::ModelRow row;
    std::mutex loading;
    std::mutex swapping;
    std::shared_ptr<ServedModel> served;  // until `ready` is set, the fit before, or null
    std::atomic<const ServedModel*> ready = nullptr;
  };

  [[nodiscard]] bool is_current(const store::Revisions& now) const;
  void refresh(store::Connection& db, const store::Revisions& now);
  void refresh_models(store::Connection& db);
  Slot& find_slot(std::string_view name);

  store::Store& store_;
  const host::Environment& environment_;
  UserCache users_;

  std::mutex refreshing_;  // held from before the exclusive lock until after the shared one
  std::shared_mutex mutex_;
  std::optional<store::Revisions> revisions_;
  // At this commit mark, memory was current and the sequence was no higher than this.
  std::atomic<std::uint64_t> current_mark_ = 0;
  std::atomic<std::int64_t> highest_sequence_ = 0;
  // As of that sequence.
  std::atomic<std::int64_t> now_ = 0;
  std::atomic<std::int64_t> replay_time_ = 0;
  std::unique_ptr<const Rules> rules_;
  Catalogue catalogue_;
  std::list<Slot> slots_;  // the untrained, and then the fitted in order
};

}  // namespace footpath::engine
