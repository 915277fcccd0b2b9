// The first byte picks a column of a database, and the rest becomes its value. The copy that is
// changed has no checksums, so the engine meets the value as it reads it.
#include <sqlite3.h>

#include <vector>

#include "fuzz/database.hpp"
#include "fuzz/mutate_words.hpp"

namespace {

using namespace footpath::fuzz;

struct Column {
  std::string table;
  std::string name;
  std::string rows = "true";
};

// model_bytes has the models' parts, which have checksums of their own.
const std::vector<Column>& columns() {
  static const std::vector<Column> all{{"tails", "bytes", "model = 'auto'"},
                                       {"tails", "bytes", "model = 'pino'"},
                                       {"items", "attributes", "name = 'a'"},
                                       {"items", "categories", "name = 'a'"},
                                       {"items", "visitors", "name = 'a'"},
                                       {"item_vectors", "bytes"},
                                       {"blocks", "events", "owner = 'u2'"},
                                       {"revisions", "clock"},
                                       {"site", "ratings"},
                                       {"profiles", "bytes"},
                                       {"digests", "actions"},
                                       {"digests", "verdicts"},
                                       {"digests", "recent"},
                                       {"impressions", "items"},
                                       {"attention", "records"},
                                       {"arms", "query"},
                                       {"arms", "retired"}};
  return all;
}

// Gives the first value of the first row, if any.
std::string run_sql(const std::string& path, const std::string& sql, std::string_view bound = "") {
  sqlite3* db = nullptr;
  sqlite3_stmt* statement = nullptr;
  sqlite3_open(path.c_str(), &db);
  sqlite3_prepare_v2(db, sql.c_str(), -1, &statement, nullptr);
  sqlite3_bind_blob64(statement, 1, bound.data(), bound.size(), SQLITE_STATIC);
  const int result = sqlite3_step(statement);
  require(result == SQLITE_ROW || result == SQLITE_DONE, sql + ": " + sqlite3_errmsg(db));
  const auto* first = static_cast<const char*>(sqlite3_column_blob(statement, 0));
  std::string value(first, first + sqlite3_column_bytes(statement, 0));
  sqlite3_finalize(statement);
  sqlite3_close(db);
  return value;
}

// Damage may be refused, or give other answers.
void use(Database& database, std::initializer_list<std::int32_t> codes) {
  if (!succeeds(database.open(), codes)) return;
  footpath_engine* engine = database.engine();
  succeeds(footpath_observe_json(engine, R"([
    {"user": "u2", "item": "d", "rating": 2, "time": 1700030000},
    {"user": "often", "item": "b", "type": "purchase", "time": 1700030060}])",
                                 nullptr, nullptr),
           codes);
  for (
      const char* query :
      {R"({"user": "u2", "placement": "home", "fields": ["price", "tags"], "max_per": {"brand": 2}})",
       R"({"user": "often", "model": "pino", "seen": ["purchase"], "where": {"price": {"$lt": 9}}})",
       R"({"user": "u2", "model": "interest"})"}) {
    char* answer = nullptr;
    if (succeeds(footpath_recommend_json(engine, query, nullptr, &answer), codes))
      take_json(answer);
  }
  succeeds(footpath_results(engine, R"({"experiment": "trial"})", nullptr), codes);
  succeeds(footpath_put_items_json(engine, R"([{"item": "a", "price": 6}])", nullptr), codes);
}

// Caches and checkpoints are stored only after enough use.
void fill_caches(Database& database) {
  footpath_engine* engine = database.engine();
  succeeds(footpath_start_experiment(engine, "trial", R"({"placement": "home", "arms": [
    {"name": "a", "query": {"k": 4}}, {"name": "b", "query": {"k": 5}}]})",
                                     nullptr));
  succeeds(footpath_put_items_json(engine, R"([{"item": "new", "vector": [2, 1, 1]}])", nullptr));
  nlohmann::json events;
  for (int number = 0; number < 2100; ++number) {
    events.push_back({{"user", "often"},
                      {"item", std::string(1, static_cast<char>('a' + (number % 9)))},
                      {"type", number % 100 == 99 ? "dislike" : "view"},
                      {"time", 1'700'007'000 + (number * 10)}});
  }
  succeeds(footpath_observe_json(engine, events.dump().c_str(), nullptr, nullptr));
  succeeds(footpath_observe_json(engine, R"([{"user": "u2", "item": "e", "time": 1700029000}])",
                                 nullptr, nullptr));
  for (int number = 0; number < 1100; ++number) {
    static_cast<void>(database.recommend(R"({"model": "pino", "placement": "home", "k": 2})"));
  }
  database.close();
  use(database, {});
}

const Database& sound() {
  static const Database database;
  return database;
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  Database shop;
  succeeds(shop.open());
  fill_shop(shop);
  fill_caches(shop);
  shop.close();
  run_sql(shop.path(), "VACUUM INTO CAST(? AS TEXT)", sound().path());
  for (std::size_t at = 0; at < columns().size(); ++at) {
    const auto& [table, name, rows] = columns()[at];
    const std::string source = (" FROM " + table).append(" WHERE ").append(rows);
    require(run_sql(sound().path(), "SELECT count(*)" + source) != "0", "no rows" + source);
    write_seed(at, run_sql(sound().path(), ("SELECT " + name).append(source)));
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0 || data[0] >= columns().size()) return -1;
  const auto& [table, name, rows] = columns()[data[0]];
  Database copy;
  std::filesystem::copy_file(sound().path(), copy.path());
  run_sql(copy.path(), "UPDATE " + table + " SET " + name + " = ? WHERE " + rows,
          {reinterpret_cast<const char*>(data) + 1, size - 1});
  use(copy, {FOOTPATH_DAMAGED, FOOTPATH_PLUGIN, FOOTPATH_INVALID_ARGUMENT, FOOTPATH_NOT_FOUND,
             FOOTPATH_LIMIT});
  return 0;
}
