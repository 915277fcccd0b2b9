// The tables, as the steps from each format version to the next.
#include <sodium.h>

#include <algorithm>
#include <array>

#include "error/error.hpp"
#include "platform/clock.hpp"
#include "store/arrivals.hpp"
#include "store/schema.hpp"
#include "store/sightings.hpp"
#include "store/transfer.hpp"

namespace footpath::store {
namespace {

// docs/reference/file-format.md explains these tables.
constexpr const char* version_1_tables = R"sql(
CREATE TABLE revisions (
  sequence INTEGER NOT NULL DEFAULT 0,
  items INTEGER NOT NULL DEFAULT 0,
  models INTEGER NOT NULL DEFAULT 0,
  settings INTEGER NOT NULL DEFAULT 0,
  types INTEGER NOT NULL DEFAULT 0,
  rewrites INTEGER NOT NULL DEFAULT 0,
  stamps INTEGER NOT NULL DEFAULT 0
);
INSERT INTO revisions DEFAULT VALUES;

CREATE TABLE site (settings TEXT NOT NULL, visitor_key BLOB NOT NULL);

CREATE TABLE items (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE,
  revision INTEGER,
  content_revision INTEGER NOT NULL DEFAULT 0,
  categories TEXT,
  hidden INTEGER NOT NULL DEFAULT 0,
  deleted INTEGER NOT NULL DEFAULT 0,
  last_served INTEGER
);
CREATE INDEX items_by_revision ON items (revision) WHERE revision IS NOT NULL;
CREATE TABLE item_texts (item INTEGER PRIMARY KEY, title TEXT, text TEXT);
CREATE TABLE missing_pages (name TEXT PRIMARY KEY, time INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE event_types (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
INSERT INTO event_types VALUES (0, 'view');

CREATE TABLE imports (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  first_block INTEGER NOT NULL,
  published INTEGER,
  report TEXT
);
CREATE INDEX imports_by_publication ON imports (published, first_block);
CREATE TABLE ledger (
  id INTEGER PRIMARY KEY,
  head INTEGER NOT NULL,
  length INTEGER NOT NULL,
  digest BLOB NOT NULL
);
CREATE INDEX ledger_by_head ON ledger (head);

CREATE TABLE blocks (
  id INTEGER PRIMARY KEY,
  import INTEGER NOT NULL,
  owner TEXT NOT NULL,
  anonymous INTEGER NOT NULL,
  session TEXT,
  from_log INTEGER NOT NULL,
  source_order INTEGER NOT NULL,
  first_time INTEGER NOT NULL,
  events TEXT NOT NULL,
  texts TEXT
);
CREATE INDEX blocks_by_owner ON blocks (owner, anonymous);

CREATE TABLE users (
  name TEXT PRIMARY KEY,
  text TEXT,
  muted_terms TEXT,
  muted_classes TEXT
);
CREATE TABLE profiles (
  user TEXT NOT NULL,
  model TEXT NOT NULL,
  fit INTEGER NOT NULL,
  covered_until INTEGER NOT NULL,
  covered_events INTEGER NOT NULL,
  bytes BLOB NOT NULL,
  PRIMARY KEY (user, model)
);
CREATE TABLE digests (
  user TEXT PRIMARY KEY,
  sequence INTEGER NOT NULL,
  settings INTEGER NOT NULL,
  events INTEGER NOT NULL,
  seen BLOB NOT NULL,
  refused BLOB NOT NULL,
  recent BLOB NOT NULL,
  sessions TEXT,
  texts TEXT
);

CREATE TABLE models (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT UNIQUE,
  plugin TEXT NOT NULL,
  settings TEXT NOT NULL,
  report TEXT NOT NULL,
  sequence INTEGER NOT NULL,
  items_revision INTEGER NOT NULL,
  settings_revision INTEGER NOT NULL,
  rewrites INTEGER NOT NULL
);
CREATE TABLE model_chunks (
  model INTEGER NOT NULL,
  part TEXT NOT NULL,
  number INTEGER NOT NULL,
  part_size INTEGER NOT NULL,
  checksum INTEGER NOT NULL,
  bytes BLOB NOT NULL,
  PRIMARY KEY (model, part, number)
);
CREATE TABLE model_users (
  model INTEGER NOT NULL,
  number INTEGER NOT NULL,
  user TEXT NOT NULL,
  PRIMARY KEY (model, number)
) WITHOUT ROWID;
CREATE INDEX model_users_by_user ON model_users (user);

CREATE VIEW sequenced_blocks AS
SELECT *, iif(import = 0, id, (SELECT published FROM imports WHERE imports.id = import)) AS sequence
FROM blocks;

CREATE VIEW events AS
SELECT
  iif(anonymous, NULL, owner) AS user,
  iif(anonymous, owner, session) AS session,
  (SELECT name FROM items WHERE items.id = json_extract(value, '$[1]')) AS item,
  iif(first_time < -(1 << 50), NULL, first_time + json_extract(value, '$[0]')) AS time,
  (SELECT name FROM event_types
   WHERE event_types.id = coalesce(json_extract(value, '$[4]'), 0)) AS type,
  nullif(json_extract(value, '$[5]'), 0) AS weight,
  nullif(json_extract(value, '$[2]'), 0) AS bytes,
  json_extract(texts, '$[' || (nullif(json_extract(value, '$[6]'), 0) - 1) || ']') AS text
FROM sequenced_blocks, json_each(events)
WHERE sequence IS NOT NULL;
)sql";

void create_version_1(Connection& connection) {
  connection.run_script(version_1_tables);
  std::array<std::uint8_t, 16> key{};
  if (sodium_init() < 0) throw Error(Code::io, "the system gives no random numbers");
  randombytes_buf(key.data(), key.size());
  connection.run("INSERT INTO site VALUES ('{}', ?)", Blob(key));
}

constexpr const char* version_2_tables = R"sql(
ALTER TABLE revisions ADD COLUMN epoch INTEGER NOT NULL DEFAULT 0;
ALTER TABLE revisions ADD COLUMN lineage INTEGER NOT NULL DEFAULT 0;
UPDATE revisions SET lineage = random();
ALTER TABLE revisions ADD COLUMN unswept INTEGER NOT NULL DEFAULT 0;
ALTER TABLE revisions ADD COLUMN sweep_missing_before INTEGER;
ALTER TABLE revisions ADD COLUMN unscrubbed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE revisions ADD COLUMN tails INTEGER NOT NULL DEFAULT 0;
ALTER TABLE revisions ADD COLUMN clock BLOB NOT NULL DEFAULT x'';
ALTER TABLE revisions ADD COLUMN last_live INTEGER NOT NULL DEFAULT 0;
UPDATE revisions SET last_live = sequence;
ALTER TABLE revisions ADD COLUMN replay_time INTEGER NOT NULL DEFAULT 0;
ALTER TABLE revisions ADD COLUMN events INTEGER NOT NULL DEFAULT 0;
ALTER TABLE revisions ADD COLUMN arrivals INTEGER NOT NULL DEFAULT 0;
ALTER TABLE revisions ADD COLUMN oldest INTEGER NOT NULL DEFAULT 0;
UPDATE revisions SET
  events = (SELECT coalesce(sum(json_array_length(events)), 0) FROM sequenced_blocks WHERE sequence),
  oldest = (SELECT coalesce(min(first_time), ~(1 << 63)) FROM blocks WHERE first_time >= -(1 << 50));
UPDATE revisions SET arrivals = events;
-- Sessions are now prepared by other rules, so each model is due for a full fit.
UPDATE revisions SET settings = settings + 1;

ALTER TABLE blocks ADD COLUMN span INTEGER NOT NULL DEFAULT 0;
ALTER TABLE blocks ADD COLUMN place INTEGER NOT NULL DEFAULT 0;
ALTER TABLE blocks ADD COLUMN first_owner INTEGER NOT NULL DEFAULT 0;
ALTER TABLE blocks ADD COLUMN arrivals INTEGER NOT NULL DEFAULT 0;
ALTER TABLE blocks ADD COLUMN delay INTEGER;
ALTER TABLE blocks ADD COLUMN source INTEGER NOT NULL DEFAULT 0;
UPDATE blocks SET source = import,
  span = (SELECT max(json_extract(value, '$[0]')) FROM json_each(events))
WHERE import OR json_array_length(events) > 1;
CREATE INDEX blocks_by_first_owner ON blocks (first_owner) WHERE first_owner != 0;
CREATE INDEX blocks_by_session ON blocks (session) WHERE session IS NOT NULL;

ALTER TABLE imports ADD COLUMN recent_block INTEGER NOT NULL DEFAULT 0;
ALTER TABLE imports ADD COLUMN recent_time INTEGER NOT NULL DEFAULT 0;
ALTER TABLE imports ADD COLUMN time INTEGER NOT NULL DEFAULT 0;
ALTER TABLE imports ADD COLUMN undone INTEGER NOT NULL DEFAULT 0;
ALTER TABLE imports ADD COLUMN has_lists INTEGER DEFAULT 0;
ALTER TABLE ledger ADD COLUMN source INTEGER NOT NULL DEFAULT 0;
ALTER TABLE missing_pages ADD COLUMN import INTEGER NOT NULL DEFAULT 0;
ALTER TABLE missing_pages ADD COLUMN earlier INTEGER;

CREATE TABLE sources (
  id INTEGER PRIMARY KEY,
  import INTEGER,
  continues INTEGER NOT NULL,
  first_time INTEGER NOT NULL,
  last_time INTEGER NOT NULL
);
INSERT INTO sources
SELECT import, import, 0, max(min(first_time), -(1 << 50)), max(first_time + span)
FROM sequenced_blocks WHERE import AND sequence GROUP BY import;
INSERT OR IGNORE INTO sources SELECT id, id, 0, 1, 0 FROM imports WHERE published;
CREATE TABLE claims (
  block INTEGER NOT NULL,
  source INTEGER NOT NULL,
  events BLOB NOT NULL,
  PRIMARY KEY (block, source)
) WITHOUT ROWID;
CREATE TABLE imported_lists (
  import INTEGER NOT NULL,
  kind INTEGER NOT NULL,
  given TEXT NOT NULL,
  names BLOB NOT NULL,
  PRIMARY KEY (import, kind)
);
CREATE TABLE replaced_fields (
  kind INTEGER NOT NULL,
  name TEXT NOT NULL,
  import INTEGER NOT NULL,
  fields TEXT,
  PRIMARY KEY (kind, name, import)
) WITHOUT ROWID;
CREATE TABLE tombstones (owner INTEGER PRIMARY KEY, time INTEGER NOT NULL);

CREATE TABLE tails (
  model TEXT PRIMARY KEY,
  fit INTEGER NOT NULL,
  settings INTEGER NOT NULL,
  sequence INTEGER NOT NULL,
  bytes BLOB NOT NULL
);

ALTER TABLE items ADD COLUMN declared INTEGER NOT NULL DEFAULT 0;
ALTER TABLE items ADD COLUMN named INTEGER NOT NULL DEFAULT 0;
ALTER TABLE items ADD COLUMN last_remote INTEGER;
CREATE INDEX remote_items ON items (last_remote) WHERE last_remote NOT NULL;
ALTER TABLE items ADD COLUMN visitors BLOB NOT NULL DEFAULT x'';
ALTER TABLE items ADD COLUMN published INTEGER NOT NULL DEFAULT 0;
ALTER TABLE items ADD COLUMN expires INTEGER NOT NULL DEFAULT 0;
ALTER TABLE items ADD COLUMN attributes TEXT;
ALTER TABLE items ADD COLUMN unavailable INTEGER NOT NULL DEFAULT 0;
ALTER TABLE items ADD COLUMN text_revision INTEGER NOT NULL DEFAULT 0;
UPDATE items SET text_revision = content_revision WHERE content_revision;
ALTER TABLE items ADD COLUMN vector_size INTEGER NOT NULL DEFAULT 0;
ALTER TABLE items ADD COLUMN vector_revision INTEGER NOT NULL DEFAULT 0;
ALTER TABLE site ADD COLUMN vector_model TEXT;
CREATE TABLE item_vectors (id INTEGER PRIMARY KEY, bytes BLOB NOT NULL);
CREATE VIEW items_to_embed AS
SELECT id, name, title, text, text_revision FROM items CROSS JOIN item_texts ON item = id
WHERE (NOT vector_size OR text_revision > vector_revision) AND NOT deleted
  AND (title NOT NULL OR text NOT NULL);
CREATE TABLE withdrawn_items (
  digest INTEGER PRIMARY KEY,
  hidden INTEGER NOT NULL,
  deleted INTEGER NOT NULL
);

ALTER TABLE models ADD COLUMN stale INTEGER NOT NULL DEFAULT 0;
ALTER TABLE models ADD COLUMN place INTEGER NOT NULL DEFAULT 0;
ALTER TABLE models ADD COLUMN events INTEGER NOT NULL DEFAULT 0;
ALTER TABLE models ADD COLUMN now INTEGER NOT NULL DEFAULT 0;
ALTER TABLE models ADD COLUMN doubled_at INTEGER NOT NULL DEFAULT 0;
UPDATE models SET place = id, (events, doubled_at) = (SELECT events, 2 * events FROM revisions);

CREATE TABLE parts (id INTEGER PRIMARY KEY AUTOINCREMENT, size INTEGER NOT NULL);
CREATE TABLE part_chunks (
  part INTEGER NOT NULL,
  number INTEGER NOT NULL,
  checksum INTEGER NOT NULL,
  bytes BLOB NOT NULL,
  PRIMARY KEY (part, number)
);
CREATE TABLE model_parts (
  model INTEGER NOT NULL,
  name TEXT NOT NULL,
  part INTEGER NOT NULL,
  served INTEGER NOT NULL,
  PRIMARY KEY (model, name)
) WITHOUT ROWID;
INSERT INTO parts SELECT min(rowid), max(part_size) FROM model_chunks GROUP BY model, part;
INSERT INTO model_parts
SELECT model, part, min(rowid), part NOT LIKE '%state' FROM model_chunks GROUP BY model, part;
INSERT INTO part_chunks
SELECT new.part, number, checksum, bytes
FROM model_chunks AS old JOIN model_parts AS new ON new.model = old.model AND new.name = old.part;
DROP TABLE model_chunks;

ALTER TABLE models ADD COLUMN types TEXT;
ALTER TABLE site ADD COLUMN ratings BLOB NOT NULL DEFAULT x'';
ALTER TABLE profiles ADD COLUMN retractions INTEGER NOT NULL DEFAULT 0;
DROP TABLE digests;
CREATE TABLE digests (
  user TEXT PRIMARY KEY,
  sequence INTEGER NOT NULL,
  settings INTEGER NOT NULL,
  events INTEGER NOT NULL,
  actions BLOB NOT NULL,
  verdicts BLOB NOT NULL,
  cancelled INTEGER NOT NULL,
  last_undoing INTEGER NOT NULL,
  recent BLOB NOT NULL,
  sessions TEXT,
  texts TEXT
);

-- The ranges find zero_weight and zero_rating.
DROP VIEW events;
CREATE VIEW events AS
SELECT
  iif(anonymous, NULL, owner) AS user,
  iif(anonymous, owner, session) AS session,
  (SELECT name FROM items WHERE items.id = json_extract(value, '$[1]')) AS item,
  iif(first_time < -(1 << 50), NULL, first_time + json_extract(value, '$[0]')) AS time,
  (SELECT name FROM event_types
   WHERE event_types.id = coalesce(json_extract(value, '$[4]'), 0)) AS type,
  iif(json_extract(value, '$[5]') BETWEEN 7e-31 AND 8e-31, 0,
      nullif(json_extract(value, '$[5]'), 0)) AS weight,
  nullif(json_extract(value, '$[2]'), 0) AS bytes,
  json_extract(texts, '$[' || (nullif(json_extract(value, '$[6]'), 0) - 1) || ']') AS text,
  nullif(json_extract(value, '$[7]'), 0) AS quantity,
  iif(json_extract(value, '$[8]') BETWEEN 7e-31 AND 8e-31, 0, json_extract(value, '$[8]')) AS rating
FROM sequenced_blocks, json_each(events)
WHERE sequence IS NOT NULL;
)sql";

// An impression's id is 1,024 times its time in milliseconds, or a little more.
constexpr const char* version_2_placements = R"sql(
CREATE TABLE contexts (
  id INTEGER PRIMARY KEY,
  placement TEXT NOT NULL,
  model TEXT NOT NULL,
  experiment TEXT NOT NULL,
  arm TEXT NOT NULL,
  last_item INTEGER NOT NULL,
  UNIQUE (placement, model, experiment, arm)
);
CREATE TABLE impressions (
  id INTEGER PRIMARY KEY,
  owner INTEGER,
  context INTEGER NOT NULL,
  skipped INTEGER NOT NULL,
  size INTEGER NOT NULL,
  items BLOB NOT NULL,
  explored INTEGER NOT NULL,
  chance INTEGER NOT NULL
);
CREATE INDEX impressions_by_owner ON impressions (owner) WHERE owner IS NOT NULL;
CREATE TABLE responses (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  impression INTEGER NOT NULL,
  position INTEGER NOT NULL,
  converted INTEGER NOT NULL,
  item INTEGER NOT NULL,
  time INTEGER NOT NULL,
  carried INTEGER NOT NULL,
  import INTEGER NOT NULL,
  UNIQUE (impression, position, converted)
);
CREATE TABLE daily_impressions (
  day INTEGER, context INTEGER, skipped INTEGER, size INTEGER, count INTEGER NOT NULL,
  PRIMARY KEY (day, context, skipped, size)
) WITHOUT ROWID;
CREATE TABLE daily_responses (
  day INTEGER, context INTEGER, position INTEGER, converted INTEGER, count INTEGER NOT NULL,
  PRIMARY KEY (day, context, position, converted)
) WITHOUT ROWID;
CREATE TABLE attention (
  placement TEXT NOT NULL,
  request INTEGER NOT NULL,
  response INTEGER NOT NULL,
  faded_at INTEGER NOT NULL,
  records BLOB NOT NULL
);

CREATE TABLE experiments (
  name TEXT PRIMARY KEY,
  placement TEXT NOT NULL,
  counts_conversions INTEGER NOT NULL,
  started INTEGER NOT NULL,
  stopped INTEGER
) WITHOUT ROWID;
CREATE TABLE arms (
  experiment TEXT, place INTEGER, name TEXT NOT NULL, query TEXT NOT NULL, retired BLOB NOT NULL,
  PRIMARY KEY (experiment, place)
) WITHOUT ROWID;
CREATE TABLE enrolments (
  owner INTEGER, experiment TEXT, arm TEXT,
  inherited INTEGER NOT NULL,
  impressions INTEGER NOT NULL,
  clicks INTEGER NOT NULL,
  conversions INTEGER NOT NULL,
  last_time INTEGER NOT NULL,
  PRIMARY KEY (owner, experiment, arm)
) WITHOUT ROWID;

CREATE VIEW trials AS
SELECT impressions.id AS request, owner, experiment, arm,
  (SELECT count(*) FROM responses WHERE impression = impressions.id AND NOT converted) AS clicks,
  (SELECT count(*) FROM responses WHERE impression = impressions.id AND converted) AS conversions
FROM impressions CROSS JOIN contexts ON contexts.id = context WHERE experiment != '';

CREATE VIEW all_impressions AS
SELECT * FROM daily_impressions UNION ALL
SELECT (id >> 10) / 86400000, context, skipped, size, count(*) FROM impressions GROUP BY 1, 2, 3, 4;
CREATE VIEW all_responses AS
SELECT * FROM daily_responses UNION ALL
SELECT (impression >> 10) / 86400000, context, position, converted, count(*)
FROM responses CROSS JOIN impressions ON impressions.id = impression GROUP BY 1, 2, 3, 4;

CREATE VIEW results AS
SELECT date(days * 86400, 'unixepoch') AS day, placement, model,
  nullif(experiment, '') AS experiment, nullif(arm, '') AS arm,
  sum(shown) AS impressions, sum(count * (1 - converted)) AS clicks,
  sum(count * converted) AS conversions
FROM (SELECT day AS days, context, count AS shown, 0 AS converted, 0 AS count FROM all_impressions
      UNION ALL SELECT day, context, 0, converted, count FROM all_responses)
JOIN contexts ON id = context GROUP BY days, context;

CREATE VIEW results_by_position AS
WITH RECURSIVE slots (days, context, position, last, shown, converted, count) AS (
  SELECT day, context, skipped + 1, skipped + size, count, 0, 0 FROM all_impressions WHERE size
  UNION ALL SELECT day, context, position, 0, 0, converted, count FROM all_responses
  UNION ALL SELECT days, context, position + 1, last, shown, 0, 0 FROM slots WHERE position < last)
SELECT date(days * 86400, 'unixepoch') AS day, placement, model,
  nullif(experiment, '') AS experiment, nullif(arm, '') AS arm, position,
  sum(shown) AS impressions, sum(count * (1 - converted)) AS clicks,
  sum(count * converted) AS conversions
FROM slots JOIN contexts ON id = context GROUP BY days, context, position;
)sql";

// Version 1 did not record who had named an item, so that is told from its text and its events.
// Nor did it record the times of events in other databases, so those never expire.
constexpr const char* version_2_item_origins = R"sql(
UPDATE items SET declared = 1
WHERE revision AND NOT deleted
  AND (content_revision != 0 OR (last_served IS NULL AND visitors = x'' AND NOT hidden));
UPDATE items SET last_remote = 9223372036854775807
WHERE EXISTS (SELECT 1 FROM imports WHERE json_extract(report, '$.known_sources') IS NOT NULL);
)sql";

// Version 1 added an entry for each file that gave events, so they follow the order of the imports.
// Each of its imports becomes one source.
void attribute_ledger(Connection& connection) {
  std::int64_t entries = 0;
  for (Rows imports = connection.query(
           "SELECT id, json_extract(report, '$.known_sources'), (SELECT count(*)"
           " FROM json_each(report, '$.files') WHERE json_extract(value, '$.events') > 0)"
           " FROM imports WHERE published AND json_valid(report) ORDER BY id");
       imports.next();) {
    const std::int64_t earlier = entries;
    entries = std::max(entries + imports.integer(2), imports.integer(1));
    connection.run("UPDATE ledger SET source = ? WHERE id > ? AND id <= ?", imports.integer(0),
                   earlier, entries);
  }
  // An entry that was continued has a hash alone.
  connection.run(
      "UPDATE sources SET continues = found.earlier FROM (SELECT new.source, max(old.source) AS"
      " earlier FROM ledger AS new JOIN ledger AS old USING (head) WHERE old.source < new.source"
      " AND old.length < new.length AND length(old.digest) = 16 GROUP BY new.source) AS found"
      " WHERE found.source = sources.id");
}

void upgrade_to_version_2(Connection& connection) {
  connection.run_script(version_2_tables);
  connection.run_script(version_2_placements);
  Sightings sightings;
  for_each_block(connection, [&](const Block& block) { sightings.add(block); });
  const std::int64_t horizon = clock_horizon();
  connection.run("DELETE FROM missing_pages WHERE time > ?", horizon);
  connection.run("UPDATE items SET last_served = 0 WHERE last_served > ?", horizon);
  add_sightings(connection, sightings.all(), connection.integer("SELECT items FROM revisions"));
  connection.run_script(version_2_item_origins);
  reset_clock(connection);
  attribute_ledger(connection);
}

}  // namespace

std::span<const Migration> migrations() {
  static constexpr std::array<Migration, 2> steps{create_version_1, upgrade_to_version_2};
  return steps;
}

}  // namespace footpath::store
