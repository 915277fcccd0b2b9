#include "engine/serving/recommend.hpp"

#include <algorithm>
#include <optional>

#include "engine/placements/placed_query.hpp"
#include "engine/serving/bookmarks.hpp"
#include "engine/serving/page.hpp"
#include "engine/serving/ranking.hpp"
#include "platform/clock.hpp"

namespace footpath::engine {
namespace {

std::vector<ItemId> marks_of(const Shortlist& shortlist, const QueryItems& items) {
  std::vector<ItemId> marks(shortlist.entries().size());
  std::ranges::transform(shortlist.entries(), marks.begin(),
                         [&](const Shortlist::Entry& entry) { return items.mark(entry.hit.item); });
  return marks;
}

Answer answer_query(Engine& engine, const Query& query, Paging paging, PlacedQuery* placed) {
  Serving::Lease lease(engine.serving, query.model, query.user);
  const ServedModel& served = lease.live_model(query.model);
  if (query.seen_types) {
    sessions::check_seen_types(*query.seen_types, lease.rules().sessions.types,
                               lease.rules().stored);
  }
  const PluginQuery person(lease, served, query);
  const QueryItems items(query, lease.catalogue(), served);
  const Admitted admitted = apply_filters(query, person, items);
  const fp_query asked = person.raw(admitted.allowed);

  std::optional<PageTurn> turn;
  if (paging == Paging::bookmarked) {
    turn.emplace(engine.bookmarks, bookmark_seal(lease.rules(), lease.revisions()), query,
                 served.row(), clock_time());
  }
  Shortlist shortlist(query, items, admitted.pins,
                      turn ? turn->earlier() : std::span<const ItemId>(),
                      likeness_to_dislikes(person, served, asked),
                      placed != nullptr ? placed->appeal(items) : Shortlist::Appeal());
  rank_items(query, asked, items, admitted, shortlist);
  if (placed != nullptr) placed->finish(shortlist, items, admitted.allowed);
  Answer answer{page_of(shortlist, query, person, asked, items)};
  if (admitted.empty && admitted.pins.empty()) answer.empty = to_json(*admitted.empty);
  if (turn) turn->finish(marks_of(shortlist, items));
  return answer;
}

}  // namespace

Answer recommend(Engine& engine, const Query& query, Paging paging) {
  check_query(query);
  if (query.placement.empty() || query.k == 0) return answer_query(engine, query, paging, nullptr);
  PlacedQuery placed(engine, query);
  Answer answer = answer_query(engine, placed.query(), paging, &placed);
  placed.store(answer);
  return answer;
}

void recommend_all(Engine& engine, Query query, const std::function<void(std::string_view)>& sink,
                   Progress& progress) {
  check_query(query);
  if (!query.placement.empty()) {
    throw Error(Code::invalid_argument,
                "a placement is for an answer that is shown now, not for every item's");
  }
  std::vector<std::string> pages;
  {
    const Serving::Lease lease(engine.serving);
    query.model = lease.model(query.model).row().name;
    for (const ItemId id : lease.catalogue().by_name()) {
      if (lease.catalogue()[id].servable) pages.push_back(lease.catalogue()[id].name);
    }
  }
  std::string lines = "{\n";
  for (std::size_t at = 0; at < pages.size(); ++at) {
    progress.step("recommending", at, pages.size());
    query.session = {pages[at]};
    fp::Json member;
    write_hits(member.key(pages[at]), recommend(engine, query, Paging::none).hits);
    sink(lines.append(member.text()).append(at + 1 < pages.size() ? ",\n" : "\n"));
    lines.clear();
  }
  sink(lines += "}\n");
}

}  // namespace footpath::engine
