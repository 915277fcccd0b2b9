#include "engine/writing/changes.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "engine/writing/check_time.hpp"
#include "error/limits.hpp"
#include "ingest/ingest.hpp"
#include "store/impressions.hpp"
#include "store/list_journal.hpp"

namespace footpath::engine {
namespace {

void check_item(const store::ItemChange& change) {
  check_id(change.item, "an item's id");
  const auto check = [&](std::string_view text, const char* field, std::size_t most) {
    if (text.size() <= most && is_text(text)) return;
    check_text(text, fmt::format("{} of the item \"{}\"", field, change.item), most);
  };
  if (change.title) check(*change.title, "the title", max_text_bytes);
  if (change.text) check(*change.text, "the text", max_text_bytes);
  for (const auto& [time, field] :
       {std::pair{change.published, "published"}, {change.expires, "expires"}}) {
    if (time) check_time(*time, fmt::format("the item \"{}\": {}", change.item, field));
  }
  if (!change.categories) return;
  for (const std::string& category : *change.categories)
    check(category, "a category", max_id_bytes);
}

void check_user(const store::UserChange& change) {
  check_id(change.user, "the user");
  check_text(change.text, fmt::format("the text of the user \"{}\"", change.user), max_text_bytes);
}

// An id may be hidden before its first event, so one that is mistyped is no error.
void warn_of_new_ids(Engine& engine, std::span<const std::string_view> ids,
                     std::string_view outcome) {
  if (ids.empty()) return;
  engine.warnings.add(fmt::format(
      "no item had the id \"{}\"{}; {}", ids[0],
      ids.size() == 1 ? "" : fmt::format(", nor {} more of these", ids.size() - 1), outcome));
}

}  // namespace

Rules changed_rules(Engine& engine, const Json& changes) {
  const store::Store::Reader reader(engine.store);
  const store::Transaction transaction(*reader, store::Transaction::Kind::read);
  Rules rules(store::read_site(*reader), changes);
  ingest::check_log_format(rules.stored);
  return rules;
}

std::string configure(Engine& engine, std::string_view changes) {
  const Json parsed = changes.empty() ? Json() : parse_json(changes, "the settings");
  Settings settings = changed_rules(engine, parsed).stored;
  if (!parsed.empty()) {
    // Again under the lock, since an entry of a map joins those that others may have set meanwhile.
    engine.store.write([&](store::Connection& db) {
      const Rules rules(store::read_site(db), parsed);
      store::change_settings(db, changes_to_store(rules, parsed));
      settings = rules.stored;
    });
  }
  return to_text(settings.values());
}

void put_items(Engine& engine, std::span<const store::ItemChange> changes) {
  std::ranges::for_each(changes, check_item);
  std::vector<std::string_view> hidden;
  std::vector<std::string_view> shown;
  const auto put = [&](store::Connection& db) {
    for (const store::ItemChange& change : changes) {
      if (change.describes() || !change.hidden || store::find_item(db, change.item) != ItemId::none)
        continue;
      (*change.hidden ? hidden : shown).push_back(change.item);
    }
    store::keep_from_undoing(db, changes);
    store::put_items(db, changes);
  };
  // These are checked against what is stored, and a refusal must not fail other threads' writes.
  if (std::ranges::any_of(changes, [](const auto& one) { return one.attributes || one.vector; })) {
    engine.store.write(put);
  } else {
    engine.store.write_together(put);
  }
  warn_of_new_ids(engine, hidden, "it is hidden in advance");
  warn_of_new_ids(engine, shown,
                  "it is added and can be recommended, so delete it if it is mistyped");
}

void delete_items(Engine& engine, std::span<const std::string> items) {
  for (const std::string& item : items) check_id(item, "an item's id");
  std::vector<std::string_view> unknown;
  engine.store.write_together([&](store::Connection& db) {
    for (const std::string& item : items) {
      if (store::find_item(db, item) == ItemId::none) unknown.push_back(item);
    }
    store::delete_items(db, items);
  });
  warn_of_new_ids(engine, unknown, "it will not be served if it appears");
}

void put_users(Engine& engine, std::span<const store::UserChange> changes) {
  std::ranges::for_each(changes, check_user);
  engine.store.write_together([&](store::Connection& db) {
    store::keep_from_undoing(db, changes);
    store::put_users(db, changes);
  });
}

void merge_users(Engine& engine, const std::string& visitor, const std::string& user) {
  check_id(visitor, "the visitor");
  check_id(user, "the user");
  engine.store.write([&](store::Connection& db) {
    store::merge_impressions(db, visitor, user);
    store::merge_owner(db, visitor, user);
  });
}

}  // namespace footpath::engine
