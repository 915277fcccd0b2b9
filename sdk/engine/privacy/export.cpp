#include <fmt/core.h>
#include <tsl/robin_map.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include "engine/privacy/impression_records.hpp"
#include "engine/privacy/privacy.hpp"
#include "engine/serving/profiles.hpp"
#include "engine/site/snapshot.hpp"
#include "footpath/json_writer.hpp"
#include "platform/iso_time.hpp"
#include "sessions/split.hpp"
#include "store/arrivals.hpp"
#include "store/holdings.hpp"

namespace footpath::engine {
namespace {

class EventWriter {
 public:
  EventWriter(const Snapshot& snapshot, const std::function<void(std::string_view)>& sink,
              CarriedRequests requests)
      : snapshot_(snapshot), sink_(sink), requests_(std::move(requests)) {}

  // A referrer is held only as a mark, which names a page if that page is an item.
  void name_referrers() {
    for (const ItemId id : snapshot_.catalogue().by_id()) {
      referrers_.emplace(snapshot_.catalogue().pages()[static_cast<std::size_t>(id)].mark, id);
    }
    referrers_.erase(0);
  }

  void write(const store::Owner& owner, const store::Timeline& timeline) {
    const sessions::Split split = sessions::split(timeline, snapshot_.rules().sessions);
    const auto* session = split.session_of.data();
    for (const store::TimelineEvent& event : timeline.events()) {
      write_event(owner, timeline, event, *session++);
      if (lines_.size() >= flush_bytes) flush();
    }
  }

  void flush() {
    if (!lines_.empty()) sink_(lines_);
    lines_.clear();
  }

 private:
  static constexpr std::size_t flush_bytes = 64 << 10;

  void write_event(const store::Owner& owner, const store::Timeline& timeline,
                   const store::TimelineEvent& event, std::uint32_t session) {
    fp::Json line;
    line.begin_object();
    if (store::has_time(event.time)) {
      line.field("time", iso_time(event.time));
    } else {
      line.field("untimed", true);
    }
    if (!owner.anonymous) line.field("user", owner.name);
    if (event.item != ItemId::none) line.field("item", snapshot_.catalogue()[event.item].name);
    if (event.session != 0) {
      line.field("session", timeline.sessions()[event.session - 1]);
    } else {
      // The importer works an inferred session out again, so that later events can still join it.
      line.field("session", fmt::format("{}#{}", owner.name, session + 1));
      line.field("inferred", true);
    }
    const std::string& type = snapshot_.site().event_types.at(static_cast<std::size_t>(event.type));
    // Without a type, a quantity would make it a purchase.
    if (event.type != store::TypeId::view || event.quantity != 0) line.field("type", type);
    if (event.text != 0) {
      // Beside an item, the importer takes a "text" for a review.
      const bool is_search = event.item == ItemId::none || type == "search";
      line.field(is_search ? "text" : "searched", timeline.texts()[event.text - 1]);
    }
    if (event.weight != 0)
      line.field("weight", event.weight == store::zero_weight ? 0 : event.weight);
    if (event.quantity != 0) line.field("quantity", event.quantity);
    if (event.rating != 0)
      line.field("rating", event.rating == store::zero_rating ? 0 : event.rating);
    if (event.bytes != 0) line.field("bytes", event.bytes);
    if (event.from_log != 0) line.field("log", true);
    if (const auto referrer = referrers_.find(event.referrer); referrer != referrers_.end()) {
      line.field("came_from", snapshot_.catalogue()[referrer->second].name);
    }
    if (!requests_.empty()) {
      const auto carried = requests_.find(
          {store::visitor_mark(owner.name, owner.anonymous), event.time, event.item});
      if (carried != requests_.end()) line.field("request", std::to_string(carried->second));
    }
    (lines_ += line.end_object().text()) += '\n';
  }

  const Snapshot& snapshot_;
  const std::function<void(std::string_view)>& sink_;
  CarriedRequests requests_;
  tsl::robin_map<std::uint32_t, ItemId> referrers_;
  std::string lines_;
};

// All that is held on a user but their events; empty if there is nothing.
std::string profile_line(Engine& engine, store::Connection& db, const std::string& user) {
  Json record = Json::object();
  if (const auto row = store::read_user(db, user)) {
    record = {{"registration", row->text},
              {"muted_terms", row->muted_terms},
              {"muted_classes", row->muted_classes}};
  }
  for (const auto& [model, profile] : store::read_profiles(db, user)) {
    try {
      record["profiles"][model] = Json::parse(describe_user(engine, user, model)).at("classes");
    } catch (const Error&) {
      // Without its plugin a profile cannot be put into words, but it is still the user's.
      record["profiles"][model] = {{"bytes", profile.bytes}};
    }
  }
  for (const store::ModelRow& model : store::read_models(db)) {
    if (store::model_has_user(db, model, user)) record["segmented_by"].push_back(model.name);
  }
  if (record.empty()) return "";
  record.update({{"record", "profile"}, {"user", user}});
  return to_text(record) + '\n';
}

// Reads the first holdings, in a transaction that has ended before any of them is sent.
std::vector<store::Timeline> read_batch(store::Store& store, std::int64_t lineage,
                                        std::span<const store::Holding> holdings) {
  constexpr std::size_t events_per_batch = 4096;
  const store::Store::Reader reader(store);
  const store::Transaction transaction(*reader, store::Transaction::Kind::read);
  if (store::read_lineage(*reader) != lineage) {
    throw Error(Code::busy, "the database was replaced during the export; export it again");
  }
  std::vector<store::Timeline> timelines;
  for (std::size_t events = 0; events < events_per_batch && timelines.size() < holdings.size();) {
    timelines.push_back(store::read_timeline(*reader, holdings[timelines.size()]));
    events += timelines.back().events().size();
  }
  return timelines;
}

}  // namespace

void export_events(Engine& engine, const std::string& user,
                   const std::function<void(std::string_view)>& sink) {
  Snapshot snapshot(engine.store);
  store::Connection& db = snapshot.db();
  const std::int64_t lineage = store::read_lineage(db);
  const auto holdings = user.empty()
                            ? store::read_holdings(db)
                            : std::vector{store::read_holding(db, store::find_owner(db, user))};
  const std::string records = user.empty() ? ""
                                           : impression_lines(db, snapshot.catalogue(), user) +
                                                 profile_line(engine, db, user);
  EventWriter writer(snapshot, sink, read_carried_requests(db, user));
  snapshot.done_reading();

  writer.name_referrers();
  for (std::size_t done = 0; done < holdings.size();) {
    const auto rest = std::span(holdings).subspan(done);
    for (const store::Timeline& timeline : read_batch(engine.store, lineage, rest)) {
      writer.write(holdings[done++].owner, timeline);
    }
  }
  writer.flush();
  if (!records.empty()) sink(records);
}

}  // namespace footpath::engine
