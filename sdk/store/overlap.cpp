#include "store/overlap.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>

#include "store/arrivals.hpp"
#include "store/packed_events.hpp"

namespace footpath::store {
namespace {

std::uint64_t hash_of_session(std::string_view session) {
  return XXH3_64bits(session.data(), session.size());
}

// The size and the referrer are left out, as two logs of one request may differ in them.
std::uint64_t identity_of(const Event& event, const Block& block, std::uint64_t session) {
  const auto time = static_cast<std::uint64_t>(event.time);
  const std::array words{
      static_cast<std::uint32_t>(time),           static_cast<std::uint32_t>(time >> 32U),
      static_cast<std::uint32_t>(event.item),     static_cast<std::uint32_t>(event.type),
      std::bit_cast<std::uint32_t>(event.weight), std::bit_cast<std::uint32_t>(event.quantity),
      std::bit_cast<std::uint32_t>(event.rating)};
  const std::uint64_t hash = XXH3_64bits_withSeed(words.data(), sizeof words, session);
  if (event.text == 0) return hash;
  const std::string& text = block.texts[event.text - 1];
  return XXH3_64bits_withSeed(text.data(), text.size(), hash);
}

std::pair<std::string_view, bool> owner_of(const Block* block) {
  return {block->user.empty() ? block->session : block->user, block->user.empty()};
}

// One owner's stored events that the source has not yet accounted for.
class Unclaimed {
 public:
  Unclaimed(std::span<Connection* const> databases, const std::set<std::int64_t>& sources,
            const std::set<std::int64_t>& lineage, Overlap::Repeats& repeats)
      : databases_(databases), sources_(sources), lineage_(lineage), repeats_(repeats) {}

  void read(std::string_view owner, bool anonymous, Period period) {
    events_.clear();
    claimed_.clear();
    for (Connection* db : databases_) {
      // A merge moves events to another owner, but files go on naming the first.
      Rows rows = db->query(
          "SELECT id, source, first_time, events, texts, iif(anonymous, owner, session) FROM blocks"
          " WHERE owner = ?1 AND anonymous = ?2 AND first_time BETWEEN ?3 AND ?5"
          " AND first_time + span >= ?4 UNION ALL"
          " SELECT id, source, first_time, events, texts, session FROM blocks"
          " WHERE first_owner = ?6 AND first_owner != 0 AND first_time BETWEEN ?3 AND ?5"
          " AND first_time + span >= ?4",
          owner, anonymous, FP_FIRST_TIME, period.first, period.last,
          visitor_mark(owner, anonymous));
      while (rows.next()) add(rows);
    }
    std::ranges::sort(events_);
    taken_.assign(events_.size(), 0);
  }

  void remove_from(Block& block) {
    if (events_.empty()) return;
    const std::uint64_t session = hash_of_session(block.session);
    repeats_.events += std::erase_if(block.events, [&](const Event& event) {
      return claim(identity_of(event, block, session));
    });
  }

 private:
  struct Stored {
    std::uint64_t identity;
    std::int64_t block;
    std::uint32_t rank;
    auto operator<=>(const Stored&) const = default;
  };

  void add(const Rows& row) {
    const std::int64_t id = row.integer(0);
    const std::int64_t origin = row.integer(1);
    if (origin > 0 && !sources_.contains(origin)) return;
    if (lineage_.contains(origin) || claimed_.contains(id)) return;
    Claim& claimed = claimed_[id];
    if (const auto found = repeats_.claims.find(id); found != repeats_.claims.end()) {
      claimed = found->second;
    }
    for (Connection* db : databases_) {
      for (const auto& [source, claim] : read_claims(*db, id)) {
        if (lineage_.contains(source)) claimed.add(claim);
      }
    }
    unpack_events(row.integer(2), row.text(3), row.text(4), block_);
    const std::uint64_t session = hash_of_session(row.text(5));
    for (std::uint32_t rank = 0; const std::uint32_t place : newest_first(block_.events)) {
      if (!claimed.has(rank)) {
        events_.push_back({identity_of(block_.events[place], block_, session), id, rank});
      }
      ++rank;
    }
  }

  bool claim(std::uint64_t identity) {
    const auto first = static_cast<std::size_t>(
        std::ranges::lower_bound(events_, identity, {}, &Stored::identity) - events_.begin());
    if (first == events_.size()) return false;
    const std::size_t next = first + taken_[first];
    if (next == events_.size() || events_[next].identity != identity) return false;
    ++taken_[first];
    const Stored& stored = events_[next];
    repeats_.claims.try_emplace(stored.block, claimed_[stored.block])
        .first->second.add(stored.rank);
    return true;
  }

  std::span<Connection* const> databases_;
  const std::set<std::int64_t>& sources_;
  const std::set<std::int64_t>& lineage_;
  Overlap::Repeats& repeats_;
  std::vector<Stored> events_;
  std::vector<std::uint32_t> taken_;  // at the first of equal events, how many of them
  std::map<std::int64_t, Claim> claimed_;
  Block block_;
};

}  // namespace

Period period_of(const Block& block) {
  if (block.events.empty() || !has_time(block.events.front().time)) return {};
  const auto [first, last] = std::ranges::minmax_element(block.events, {}, &Event::time);
  return {first->time, last->time};
}

void Overlap::add_stored(Period period) {
  if (period.first > period.last) return;
  for (auto after = periods_.upper_bound(period.last);
       after != periods_.begin() && std::prev(after)->second >= period.first;) {
    period.add({std::prev(after)->first, std::prev(after)->second});
    periods_.erase(std::prev(after));
  }
  periods_.emplace(period.first, period.last);
}

bool Overlap::may_be_stored(Period period) const {
  const auto after = periods_.upper_bound(period.last);
  return after != periods_.begin() && std::prev(after)->second >= period.first;
}

Overlap::Repeats Overlap::remove_from(std::span<Block> blocks,
                                      std::span<Connection* const> databases) const {
  Repeats repeats;
  if (periods_.empty()) return repeats;
  std::vector<Block*> doubtful;
  for (Block& block : blocks) {
    if (may_be_stored(period_of(block))) doubtful.push_back(&block);
  }
  if (!std::ranges::is_sorted(doubtful, {}, owner_of)) {
    std::ranges::stable_sort(doubtful, {}, owner_of);
  }
  Unclaimed stored(databases, sources_, lineage_, repeats);
  for (auto next = doubtful.begin(); next != doubtful.end();) {
    const auto owner = owner_of(*next);
    Period period;
    auto end = next;
    for (; end != doubtful.end() && owner_of(*end) == owner; ++end) period.add(period_of(**end));
    stored.read(owner.first, owner.second, period);
    for (; next != end; ++next) stored.remove_from(**next);
  }
  return repeats;
}

}  // namespace footpath::store
