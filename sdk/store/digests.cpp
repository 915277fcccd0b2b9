#include "store/digests.hpp"

#include <algorithm>

#include "settings/json.hpp"
#include "store/arrays.hpp"

namespace footpath::store {

static_assert(sizeof(TimelineEvent) == 56 && sizeof(Action) == 12 && sizeof(Verdict) == 32,
              "a change of layout needs a migration to drop digests");

std::optional<StoredDigest> read_digest(Connection& db, std::string_view user,
                                        const Revisions& revisions) {
  Rows row = db.query(
      "SELECT sequence, events, actions, verdicts, recent, sessions, texts, cancelled, last_undoing"
      " FROM digests WHERE user = ? AND settings = ? AND sequence <= ?",
      user, revisions.settings, revisions.sequence);
  if (!row.next()) return std::nullopt;
  auto recent = as_array<TimelineEvent>(row.blob(4));
  auto sessions = parse_strings(row.text(5));
  auto texts = parse_strings(row.text(6));
  const bool sound = std::ranges::all_of(recent, [&](const TimelineEvent& event) {
    return event.session <= sessions.size() && event.text <= texts.size();
  });
  if (!sound) return std::nullopt;
  return StoredDigest{row.integer(0),
                      {row.integer(1),
                       {as_array<Action>(row.blob(2)), as_array<Verdict>(row.blob(3)),
                        row.integer(7), row.integer(8)},
                       Timeline(std::move(recent), std::move(sessions), std::move(texts))}};
}

void put_digest(Connection& db, std::string_view user, const Digest& digest,
                const Revisions& revisions) {
  const Revisions now = read_revisions(db);
  if (now.rewrites != revisions.rewrites || now.epoch != revisions.epoch) return;
  db.run("REPLACE INTO digests VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", user, revisions.sequence,
         revisions.settings, digest.events, as_blob(digest.feedback.actions),
         as_blob(digest.feedback.verdicts), digest.feedback.cancelled, digest.feedback.last_undoing,
         as_blob(digest.recent.events()), OrNull{strings_to_text(digest.recent.sessions())},
         OrNull{strings_to_text(digest.recent.texts())});
}

}  // namespace footpath::store
