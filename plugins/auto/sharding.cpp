#include "sharding.hpp"

#include <algorithm>
#include <footpath/toolkit/trails.hpp>

#include "fitting.hpp"
#include "members.hpp"
#include "related/associations.hpp"

namespace footpath::blend::sharding {
namespace {

constexpr const char* kPlanFormat = "auto plan/1";
constexpr const char* kCountsFormat = "auto counts/1";

// What a plan has counted in shards: the members that can be, and then both kinds of association.
class Counters {
 public:
  Counters(const fp::Host& host, fp::Bytes plan, const fp::Job& job) : job_(job) {
    fp::ModelReader reader(plan, kPlanFormat);
    ensemble_ = Ensemble::read(reader);
    reader.finish();
    for (const MemberSpec& spec : ensemble_.members) {
      fp::Member member = open_member(host, spec);
      const auto* table = member.offer<fp_sharder>(FP_SHARDER);
      if (table == nullptr) continue;
      counters_.push_back({member.host(), table});
      members_.push_back(std::move(member));
    }
    counters_.push_back({host.raw(), &kFitterOfSessions.sharder});
    counters_.push_back({host.raw(), &kFitterOfOrders.sharder});
  }

  const Ensemble& ensemble() const { return ensemble_; }
  std::span<const fp::Member> members() const { return members_; }
  std::size_t size() const { return counters_.size(); }

  // Calls a function of one counter's table. Whole counts would grow with the events, to many times
  // their size. Without the weak ones they grow with the items alone.
  template <class Function, class... Arguments>
  fp::Buffer run(std::size_t at, Function fp_sharder::* function, Arguments... arguments) const {
    return model_from(job_, [&](const fp_job* inner, fp_error* error) {
      fp_job lossy = *inner;
      lossy.flags |= FP_JOB_MAY_DROP_COUNTS;
      return (counters_[at].table->*function)(counters_[at].host, arguments..., &lossy, error);
    });
  }

 private:
  struct Counter {
    const fp_host* host;
    const fp_sharder* table;
  };

  fp::Job job_;
  Ensemble ensemble_;
  std::vector<fp::Member> members_;
  std::vector<Counter> counters_;
};

// One shard, before or after pruning.
struct ShardCounts {
  fp::Bytes plan;
  fp::Shard shard;
  SiteTally site;
  std::span<const ItemTally> items;  // those that the shard owns
  std::vector<fp::Bytes> by_counter;

  static ShardCounts read(fp::Bytes bytes) {
    fp::ModelReader reader(bytes, kCountsFormat);
    ShardCounts counts{reader.array<std::uint8_t>(), reader.value<fp::Shard>(),
                       reader.value<SiteTally>(), reader.array<ItemTally>()};
    for (auto left = reader.value<std::uint64_t>(); left > 0; --left) {
      counts.by_counter.push_back(reader.array<std::uint8_t>());
    }
    reader.finish();
    return counts;
  }

  // counts_of(counter) gives a Buffer, and each is freed before the next is made.
  template <class CountsOf>
  void write(const Counters& counters, const fp::Job& job, const CountsOf& counts_of) const {
    fp::ModelWriter writer(job.model(), kCountsFormat);
    writer.array(plan);
    writer.value(shard);
    writer.value(site);
    writer.array(items);
    writer.value<std::uint64_t>(counters.size());
    for (std::size_t at = 0; at < counters.size(); ++at) writer.array(counts_of(at).bytes());
  }
};

std::vector<ShardCounts> read_alike(std::span<const fp::Bytes> parts) {
  if (parts.empty()) throw fp::Failure("there are no counts to join");
  std::vector<ShardCounts> all;
  for (const fp::Bytes part : parts) {
    all.push_back(ShardCounts::read(part));
    if (!std::ranges::equal(all.back().plan, all.front().plan)) {
      throw fp::Failure("the counts follow different plans");
    }
  }
  return all;
}

// Sums or merges one counter's part of each.
fp::Buffer join(const Counters& counters, std::size_t at, decltype(&fp_sharder::sum) function,
                std::span<const ShardCounts> all) {
  std::vector<fp_bytes> parts;
  for (const ShardCounts& counts : all) {
    fp::require(counts.by_counter.size() == counters.size(), "a member's counts are missing");
    parts.push_back(fp::to_raw(counts.by_counter[at]));
  }
  return counters.run(at, function, parts.data(), static_cast<std::uint32_t>(parts.size()));
}

Tallies tallies_of(std::span<const ShardCounts> shards, std::uint32_t item_count) {
  const auto count = static_cast<std::uint32_t>(shards.size());
  Tallies tallies{shards.front().site, std::vector<ItemTally>(item_count)};
  for (std::uint32_t index = 0; index < count; ++index) {
    const fp::Shard shard{index, count};
    if (shards[index].shard != shard || shards[index].items.size() != shard.row_count(item_count)) {
      throw fp::Failure("merging needs every shard, in order, and of the pilot's items");
    }
    for (std::uint32_t row = 0; row < shard.row_count(item_count); ++row) {
      tallies.items[shard.item_of(row)] = shards[index].items[row];
    }
  }
  return tallies;
}

}  // namespace

// Any other member may keep sessions, which an erasure could not reach.
void fit_pilot(const fp::Host& host, const fp::View& sample, const fp::Job& job) {
  std::vector<MemberSpec> members = find_members(host, job);
  const bool were_chosen = host.text("members") != "[]";
  std::erase_if(members, [&](const MemberSpec& spec) {
    const fp::Member member = open_member(host, spec);
    const bool can_join = member.offer<fp_sharder>(FP_SHARDER) != nullptr ||
                          member.offer<fp_catalogue>(FP_CATALOGUE) != nullptr;
    if (!can_join && (were_chosen || spec.settings != "{}")) {
      fp::bad_setting("the member " + spec.name + " cannot be fitted in shards");
    }
    return !can_join;
  });
  if (members.empty()) throw fp::Failure("no installed recommender can be fitted in shards");
  Ensemble plan = fit_blend(host, sample, std::move(members), job);
  plan.ranker.clear();
  fp::ModelWriter writer(job.state(), kPlanFormat);
  plan.write(writer);
}

void count(const fp::Host& host, fp::Bytes plan, const fp::View& view, std::uint32_t shard,
           std::uint32_t shard_count, const fp::Job& job) {
  if (shard >= shard_count) throw fp::Failure("the shard must be below the number of shards");
  const Counters counters(host, plan, job);
  const Fitter fitter(host, view, counters.ensemble().joins_sessions);
  const fp::DerivedView orders(view, orders_in(view));
  std::vector<fp::View> views;
  for (const fp::Member& member : counters.members()) views.push_back(fitter.view_for(member));
  views.insert(views.end(), {fitter.sequences(), orders.view()});

  const Tallies tallies =
      Tallies::of(view.sessions(), fitter.sequences().sessions(), view.item_count());
  std::vector<ItemTally> owned;
  for (std::size_t item = shard; item < view.item_count(); item += shard_count) {
    owned.push_back(tallies.items[item]);
  }
  fp::SessionBuilder none;
  ShardCounts{plan, {shard, shard_count}, tallies.site, owned}.write(
      counters, job, [&](std::size_t at) {
        const fp_change change{.size = sizeof(fp_change),
                               .added = views[at].raw(),
                               .removed = none.raw(),
                               .everything = [](const fp_change* self) { return self->added; }};
        return counters.run(at, &fp_sharder::count, fp_bytes{}, &change, shard, shard_count);
      });
}

void sum(const fp::Host& host, std::span<const fp::Bytes> counts, const fp::Job& job) {
  const std::vector<ShardCounts> all = read_alike(counts);
  ShardCounts total = all.front();
  std::vector<ItemTally> items(total.items.begin(), total.items.end());
  for (const ShardCounts& other : std::span(all).subspan(1)) {
    if (other.shard != total.shard || other.items.size() != items.size()) {
      throw fp::Failure("counts to be summed must be of the same shard and the same items");
    }
    total.site.add(other.site);
    for (std::size_t row = 0; row < items.size(); ++row) items[row].add(other.items[row]);
  }
  total.items = items;
  const Counters counters(host, total.plan, job);
  total.write(counters, job,
              [&](std::size_t at) { return join(counters, at, &fp_sharder::sum, all); });
}

void prune(const fp::Host& host, fp::Bytes counts, const fp::Job& job) {
  const ShardCounts whole = ShardCounts::read(counts);
  const Counters counters(host, whole.plan, job);
  fp::require(whole.by_counter.size() == counters.size(), "a member's counts are missing");
  whole.write(counters, job, [&](std::size_t at) {
    return counters.run(at, &fp_sharder::prune, fp::to_raw(whole.by_counter[at]));
  });
}

void merge(const fp::Host& host, fp::Bytes pilot, std::span<const fp::Bytes> shards,
           const fp::Job& job) {
  const std::vector<ShardCounts> all = read_alike(shards);
  const Counters counters(host, all.front().plan, job);
  StoredBlend stored = StoredBlend::read(host, pilot);
  const Statistics sampled = stored.statistics;
  OwnedStatistics statistics{.items = {sampled.items.begin(), sampled.items.end()},
                             .embeddings = {sampled.embeddings.begin(), sampled.embeddings.end()},
                             .encoder = {sampled.encoder.begin(), sampled.encoder.end()}};
  statistics.describe(tallies_of(all, static_cast<std::uint32_t>(sampled.items.size())),
                      std::min(sampled.site.events, kMostTrialEvents));
  stored.statistics = statistics.view();

  std::vector<fp::Buffer> merged(counters.size());
  for (std::size_t at = 0; at < merged.size(); ++at)
    merged[at] = join(counters, at, &fp_sharder::merge, all);
  const std::vector<MemberSpec>& specs = stored.ensemble.members;
  for (std::size_t at = 0; at < counters.members().size(); ++at) {
    const auto spec = std::ranges::find(specs, counters.members()[at].name(), &MemberSpec::name);
    if (spec == specs.end()) throw fp::Failure("the counts follow another pilot's plan");
    stored.members[spec - specs.begin()] = merged[at].bytes();
  }
  stored.associations_in_sessions = merged[merged.size() - 2].bytes();
  stored.associations_in_orders = merged.back().bytes();
  stored.write(job);
}

}  // namespace footpath::blend::sharding
