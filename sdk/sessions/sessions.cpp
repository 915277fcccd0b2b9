#include "sessions/sessions.hpp"

#include <tsl/robin_set.h>

#include <algorithm>

#include "sessions/feedback.hpp"
#include "sessions/split.hpp"

namespace footpath::sessions {
namespace {

// How far the back button is followed, which bounds the work and the views added for one event.
constexpr std::size_t max_steps_back = 64;
constexpr std::int64_t machine_gap = 1000;

struct Draft {
  Session session;
  std::vector<PageView> back_stack;
  std::size_t fast_gaps = 0;
  bool machine = false;
};

// Inserts the pages between the last one and the referrer, which came from the browser's cache.
void walk_back(Draft& draft, const store::Event& event, std::span<const PageFacts> pages) {
  auto& stack = draft.back_stack;
  const auto reach = stack.rbegin() + std::ptrdiff_t(std::min(stack.size(), max_steps_back + 1));
  const auto referrer = std::find_if(stack.rbegin(), reach, [&](const PageView& view) {
    return facts_of(pages, view.item).mark == event.referrer;
  });
  if (referrer == reach) return;
  for (auto steps = referrer - stack.rbegin(); steps > 0; --steps) {
    stack.pop_back();
    draft.session.views.push_back({event.time, stack.back().item, 1, stack.back().bytes});
  }
}

// Returns false for a reload.
bool follow_log(Draft& draft, const store::Event& event, const Rules& rules) {
  const auto& views = draft.session.views;
  if (views.empty()) return true;
  if (views.back().item == event.item) return false;
  const bool fast = store::has_spacing(event.time) && event.time - views.back().time < machine_gap;
  draft.fast_gaps = fast ? draft.fast_gaps + 1 : 0;
  if (rules.machine_run > 0 && draft.fast_gaps >= rules.machine_run) draft.machine = true;
  return true;
}

// Which of a timeline's events count.
struct Selection {
  std::span<const Signal> signals;
  std::span<const store::ItemId> refused;
  const TypeChoice& types;
};

std::vector<Draft> draft_sessions(const store::Timeline& timeline, const Selection& selection,
                                  const Rules& rules, std::span<const PageFacts> pages,
                                  bool complete_paths) {
  const Split cuts = split(timeline, rules);
  std::vector<Draft> drafts(cuts.count);
  const auto* session = cuts.session_of.data();
  const Signal* signal = selection.signals.data();
  for (const store::TimelineEvent& event : timeline.events()) {
    Draft& draft = drafts[*session++];
    const PageView view{event.time, event.item, signal++->interest(), event.bytes,
                        rules.type(event.type).code};
    if (view.weight == 0 || !selection.types.has(event.type) ||
        std::ranges::binary_search(selection.refused, event.item)) {
      continue;
    }
    draft.session.given = event.session;
    if (event.text != 0) {
      draft.session.searches.push_back(timeline.texts()[event.text - 1]);
      draft.session.end = event.time;
    }
    if (event.item == store::ItemId::none) continue;
    if (event.from_log != 0) {
      if (facts_of(pages, event.item).noise || !follow_log(draft, event, rules)) continue;
      if (complete_paths) {
        if (event.referrer != 0) walk_back(draft, event, pages);
        draft.back_stack.push_back(view);
      }
    }
    draft.session.views.push_back(view);
    draft.session.end = event.time;
  }
  return drafts;
}

template <class Keep>
std::vector<Session> finish_sessions(std::vector<Draft> drafts, const Keep& keep) {
  std::vector<Session> sessions;
  sessions.reserve(drafts.size());
  for (Draft& draft : drafts) {
    if (keep(draft)) sessions.push_back(std::move(draft.session));
  }
  if (!std::ranges::is_sorted(sessions, {}, &Session::end)) {
    std::ranges::stable_sort(sessions, {}, &Session::end);
  }
  return sessions;
}

void drop_repeats(std::vector<PageView>& views) {
  tsl::robin_set<store::ItemId> seen;
  std::erase_if(views, [&](const PageView& view) { return !seen.insert(view.item).second; });
}

}  // namespace

std::vector<Session> sessions_for_query(const store::Timeline& timeline, const Rules& rules,
                                        std::span<const PageFacts> pages,
                                        std::span<const store::ItemId> refused,
                                        const TypeChoice& types) {
  const std::vector<Signal> signals = read_signals(timeline, rules);
  auto drafts = draft_sessions(timeline, {signals, refused, types}, rules, pages, false);
  return finish_sessions(std::move(drafts), [](const Draft& draft) {
    return !draft.session.views.empty() || !draft.session.searches.empty();
  });
}

std::vector<Session> sessions_for_fitting(const store::Timeline& timeline, const Rules& rules,
                                          std::span<const PageFacts> pages,
                                          const TypeChoice& types) {
  const std::vector<Signal> signals = read_signals(timeline, rules);
  const std::vector<store::ItemId> refused = refused_items(timeline, signals);
  auto drafts =
      draft_sessions(timeline, {signals, refused, types}, rules, pages, rules.complete_paths);
  std::size_t views = 0;
  auto sessions = finish_sessions(std::move(drafts), [&](Draft& draft) {
    if (draft.machine) return false;
    views += draft.session.views.size();
    if (rules.drop_repeats) drop_repeats(draft.session.views);
    return draft.session.views.size() >= rules.min_length;
  });
  if (views < rules.min_visitor_views) sessions.clear();
  return sessions;
}

}  // namespace footpath::sessions
