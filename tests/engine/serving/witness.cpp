// A plugin that tells what it is shown: when asked, when following an event, and when replaying a
// fit.
#include <footpath/plugin.hpp>
#include <footpath/toolkit/event_stream.hpp>
#include <string>

namespace {

std::string described(const fp::Query& query) {
  std::string text = "now " + std::to_string(query.now());
  text += query.wants_next_session() ? ", next session," : ",";
  for (const fp::Session session : query.visits()) {
    text += session.user() == FP_NONE ? " given" : " stored";
    for (std::size_t at = 0; at < session.size(); ++at) {
      text += " " + std::to_string(session[at].item) + "@" + std::to_string(session[at].time) +
              "x" + std::to_string(session[at].weight);
    }
  }
  text += ", allowed";
  for (std::uint32_t item = 0; item < query.item_count(); ++item) {
    if (query.allows(item)) text += " " + std::to_string(item);
  }
  return text;
}

class Witness {
 public:
  static constexpr const char* kName = "witness";
  static constexpr const char* kDescription = "Logs each query that it is shown";
  static constexpr bool kStandsAlone = true;

  static void fit(const fp::Host& /*host*/, const fp::View& view, const fp::Job& job) {
    fp::Json json;
    json.begin_object().key("replayed").begin_array();
    fp::EventStream stream = fp::stream_for(view);
    for (const fp::Arrival& arrival : fp::newest_arrivals(view, SIZE_MAX)) {
      stream.add(arrival, fp::Pace::kCareful,
                 [&](const fp_event& event) { json.value(described(fp::Query(event.before))); });
    }
    job.report(json.end_array().end_object().text());
  }

  Witness(const fp::Host& host, fp::Bytes /*model*/) : host_(host) {}

  void recommend(const fp::Query& query, fp::Hits& /*hits*/) const {
    host_.log("asked: " + described(query));
  }

  static void start_tail(const fp::Checkpoint& /*checkpoint*/) {}
  void follow_event(const fp_event& event) const {
    host_.log("followed: " + described(fp::Query(event.before)));
  }
  static void save_tail(fp_writer /*saved*/) {}

 private:
  fp::Host host_;
};

}  // namespace

FP_PLUGIN(Witness)
