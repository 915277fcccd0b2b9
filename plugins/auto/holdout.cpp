#include "holdout.hpp"

#include <algorithm>
#include <footpath/orders.hpp>
#include <utility>

#include "tallies.hpp"

namespace footpath::blend {
namespace {

constexpr std::size_t kQueryEvents = 1000;  // as many as the engine passes on
constexpr std::uint32_t kQueriesPerSession = 40;
constexpr std::size_t kFutureViews = 12;
constexpr std::size_t kLongestSuffix = 6;

// The share of the events that one split holds out in each way. With less than the least, the
// ranker would trust the very latest trends more than a model that is a day old can.
constexpr double kLeastShare = 0.03;
constexpr double kMostShare = 0.12;

// Of different items, on average. The members' pairs miss little of a shorter one.
constexpr double kItemsInLongHistory = 5;

constexpr std::uint32_t kCartsPerOrder = 2;
constexpr std::uint32_t kLargestHeldCart = 24;
// Of the queries within whole sessions, at least one in so many shows no earlier session.
constexpr std::size_t kNewUserOneIn = 4;

Reorders reorders_in(const fp::View& view, std::span<const std::uint32_t> homes) {
  Reorders all;
  for (const Reorders& one : count_reorders(view.sessions(), view.item_count(), homes)) {
    all.events += one.events;
    all.repeats += one.repeats;
    all.purchases += one.purchases;
    all.repeat_purchases += one.repeat_purchases;
  }
  return all;
}

// Where nearly everyone comes back, the ranker would meet no query without a history, and would
// answer one by chance. So some users stand in for new ones.
void add_new_users(std::span<HeldOutQuery> queries) {
  std::size_t within_sessions = 0;
  std::size_t new_users = 0;
  for (const HeldOutQuery& query : queries) {
    within_sessions += query.at > 0 ? 1 : 0;
    new_users += query.with_history ? 0 : 1;
  }
  for (HeldOutQuery& query : queries) {
    if (new_users >= within_sessions / kNewUserOneIn) return;
    if (query.at > 0 && std::exchange(query.with_history, false)) ++new_users;
  }
}

}  // namespace

Holdout::Holdout(const fp::View& view, std::uint64_t seed)
    : view_(view), sessions_(view.whole()), random_(seed), counted_(sessions_.size()) {
  const std::span starts(sessions_.raw()->starts, sessions_.size());
  std::vector<std::uint32_t> last_met_in(view.item_count(), FP_NONE);
  double repeats = 0;
  double user_repeats = 0;
  for (const fp::Session part : view.sessions()) {
    const auto home = static_cast<std::uint32_t>(
        std::ranges::upper_bound(starts, view.origin(part.index())) - starts.begin() - 1);
    homes_.push_back(home);
    counted_[home] += static_cast<std::uint32_t>(part.size());
    for (const std::uint32_t item : part.items()) {
      if (std::exchange(last_met_in[item], home) != home) continue;
      repeats += 1;
      user_repeats += part.user() != FP_NONE ? 1 : 0;
    }
  }

  std::vector<std::uint32_t> latest(view.user_count(), FP_NONE);
  double visits = 0;
  double returns = 0;
  double untimed_user_events = 0;
  double user_events = 0;
  for (const fp::Session session : sessions_) {
    const bool has_user = session.user() != FP_NONE;
    earlier_.push_back(has_user ? std::exchange(latest[session.user()], session.index()) : FP_NONE);
    const std::uint32_t counted = counted_[session.index()];
    keep_.push_back(counted == 0 ? 0
                                 : static_cast<std::uint32_t>(
                                       std::min<std::size_t>(session.size(), UINT32_MAX)));
    if (counted == 0) continue;
    visits += 1;
    returns += earlier_.back() != FP_NONE ? 1 : 0;
    user_events += has_user ? counted : 0;
    untimed_user_events += has_user && !session.timed() ? counted : 0;
  }
  const auto events = static_cast<double>(view.sessions().event_count());
  return_share_ = returns / (events - visits + returns + 1);
  has_repeats_ = repeats > 0.02 * events;
  is_personal_ = sessions_belong_together() || untimed_user_events > events / 2 ||
                 (user_events > events / 2 && user_events > 20.0 * view.user_count());
  const Reorders reorders = reorders_in(view, homes_);
  has_reorders_ = (is_personal_ && reorders.repeats > 0.1 * events) ||
                  reorders.repeat_purchases > 0.05 * reorders.purchases;
  has_long_histories_ =
      reorders.events - reorders.repeats - user_repeats >= kItemsInLongHistory * view.user_count();
  double order_events = 0;
  for (const fp::Session session : sessions_) {
    order_events += session.size() > 1 && is_order(session) ? counted_[session.index()] : 0;
  }
  is_of_orders_ = order_events > events / 2;
}

// Lines without a type are known by their one time, but only where people reorder: a site whose
// clock counts in days has such sessions too.
bool Holdout::is_order(fp::Session session) const {
  return fp::is_order(session) ||
         (has_reorders_ && session.timed() && session.times().front() == session.times().back());
}

// At most: repeats that do not count must not use up what is to be held out.
std::uint32_t Holdout::kept_views(std::uint32_t session) const {
  return std::min(keep_[session], counted_[session]);
}

std::uint64_t Holdout::kept_events() const {
  std::uint64_t events = 0;
  for (const fp::Session session : sessions_) events += kept_views(session.index());
  return events;
}

std::vector<std::uint32_t> Holdout::kept_of_view() const {
  std::vector<std::uint32_t> keep;
  keep.reserve(homes_.size());
  for (const fp::Session part : view_.sessions()) {
    const std::uint32_t home = homes_[part.index()];
    const std::uint64_t end = sessions_.raw()->starts[home] + keep_[home];
    const std::uint64_t kept = end - std::min(end, view_.origin(part.index()));
    keep.push_back(static_cast<std::uint32_t>(std::min<std::uint64_t>(kept, part.size())));
  }
  return keep;
}

Split Holdout::next_split(std::size_t wanted) {
  Split split;
  if (is_of_orders_) {
    hold_sessions(kMostShare, split.queries);
  } else {
    hold_sessions_and_suffixes(wanted, split.queries);
  }
  random_.shuffle(split.queries);
  split.queries.resize(std::min(split.queries.size(), wanted));
  split.keep = kept_of_view();
  return split;
}

void Holdout::hold_sessions_and_suffixes(std::size_t wanted, std::vector<HeldOutQuery>& queries) {
  const double needed = static_cast<double>(wanted) / static_cast<double>(kept_events() + 1);
  // If most queries are by user, one in so many is from a whole session.
  constexpr std::uint32_t kOneIn = 8;
  hold_sessions(is_personal_ ? std::clamp(needed / kOneIn, kLeastShare / 3, kMostShare / 2)
                             : std::clamp(1.4 * needed, kLeastShare, kMostShare),
                queries);
  random_.shuffle(queries);
  queries.resize(std::min(queries.size(), is_personal_ ? wanted / kOneIn : wanted));
  add_new_users(queries);
  if (has_reorders_) hold_last_sessions(queries);
  hold_suffixes(is_personal_ ? wanted - std::min(wanted, queries.size()) : queries.size() / 10,
                queries);
}

void Holdout::ask(HeldOutQuery query, std::vector<HeldOutQuery>& queries) {
  // Where users never come back to an item, hardly anyone asks for seen items.
  query.keeps_seen = has_repeats_ || random_.below(4) == 0;
  queries.push_back(query);
}

void Holdout::hold_sessions(double share, std::vector<HeldOutQuery>& queries) {
  const auto allowance = static_cast<std::int64_t>(share * static_cast<double>(kept_events()));
  std::int64_t left = allowance;
  for (std::uint32_t session = sessions_.size(); left > 0 && session-- > 0;) {
    // One huge session would use up the allowance, and teach little.
    if (keep_[session] == 0 || kept_views(session) > allowance / 4) continue;
    left -= kept_views(session);
    const std::uint32_t length = std::exchange(keep_[session], 0);
    const std::uint32_t before = earlier_[session];
    if (before != FP_NONE) ask_for_next_session(session, queries);
    if (is_order(sessions_[session])) {
      ask_for_carts(session, queries);
      continue;
    }
    const bool with_history = before != FP_NONE && (is_personal_ || random_.below(2) == 0);
    // Views that do not count must not teach the ranker either.
    const std::uint32_t queries_wanted = std::min(kQueriesPerSession, counted_[session]);
    for (std::uint32_t at = 1; at < length; ++at) {
      if (random_.below(length) >= queries_wanted) continue;
      ask({.session = session, .at = at, .with_history = with_history}, queries);
    }
  }
}

void Holdout::ask_for_next_session(std::uint32_t session, std::vector<HeldOutQuery>& queries) {
  const bool is_basket = has_reorders_ || is_order(sessions_[session]);
  ask({.session = session, .with_history = true, .from_history = true, .is_basket = is_basket},
      queries);
  if (!has_reorders_) return;
  // These queries are few, and the only ones that teach reorders. So each is asked twice.
  queries.back().keeps_seen = true;
  queries.push_back(queries.back());
  queries.back().keeps_seen = random_.below(2) == 0;
  queries.back().shuffle = 1;
}

// Most carts are small, and half of them belong to unknown buyers.
void Holdout::ask_for_carts(std::uint32_t session, std::vector<HeldOutQuery>& queries) {
  const auto items =
      static_cast<std::uint32_t>(fp::shuffled_basket(sessions_[session], random_).size());
  const std::uint32_t largest = std::min(items - 1, kLargestHeldCart);
  for (std::uint32_t cart = std::min({largest, kCartsPerOrder, counted_[session]}); cart-- > 0;) {
    ask({.session = session,
         .at = 1 + random_.below(1 + random_.below(largest)),
         .with_history = earlier_[session] != FP_NONE && random_.below(2) == 0,
         .is_basket = true,
         .shuffle = random_.next()},
        queries);
  }
}

// The next session may well repeat the last one, as the rest of a session does not. So some users
// lose their last session, and are asked about it from those before.
void Holdout::hold_last_sessions(std::vector<HeldOutQuery>& queries) {
  auto left = static_cast<std::int64_t>(kMostShare * static_cast<double>(kept_events()));
  std::vector<bool> met(view_.user_count());
  for (std::uint32_t session = sessions_.size(); left > 0 && session-- > 0;) {
    if (keep_[session] == 0 || earlier_[session] == FP_NONE) continue;
    if (met[sessions_[session].user()]) continue;
    met[sessions_[session].user()] = true;
    left -= kept_views(session);
    keep_[session] = 0;
    ask_for_next_session(session, queries);
  }
}

void Holdout::hold_suffixes(std::size_t wanted, std::vector<HeldOutQuery>& queries) {
  std::vector<std::uint64_t> events(view_.user_count());
  for (const fp::Session session : sessions_) {
    if (session.user() != FP_NONE) events[session.user()] += kept_views(session.index());
  }
  const auto users = std::ranges::count_if(events, [](std::uint64_t count) { return count > 1; });
  if (users == 0) return;
  // Few users must each give several events, or the ranker would have too little to learn from.
  const std::size_t longest =
      std::clamp<std::size_t>(wanted / static_cast<std::size_t>(users), 1, kLongestSuffix);
  std::vector<std::uint8_t> owed(events.size());
  for (std::size_t user = 0; user < events.size(); ++user) {
    if (events[user] < 2) continue;
    owed[user] =
        static_cast<std::uint8_t>(std::clamp<std::uint64_t>(events[user] / 10, 1, longest));
  }
  wanted = std::min<std::size_t>(wanted, kept_events() / 6);
  for (std::uint32_t session = sessions_.size(); wanted > 0 && session-- > 0;) {
    const std::uint32_t user = sessions_[session].user();
    // An order has no suffix, and what came before it is none either.
    if (user != FP_NONE && keep_[session] > 1 && is_order(sessions_[session])) owed[user] = 0;
    for (; user != FP_NONE && owed[user] > 0 && keep_[session] > 0 && wanted > 0; --wanted) {
      --owed[user];
      // With reorders, a query from history alone is about the next session, and not about a
      // suffix.
      const std::uint32_t at = --keep_[session];
      ask({.session = session,
           .at = at,
           .with_history = true,
           .from_history = !has_reorders_ || at == 0},
          queries);
    }
  }
}

std::vector<std::uint32_t> latest_of(std::vector<std::uint32_t> keep, std::uint64_t events) {
  std::size_t first = keep.size();
  for (std::uint64_t kept = 0; first > 0 && kept < events;) {
    std::uint32_t& own = keep[--first];
    own = static_cast<std::uint32_t>(std::min<std::uint64_t>(own, events / 4));
    kept += own;
  }
  std::fill_n(keep.begin(), first, 0);
  return keep;
}

bool Holdout::is_for_validation(const HeldOutQuery& query, std::uint32_t one_in) {
  // One session's queries are alike, so they stay together.
  return fp::Random(query.session).below(one_in) == 0;
}

void Holdout::pose(const HeldOutQuery& query, PosedQuery& posed) const {
  const fp::Session asked = sessions_[query.session];
  const std::uint32_t user = query.with_history ? asked.user() : FP_NONE;
  posed.sessions_.clear();
  if (query.is_basket) {
    posed.future_ = fp::shuffled_basket(asked, fp::Random(query.session, query.shuffle));
    add_history(query, 0, posed.sessions_);
    for (std::size_t at = 0; at < query.at; ++at) {
      posed.sessions_.add(fp::listed_event(posed.future_[at], at));
    }
    if (query.at > 0) posed.sessions_.end_session();
    posed.future_.erase(posed.future_.begin(), posed.future_.begin() + query.at);
  } else {
    add_history(query, query.at, posed.sessions_);
    // What follows the first event of a suffix is in no one's present session.
    const std::size_t horizon = query.from_history && query.at > 0 ? 1 : kFutureViews;
    const fp::Items rest = asked.items().subspan(query.at);
    const fp::Items near = rest.first(std::min(rest.size(), horizon));
    posed.future_.assign(near.begin(), near.end());
  }
  posed.is_basket_ = query.is_basket;
  const fp_sessions* shown = posed.sessions_.raw();

  const std::uint32_t item_count = view_.item_count();
  posed.allowed_.assign(item_count / 64 + 1, ~std::uint64_t{0});
  posed.allowed_.back() = (std::uint64_t{1} << (item_count % 64)) - 1;
  if (!query.keeps_seen) {
    for (const std::uint32_t item : std::span(shown->items, shown->starts[shown->count])) {
      posed.allowed_[item / 64] &= ~(std::uint64_t{1} << (item % 64));
    }
  }

  posed.query_ = {.size = sizeof(fp_query),
                  .flags = query.at == 0 ? FP_QUERY_NEXT_SESSION : 0,
                  .visits = shown,
                  .item_count = item_count,
                  .allowed = posed.allowed_.data(),
                  .registration = user == FP_NONE ? "" : view_.registration(user),
                  .now = time_of(query)};
}

// A list for the next order is made when the customer arrives, or for a mail at any time before.
std::int64_t Holdout::time_of(const HeldOutQuery& query) const {
  const fp::Session asked = sessions_[query.session];
  if (!asked.timed()) return 0;
  const std::int64_t time = asked.times()[query.is_basket ? 0 : query.at];
  if (!query.is_basket || query.at > 0 || !sessions_[earlier_[query.session]].timed()) return time;
  const std::int64_t gap = time - sessions_[earlier_[query.session]].times().back();
  const double early = fp::Random(query.session, query.shuffle + 1).uniform();
  return time - static_cast<std::int64_t>(early * static_cast<double>(gap));
}

// The user's earlier sessions if the query has them, and the first events of its own.
void Holdout::add_history(const HeldOutQuery& query, std::size_t own_events,
                          fp::SessionBuilder& sessions) const {
  struct Part {
    std::uint32_t session;
    std::size_t begin;
    std::size_t end;
  };
  std::vector<Part> parts;
  std::size_t room = kQueryEvents;
  for (std::uint32_t session = query.session; session != FP_NONE && room > 0;
       session = query.with_history ? earlier_[session] : FP_NONE) {
    const std::size_t end = session == query.session ? own_events : sessions_[session].size();
    if (end == 0) continue;
    parts.push_back({session, end - std::min(end, room), end});
    room -= std::min(end, room);
  }
  std::ranges::reverse(parts);
  for (const Part& part : parts) {
    sessions.add(sessions_[part.session], part.begin, part.end);
    sessions.end_session(query.with_history ? sessions_[query.session].user() : FP_NONE);
  }
}

}  // namespace footpath::blend
