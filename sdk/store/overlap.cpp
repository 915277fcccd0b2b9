#include "store/overlap.hpp"

#include <tsl/robin_set.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>

#include "store/arrivals.hpp"
#include "store/feed.hpp"
#include "store/packed_events.hpp"

namespace footpath::store {
namespace {

// `owner` is a place among those that are looked up together.
std::uint64_t hash_of_session(std::size_t owner, std::string_view session) {
  const std::array<std::uint64_t, 2> parts{owner, XXH3_64bits(session.data(), session.size())};
  return XXH3_64bits(parts.data(), sizeof parts);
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

// One owner's blocks, among those that may be stored already.
struct Doubtful {
  std::span<Block* const> blocks;
  Period period;
};

// The stored events that equal some of the given ones, and that the source has not yet accounted
// for.
class Unclaimed {
 public:
  Unclaimed(std::span<Connection* const> databases, const std::set<std::int64_t>& sources,
            const std::set<std::int64_t>& lineage, Overlap::Repeats& repeats)
      : databases_(databases), sources_(sources), lineage_(lineage), repeats_(repeats) {}

  void read(std::span<const Doubtful> owners) {
    for (std::size_t owner = 0; owner < owners.size(); ++owner) {
      for (const Block* block : owners[owner].blocks) {
        const std::uint64_t session = hash_of_session(owner, block->session);
        for (const Event& event : block->events) given_.insert(identity_of(event, *block, session));
      }
    }
    const Feed feed{owners.size(), [&](std::size_t place) -> Feed::Row {
                      const auto [name, anonymous] = owner_of(owners[place].blocks.front());
                      const auto [first, last] = owners[place].period;
                      return {name, anonymous, first, last,
                              static_cast<std::int64_t>(visitor_mark(name, anonymous))};
                    }};
    for (Connection* db : databases_) {
      // A merge moves events to another owner, but files go on naming the first.
      Rows rows = db->query(
          "SELECT id, source, first_time, events, texts, iif(anonymous, owner, session), feed.rowid"
          " FROM feed(?1) CROSS JOIN blocks ON owner = c0 AND anonymous = c1"
          " WHERE first_time BETWEEN ?2 AND c3 AND first_time + span >= c2 UNION ALL"
          " SELECT id, source, first_time, events, texts, session, feed.rowid"
          " FROM feed(?1) CROSS JOIN blocks ON first_owner = c4 AND first_owner != 0"
          " WHERE first_time BETWEEN ?2 AND c3 AND first_time + span >= c2",
          feed, FP_FIRST_TIME);
      while (rows.next()) add(rows);
    }
    std::ranges::sort(events_);
    taken_.assign(events_.size(), 0);
  }

  void remove_from(std::size_t owner, Block& block) {
    if (events_.empty()) return;
    const std::uint64_t session = hash_of_session(owner, block.session);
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
    if ((origin > 0 && !sources_.contains(origin)) || lineage_.contains(origin)) return;
    unpack_events(row.integer(2), row.text(3), row.text(4), block_);
    const std::uint64_t session = hash_of_session(row.integer(6), row.text(5));
    const auto is_given = [&](const Event& event) {
      return given_.contains(identity_of(event, block_, session));
    };
    if (std::ranges::none_of(block_.events, is_given)) return;
    Claim& claimed = claimed_[id];
    for (Connection* db : databases_) {
      for (const auto& [source, claim] : read_claims(*db, id)) {
        if (lineage_.contains(source)) claimed.add(claim);
      }
    }
    for (std::uint32_t rank = 0; const std::uint32_t place : newest_first(block_.events)) {
      const std::uint64_t identity = identity_of(block_.events[place], block_, session);
      if (!claimed.has(rank) && given_.contains(identity)) events_.push_back({identity, id, rank});
      ++rank;
    }
  }

  bool claim(std::uint64_t identity) {
    const auto first = static_cast<std::size_t>(
        std::ranges::lower_bound(events_, identity, {}, &Stored::identity) - events_.begin());
    if (first == events_.size()) return false;
    for (std::size_t next = first + taken_[first];
         next < events_.size() && events_[next].identity == identity; ++next) {
      ++taken_[first];
      const Stored& stored = events_[next];
      Claim& claim =
          repeats_.claims.try_emplace(stored.block, claimed_[stored.block]).first->second;
      // A merged block is found under both its owners, and its events count for one.
      if (claim.has(stored.rank)) continue;
      claim.add(stored.rank);
      return true;
    }
    return false;
  }

  std::span<Connection* const> databases_;
  const std::set<std::int64_t>& sources_;
  const std::set<std::int64_t>& lineage_;
  Overlap::Repeats& repeats_;
  tsl::robin_set<std::uint64_t> given_;
  std::vector<Stored> events_;
  std::vector<std::uint32_t> taken_;  // at the first of equal events, how many of them
  std::map<std::int64_t, Claim> claimed_;
  Block block_;
};

}  // namespace

Period period_of(const Block& block) {
  if (block.events.empty() || !has_time(block.events.front().time)) return {};
  Period period;
  for (const Event& event : block.events) period.add({event.time, event.time});
  return period;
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
  std::vector<Doubtful> owners;
  for (auto next = doubtful.begin(); next != doubtful.end();) {
    const auto first = next;
    Period period;
    for (; next != doubtful.end() && owner_of(*next) == owner_of(*first); ++next)
      period.add(period_of(**next));
    owners.push_back({{first, next}, period});
  }
  Unclaimed stored(databases, sources_, lineage_, repeats);
  stored.read(owners);
  for (std::size_t owner = 0; owner < owners.size(); ++owner) {
    for (Block* block : owners[owner].blocks) stored.remove_from(owner, *block);
  }
  return repeats;
}

}  // namespace footpath::store
