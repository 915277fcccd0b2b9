// What a placement adds to a query: an arm before it, what was ignored during it, and an impression
// after it.
#pragma once

#include <cstdint>
#include <string>

#include "engine/engine.hpp"
#include "engine/serving/shortlist.hpp"

namespace footpath::engine {

class PlacedQuery {
 public:
  // Both this and store() wait for the file's writer, so no lease may be held.
  PlacedQuery(Engine& engine, Query query);

  // With the arm's defaults.
  [[nodiscard]] const Query& query() const { return query_; }
  // Valid while both this and the items live.
  [[nodiscard]] Shortlist::Appeal appeal(const QueryItems& items) const;
  // May give one position to a new item, and notes what the page then shows.
  void finish(Shortlist& shortlist, const QueryItems& items, const ItemMask& allowed);
  void store(Answer& answer);

 private:
  void join(const std::string& experiment, const store::Arm& arm);
  void explore(Shortlist& shortlist, const QueryItems& items, const ItemMask& allowed);

  Engine& engine_;
  Query query_;
  store::Context context_;
  store::Impression impression_;
  Fatigue fatigue_;
};

}  // namespace footpath::engine
