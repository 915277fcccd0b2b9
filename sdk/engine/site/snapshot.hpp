// One state of the database, for a long read that must not hold up queries.
#pragma once

#include <memory>
#include <optional>

#include "engine/site/catalogue.hpp"
#include "engine/site/rules.hpp"
#include "error/progress.hpp"
#include "store/store.hpp"

namespace footpath::engine {

class Snapshot {
 public:
  // Give it the progress that has steps before done_reading(), so that they wait for no listener.
  explicit Snapshot(store::Store& store, Progress* progress = nullptr)
      : store_(store),
        relay_(progress == nullptr ? nullptr : std::make_unique<Progress::Relay>(*progress)),
        reader_(store),
        transaction_(std::in_place, *reader_, store::Transaction::Kind::read),
        revisions_(store::read_revisions(*reader_)),
        site_(store::read_site(*reader_)),
        rules_(site_) {
    catalogue_.refresh(*reader_, 0, rules_, revisions_.replay_time);
  }

  // The write-ahead log grows until then. Later reads see later states.
  void done_reading() {
    transaction_.reset();
    if (relay_) relay_->finish();
  }

  [[nodiscard]] store::Store& store() const { return store_; }
  [[nodiscard]] store::Connection& db() const { return *reader_; }
  [[nodiscard]] const store::Revisions& revisions() const { return revisions_; }
  [[nodiscard]] const store::Site& site() const { return site_; }
  [[nodiscard]] const Rules& rules() const { return rules_; }
  [[nodiscard]] const Catalogue& catalogue() const { return catalogue_; }

 private:
  store::Store& store_;
  std::unique_ptr<Progress::Relay> relay_;
  store::Store::Reader reader_;
  std::optional<store::Transaction> transaction_;
  store::Revisions revisions_;
  store::Site site_;
  Rules rules_;
  Catalogue catalogue_;
};

}  // namespace footpath::engine
