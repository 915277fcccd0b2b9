// Reaching a model in steps: by an update, and by shards.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "conformance/checks.hpp"
#include "conformance/subject.hpp"

namespace footpath::conformance {
namespace {

// The whole site as a change from its early days. It brings a new first item, which renumbers
// every other, new sessions, and one session that has grown.
class Growth {
 public:
  Growth() : renumber_(site_item_count - 1) {
    std::iota(renumber_.begin(), renumber_.end(), 1);
    std::vector<Walk> all = site_walks();
    const auto later = all.begin() + std::ssize(all) * 2 / 3;
    std::erase_if(all, [&, end = later->start](const Walk& walk) {
      return walk.start < end && std::ranges::count(walk.items, 0) > 0;
    });
    const auto grown = std::find_if(all.begin() + std::ssize(all) / 2, all.end(),
                                    [](const Walk& walk) { return walk.items.size() > 2; });
    std::vector<Walk> early(all.begin(), grown + 1);
    early.back().items.pop_back();
    early.back().user = grown->user = FP_NONE;
    removed_ = sessions_of({&early.back(), 1});
    before = view_of(early, site_item_count, 1);
    added_ = view_of({grown, all.end()});
    after = view_of(all);
    change = {.size = sizeof(fp_change),
              .old_item_count = site_item_count - 1,
              .renumber = renumber_.data(),
              .added = added_->raw(),
              .removed = removed_.raw(),
              .context = this,
              .everything = [](const fp_change* self) {
                return static_cast<Growth*>(self->context)->after->raw();
              }};
  }
  Growth(const Growth&) = delete;
  Growth& operator=(const Growth&) = delete;
  ~Growth() = default;

  std::unique_ptr<host::View> before;
  std::unique_ptr<host::View> after;
  fp_change change{};

 private:
  std::vector<std::uint32_t> renumber_;
  std::unique_ptr<host::View> added_;
  fp::SessionBuilder removed_;
};

JobCall update_call(const Subject& subject, const host::Bytes& model, const host::Bytes& state,
                    const fp_change& change) {
  const auto* table = subject.plugin().offer<fp_updater>(FP_UPDATER);
  return [table, &model, &state, &change](const fp_host* services, const fp_job* job,
                                          fp_error* error) {
    return table->update(services, fp::to_raw(model), fp::to_raw(state), &change, job, error);
  };
}

// An update may keep what only a full fit would redo, such as clusters. So a difference from a
// full fit is noted, and is a fault only if the change went unheeded.
void check_update(Subject& subject) {
  const Growth growth;
  const host::Fitted old = subject.fit(*growth.before->raw());
  const JobCall call = update_call(subject, old.model, old.state, growth.change);
  host::Fitted updated;
  try {
    updated = subject.run(call);
  } catch (const host::Refit& refit) {
    return subject.note(fmt::format("it asked for a full fit: {}", refit.what()));
  }
  const host::Fitted threaded = subject.run(call, true);
  expect(threaded.model == updated.model && threaded.state == updated.state,
         fmt::format("1 thread and {} threads gave different bytes", many_threads));
  const host::Bytes full = subject.fit(*growth.after->raw()).model;
  expect(updated.model != old.model || full == old.model, "it gave back the old model");
  if (rankings_of(*subject.load(updated.model), subject.probes()) !=
      rankings_of(*subject.load(full), subject.probes())) {
    subject.note("its answers after an update differ from those after a full fit");
  }
  constexpr std::size_t places = 8;
  with_damaged_copies(old.state, places, [&](const host::Bytes& state) {
    subject.run(update_call(subject, old.model, state, growth.change));
  });
}

std::vector<fp_bytes> raw_of(const std::vector<host::Bytes>& parts) {
  std::vector<fp_bytes> raw(parts.size());
  std::ranges::transform(parts, raw.begin(), fp::to_raw);
  return raw;
}

// Sums and prunes one shard's counts, by either kind of sharder.
template <class Table>
host::Bytes pruned_sum(Subject& subject, const Table& table,
                       const std::vector<host::Bytes>& parts) {
  const host::Fitted summed =
      subject.run([&](const fp_host* services, const fp_job* job, fp_error* error) {
        return table.sum(services, raw_of(parts).data(), parts.size(), job, error);
      });
  return subject
      .run([&](const fp_host* services, const fp_job* job, fp_error* error) {
        return table.prune(services, fp::to_raw(summed.model), job, error);
      })
      .model;
}

class Shards {
 public:
  static constexpr std::uint32_t count = 3;

  explicit Shards(Subject& subject)
      : subject_(subject), table_(*subject.plugin().offer<fp_sharder>(FP_SHARDER)) {}

  host::Bytes counts(const host::Bytes& earlier, const fp_change& change, std::uint32_t shard) {
    return run([&](const fp_host* services, const fp_job* job, fp_error* error) {
      return table_.count(services, fp::to_raw(earlier), &change, shard, count, job, error);
    });
  }

  host::Bytes counts(const fp_view& view, std::uint32_t shard) {
    fp::SessionBuilder none;
    return counts({},
                  {.size = sizeof(fp_change),
                   .added = &view,
                   .removed = none.raw(),
                   .everything = [](const fp_change* self) { return self->added; }},
                  shard);
  }

  // parts_of(shard) gives the counts that are summed for it.
  host::Bytes model(const std::function<std::vector<host::Bytes>(std::uint32_t)>& parts_of) {
    std::vector<host::Bytes> pruned(count);
    for (std::uint32_t shard = 0; shard < count; ++shard) {
      pruned[shard] = pruned_sum(subject_, table_, parts_of(shard));
    }
    return run([&](const fp_host* services, const fp_job* job, fp_error* error) {
      return table_.merge(services, raw_of(pruned).data(), count, job, error);
    });
  }

 private:
  host::Bytes run(const JobCall& call) { return subject_.run(call).model; }

  Subject& subject_;
  const fp_sharder& table_;
};

void check_shards(Subject& subject) {
  Shards shards(subject);
  const std::vector<Walk> walks = site_walks();
  const auto middle = walks.begin() + std::ssize(walks) / 2;
  const auto early = view_of({walks.begin(), middle});
  const auto late = view_of({middle, walks.end()});
  const host::Bytes merged = shards.model([&](std::uint32_t shard) {
    return std::vector{shards.counts(*late->raw(), shard), shards.counts(*early->raw(), shard)};
  });
  expect(merged == subject.fitted().model, "the merged shards are not the bytes that fit gives");
}

void check_updated_shards(Subject& subject) {
  Shards shards(subject);
  const Growth growth;
  std::array<host::Bytes, Shards::count> earlier;
  for (std::uint32_t shard = 0; shard < Shards::count; ++shard) {
    earlier[shard] = shards.counts(*growth.before->raw(), shard);
  }
  try {
    const host::Bytes merged = shards.model([&](std::uint32_t shard) {
      std::vector<host::Bytes> parts;
      parts.reserve(earlier.size());
      for (const host::Bytes& old : earlier)
        parts.push_back(shards.counts(old, growth.change, shard));
      return parts;
    });
    expect(merged == subject.fit(*growth.after->raw()).model,
           "after a change, the merged shards are not the bytes that fit gives");
  } catch (const host::Refit& refit) {
    subject.note(fmt::format("it asked for a full fit: {}", refit.what()));
  }
}

void check_piloted_shards(Subject& subject) {
  const auto& table = *subject.plugin().offer<fp_piloted_sharder>(FP_PILOTED_SHARDER);
  const std::vector<Walk> walks = site_walks();
  const auto middle = walks.begin() + std::ssize(walks) / 2;
  const std::array halves{view_of({walks.begin(), middle}), view_of({middle, walks.end()})};
  const host::Fitted pilot =
      subject.run([&](const fp_host* services, const fp_job* job, fp_error* error) {
        return table.pilot(services, halves[0]->raw(), job, error);
      });
  const auto answers_in = [&](std::uint32_t count) {
    std::vector<host::Bytes> pruned(count);
    for (std::uint32_t shard = 0; shard < count; ++shard) {
      std::vector<host::Bytes> counts(halves.size());
      std::ranges::transform(halves, counts.begin(), [&](const auto& half) {
        return subject
            .run([&](const fp_host* services, const fp_job* job, fp_error* error) {
              return table.count(services, fp::to_raw(pilot.state), half->raw(), shard, count, job,
                                 error);
            })
            .model;
      });
      pruned[shard] = pruned_sum(subject, table, counts);
    }
    const host::Fitted merged =
        subject.run([&](const fp_host* services, const fp_job* job, fp_error* error) {
          return table.merge(services, fp::to_raw(pilot.model), raw_of(pruned).data(), count, job,
                             error);
        });
    return rankings_of(*subject.load(merged.model), subject.probes());
  };
  expect(answers_in(1) == answers_in(Shards::count), "three shards gave other answers than one");
}

}  // namespace

std::span<const Check> updating_checks() {
  static constexpr auto checks = std::to_array<Check>({
      {"update", FP_UPDATER, check_update},
      {"shards", FP_SHARDER, check_shards},
      {"updated shards", FP_SHARDER, check_updated_shards},
      {"piloted shards", FP_PILOTED_SHARDER, check_piloted_shards},
  });
  return checks;
}

}  // namespace footpath::conformance
