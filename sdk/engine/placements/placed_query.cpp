#include "engine/placements/placed_query.hpp"

#include <fmt/ranges.h>

#include "engine/placements/folding.hpp"
#include "store/arrivals.hpp"
#include "store/experiments.hpp"

namespace footpath::engine {

PlacedQuery::PlacedQuery(Engine& engine, Query query)
    : engine_(engine), query_(std::move(query)), context_{query_.placement} {
  const std::string& name = query_.user.empty() ? query_.session_id : query_.user;
  if (!name.empty()) impression_.owner = store::visitor_mark(name, query_.user.empty());
  const std::uint64_t mark = engine.store.commit_mark();
  auto assignment = engine.assignments.remembered(mark, query_.placement, impression_.owner);
  auto fatigue =
      assignment ? engine.attention.fatigue(query_.placement, impression_.owner) : std::nullopt;
  if (!fatigue) {
    engine.store.read_as_writer([&](store::Connection& db) {
      engine.attention.catch_up(db, store::read_revisions(db));
      fatigue = engine.attention.read_fatigue(db, query_.placement, impression_.owner);
      assignment = engine.assignments.read(db, mark, query_.placement, impression_.owner);
    });
  }
  fatigue_ = std::move(fatigue).value_or(Fatigue());
  if (assignment && assignment->experiment) join(assignment->experiment->name, *assignment->arm);
}

void PlacedQuery::join(const std::string& experiment, const store::Arm& arm) {
  // Someone who cannot be known again is not counted.
  if (impression_.owner != 0) {
    context_.experiment = experiment;
    context_.arm = arm.name;
  }
  const std::vector<std::string> overruled = add_defaults(query_, arm.query);
  if (!overruled.empty()) {
    engine_.warnings.add(fmt::format(
        "in the experiment \"{}\", a query's own \"{}\" overrules that of the arm \"{}\"",
        experiment, overruled.front(), arm.name));
  }
  check_query(query_);
}

Shortlist::Appeal PlacedQuery::appeal(const QueryItems& items) const {
  if (!query_.adapt) return {};
  return [this, &items](std::uint32_t number) -> double {
    const ItemId item = items.id(number);
    if (item == ItemId::none) return 1;
    const auto tired = fatigue_.find(item);
    return engine_.attention.appeal(query_.placement, item) *
           (tired == fatigue_.end() ? 1.0 : tired->second);
  };
}

void PlacedQuery::explore(Shortlist& shortlist, const QueryItems& items, const ItemMask& allowed) {
  // These ask for items of a certain kind, which a new one is not known to be.
  if (!query_.adapt || !query_.fallback || query_.rank || !query_.similar_to.empty() ||
      !query_.together_with.empty())
    return;
  if (!shortlist.can_explore()) return;
  const Numbering& numbering = items.served().numbering();
  const auto draw = engine_.attention.draw(
      query_.placement, items.catalogue(), shortlist.page().size(), [&](ItemId item) {
        const std::uint32_t number = numbering.number(item);
        return allowed.has(number) && !fatigue_.contains(item) && shortlist.has_room_for(number);
      });
  if (!draw) return;
  impression_.explored = query_.offset + shortlist.explore(numbering.number(draw->item)) + 1;
  impression_.chance = draw->chance;
}

void PlacedQuery::finish(Shortlist& shortlist, const QueryItems& items, const ItemMask& allowed) {
  explore(shortlist, items, allowed);
  context_.model = items.served().row().name;
  impression_.skipped = query_.offset;
  impression_.items.reserve(shortlist.page().size());
  for (const Shortlist::Entry& entry : shortlist.page()) {
    const ItemId item = items.id(entry.hit.item);
    impression_.items.push_back(
        item != ItemId::none ? item : store::stand_in_for(items.name(entry.hit.item)));
  }
}

void PlacedQuery::store(Answer& answer) {
  const std::uint64_t before = engine_.store.commit_mark();
  engine_.store.write([&](store::Connection& db) {
    answer.request = std::to_string(store::put_impression(db, context_, impression_));
    engine_.attention.follow_impressions(db);
    // The file stays bounded even if no one calls maintain.
    if (const std::int64_t recent = engine_.attention.save_if_due(db))
      fold_some_impressions(db, 2 * recent);
  });
  // If that was the only commit, all that is in memory still holds.
  if (const std::uint64_t after = engine_.store.commit_mark();
      store::Store::is_one_commit_after(after, before)) {
    engine_.serving.pass_over_commit(before, after);
    engine_.assignments.pass_over_commit(before, after);
  }
  answer.arm = context_.arm;
}

}  // namespace footpath::engine
