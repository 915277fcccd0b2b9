// Chooses the events to hold out, and the queries to ask about them.
#pragma once

#include <cstdint>
#include <footpath/data.hpp>
#include <footpath/random.hpp>
#include <footpath/wrapper/session_builder.hpp>
#include <span>
#include <vector>

namespace footpath::blend {

// "What comes at this place of this whole session?"
struct HeldOutQuery {
  std::uint32_t session;
  std::uint32_t at = 0;
  bool with_history = false;  // asked for the user, not for an anonymous session
  bool from_history = false;  // the members were fitted on what comes before
  bool keeps_seen = false;
  // The session's items have no order: `at` of them, by lot, are a cart, and all the rest are
  // right.
  bool is_basket = false;
  std::uint64_t shuffle = 0;  // seeds the lot
};

// The members are fitted on the first keep[s] events of each session s of the view, and asked
// the queries.
struct Split {
  std::vector<std::uint32_t> keep;
  std::vector<HeldOutQuery> queries;  // shuffled, so that any start of them is a fair sample
};

// Cuts what is kept down to about `events` events: those of the latest sessions.
std::vector<std::uint32_t> latest_of(std::vector<std::uint32_t> keep, std::uint64_t events);

// A query as the engine would put it, and its right answers.
class PosedQuery {
 public:
  fp::Query query() const { return fp::Query(&query_); }
  bool is_basket() const { return is_basket_; }
  // The next view and some after it, in order; or the rest of a basket.
  fp::Items future() const { return future_; }
  // The next view; or the rest of a basket.
  fp::Items right() const { return future().first(is_basket_ ? future_.size() : 1); }

 private:
  friend class Holdout;

  fp_query query_{};
  fp::SessionBuilder sessions_;
  std::vector<std::uint32_t> future_;
  std::vector<std::uint64_t> allowed_;
  bool is_basket_ = false;
};

// Users ask in two ways, so events are held out in two. The latest sessions go whole, and stand
// for users whom the members have not met. Other users lose their last few events, and stand for
// those who ask by their stored history. Queries are posed from the sessions as they happened,
// since a real query has all of a user's repeats; but a session in which no view counts is never
// asked about. An order goes whole, and is asked as a next order and as carts.
class Holdout {
 public:
  Holdout(const fp::View& view, std::uint64_t seed);

  // Whether so many steps lead from one session to the next that members should count them too.
  bool sessions_belong_together() const { return return_share_ > 0.15; }
  bool has_reorders() const { return has_reorders_; }
  // Whether most queries will be about a user's long history, whose events come in a telling order.
  bool is_of_long_histories() const {
    return is_personal_ && has_long_histories_ && !is_of_orders_;
  }

  // Holds out more, from what the last split kept. It asks at most `wanted` queries.
  Split next_split(std::size_t wanted);

  // Whether a query is for validating the ranker, and not for training it.
  static bool is_for_validation(const HeldOutQuery& query, std::uint32_t one_in);

  void pose(const HeldOutQuery& query, PosedQuery& posed) const;

 private:
  bool is_order(fp::Session session) const;
  void hold_sessions_and_suffixes(std::size_t wanted, std::vector<HeldOutQuery>& queries);
  void hold_sessions(double share, std::vector<HeldOutQuery>& queries);
  void hold_suffixes(std::size_t wanted, std::vector<HeldOutQuery>& queries);
  void hold_last_sessions(std::vector<HeldOutQuery>& queries);
  void ask(HeldOutQuery query, std::vector<HeldOutQuery>& queries);
  void ask_for_next_session(std::uint32_t session, std::vector<HeldOutQuery>& queries);
  void ask_for_carts(std::uint32_t session, std::vector<HeldOutQuery>& queries);
  void add_history(const HeldOutQuery& query, std::size_t own_events,
                   fp::SessionBuilder& sessions) const;
  std::int64_t time_of(const HeldOutQuery& query) const;
  std::uint32_t kept_views(std::uint32_t session) const;
  std::uint64_t kept_events() const;
  std::vector<std::uint32_t> kept_of_view() const;

  fp::View view_;
  fp::Sessions sessions_;  // whole
  fp::Random random_;
  std::vector<std::uint32_t> earlier_;  // per session: the same user's one before, or FP_NONE
  std::vector<std::uint32_t> keep_;
  std::vector<std::uint32_t> counted_;  // per session: its views that models count
  std::vector<std::uint32_t> homes_;    // per session of the view: the session that it is part of
  double return_share_ = 0;
  bool has_repeats_ = false;
  bool is_personal_ = false;   // most queries will be by user
  bool has_reorders_ = false;  // people often want again what they had in an earlier session
  bool has_long_histories_ = false;
  bool is_of_orders_ = false;  // most events are lines of orders
};

}  // namespace footpath::blend
