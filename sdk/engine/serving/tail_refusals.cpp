#include "engine/serving/tail_refusals.hpp"

#include <algorithm>
#include <vector>

namespace footpath::engine {
namespace {

constexpr std::size_t max_tail_refusals = 32'768;

struct SavedRefusal {
  std::int64_t time;
  std::uint64_t visitor;
  std::uint64_t item;

  auto operator<=>(const SavedRefusal&) const = default;
};

std::vector<SavedRefusal> listed_refusals(const auto& times) {
  std::vector<SavedRefusal> all;
  all.reserve(times.size());
  for (const auto& [key, time] : times) all.push_back({time, key.first, key.second});
  return all;
}

}  // namespace

TailRefusals::TailRefusals(fp::ModelReader& reader) {
  for (const SavedRefusal& saved : reader.array<SavedRefusal>()) {
    times_[{saved.visitor, saved.item}] = saved.time;
  }
}

void TailRefusals::write(fp::ModelWriter& writer) const { writer.array(listed_refusals(times_)); }

bool TailRefusals::note(const store::Arrival& arrival, std::uint32_t item,
                        const sessions::Signal& signal) {
  const std::int64_t time = arrival.event.time;
  if (signal.meaning == sessions::Meaning::dislike) {
    if (times_.size() >= max_tail_refusals) forget_older_half();
    std::int64_t& latest = times_.try_emplace({arrival.visitor, item}, time).first->second;
    latest = std::max(latest, time);
    return true;
  }
  const auto found = times_.find({arrival.visitor, item});
  if (found == times_.end()) return false;
  if (!signal.approves() || time < found->second) return true;
  times_.erase(found);
  return false;
}

void TailRefusals::forget_older_half() {
  std::vector<SavedRefusal> all = listed_refusals(times_);
  std::ranges::sort(all);
  all.resize(all.size() / 2);
  for (const SavedRefusal& old : all) times_.erase({old.visitor, old.item});
}

fp_event TailRefusals::without_refused(const fp_event& event, std::uint64_t visitor) {
  const auto first = times_.lower_bound({visitor, 0});
  if (first == times_.end() || first->first.first != visitor) return event;
  sessions_.clear();
  bool has_latest_session = false;
  for (const fp::Session session : fp::Query(event.before).visits()) {
    for (std::size_t at = 0; at < session.size(); ++at) {
      if (!times_.contains({visitor, session[at].item})) sessions_.add(session[at]);
    }
    has_latest_session = sessions_.has_open_session();
    if (has_latest_session) sessions_.end_session(session.user());
  }
  fp_event changed = event;
  before_ = *event.before;
  if (!has_latest_session) changed.flags |= FP_EVENT_OPENS_SESSION;
  if (sessions_.size() == 0) {
    sessions_.end_session();
    before_.flags = 0;
  } else if (!has_latest_session) {
    before_.flags = FP_QUERY_NEXT_SESSION;
  }
  before_.visits = sessions_.raw();
  changed.before = &before_;
  return changed;
}

}  // namespace footpath::engine
