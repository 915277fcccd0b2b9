#include "store/users.hpp"

#include <algorithm>

#include "settings/json.hpp"
#include "store/arrivals.hpp"
#include "store/census.hpp"
#include "store/list_journal.hpp"
#include "store/site.hpp"

namespace footpath::store {
namespace {

void add_missing(std::vector<std::string>& into, const std::vector<std::string>& more) {
  into.insert(into.end(), more.begin(), more.end());
  std::ranges::sort(into);
  into.erase(std::unique(into.begin(), into.end()), into.end());
}

void merge_user_rows(Connection& db, std::string_view from, std::string_view into) {
  const auto visitor = read_user(db, from);
  if (!visitor) return;
  UserRow user = read_user(db, into).value_or(UserRow{});
  add_missing(user.muted_terms, visitor->muted_terms);
  add_missing(user.muted_classes, visitor->muted_classes);
  put_mutes(db, into, user);
  if (!visitor->text.empty() && visitor->text != user.text) {
    const UserChange both{std::string(into),
                          user.text.empty() ? visitor->text : user.text + "\n" + visitor->text};
    keep_from_undoing(db, {&both, 1});
    put_users(db, {&both, 1});
  }
  db.run("DELETE FROM users WHERE name = ?", from);
  drop_replaced_user(db, from);
}

}  // namespace

std::optional<UserRow> read_user(Connection& db, std::string_view user) {
  Rows row = db.query("SELECT text, muted_terms, muted_classes FROM users WHERE name = ?", user);
  if (!row.next()) return std::nullopt;
  return UserRow{std::string(row.text(0)), parse_strings(row.text(1)), parse_strings(row.text(2))};
}

void put_users(Connection& db, std::span<const UserChange> changes) {
  for (const auto& [user, text] : changes) {
    db.run("INSERT INTO users (name, text) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET text = ?2",
           user, OrNull{text});
  }
  advance_sequence(db);
}

void put_mutes(Connection& db, std::string_view user, const UserRow& row) {
  db.run(
      "INSERT INTO users (name, muted_terms, muted_classes) VALUES (?1, ?2, ?3)"
      " ON CONFLICT DO UPDATE SET muted_terms = ?2, muted_classes = ?3",
      user, OrNull{strings_to_text(row.muted_terms)}, OrNull{strings_to_text(row.muted_classes)});
  advance_sequence(db);
}

std::int64_t count_silent_users(Connection& db) {
  return db.integer(
      "SELECT count(*) FROM users WHERE NOT EXISTS"
      " (SELECT 1 FROM sequenced_blocks WHERE owner = name AND anonymous = 0 AND sequence)");
}

std::map<std::string, StoredProfile> read_profiles(Connection& db, std::string_view user) {
  std::map<std::string, StoredProfile> profiles;
  Rows rows = db.query(
      "SELECT model, fit, covered_until, covered_events, bytes, retractions FROM profiles"
      " WHERE user = ?",
      user);
  while (rows.next()) {
    const Blob bytes = rows.blob(4);
    profiles[std::string(rows.text(0))] = {rows.integer(1),
                                           rows.integer(2),
                                           rows.integer(3),
                                           {bytes.begin(), bytes.end()},
                                           rows.integer(5)};
  }
  return profiles;
}

void put_profile(Connection& db, std::string_view user, std::string_view model,
                 const StoredProfile& profile) {
  db.run("REPLACE INTO profiles VALUES (?, ?, ?, ?, ?, ?, ?)", user, model, profile.fit,
         profile.covered_until, profile.covered_events, Blob(profile.bytes), profile.retractions);
  advance_sequence(db);
}

void drop_derived(Connection& db, std::string_view user) {
  db.run("DELETE FROM digests WHERE user = ?", user);
  db.run("DELETE FROM profiles WHERE user = ?", user);
}

Owner find_owner(Connection& db, std::string_view name) {
  const std::int64_t is_user = db.integer(
      "SELECT EXISTS (SELECT 1 FROM blocks WHERE owner = ?1 AND anonymous = 0)"
      " OR EXISTS (SELECT 1 FROM users WHERE name = ?1)",
      name);
  return {std::string(name), is_user == 0};
}

void merge_owner(Connection& db, std::string_view name, std::string_view user) {
  const bool anonymous = find_owner(db, name).anonymous;
  if (!anonymous && name == user) return;
  if (!anonymous) {
    merge_user_rows(db, name, user);
    drop_derived(db, name);
  }
  const std::int64_t moved = db.run(
      "UPDATE blocks SET owner = ?, anonymous = 0, session = iif(anonymous, owner, session),"
      " first_owner = iif(first_owner, first_owner, ?) WHERE owner = ? AND anonymous = ?",
      user, visitor_mark(name, anonymous), name, anonymous);
  if (moved == 0) return;
  db.run("DELETE FROM model_users WHERE user = ?", name);
  drop_derived(db, user);
  note_rewrite(db);
}

std::optional<std::int64_t> erase_owner(Connection& db, std::string_view name) {
  const bool anonymous = find_owner(db, name).anonymous;
  const std::int64_t events = db.integer(
      "SELECT sum(json_array_length(events)) FROM blocks WHERE owner = ? AND anonymous = ?", name,
      anonymous);
  Timeline timeline;
  read_timeline(db, {std::string(name), anonymous}, {0, never}, timeline);
  RatingCounts ratings;
  for (const Event& event : timeline.events()) ratings.add(event.rating, -1);
  change_ratings(db, ratings);
  db.run("DELETE FROM blocks WHERE owner = ? AND anonymous = ?", name, anonymous);
  db.run("DELETE FROM users WHERE name = ?", name);
  drop_replaced_user(db, name);
  db.run("DELETE FROM model_users WHERE user = ?", name);
  drop_derived(db, name);
  if (anonymous && events == 0) return std::nullopt;
  count_dropped(db, events);
  note_rewrite(db);
  forget_arrivals(db);
  return events;
}

}  // namespace footpath::store
