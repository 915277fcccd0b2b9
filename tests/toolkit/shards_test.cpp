// Sharded fitting, threads and damaged bytes, for every plugin that is built on counting.hpp.
#include <gmock/gmock.h>

#include "support/rig.hpp"

namespace counting_test {
namespace {

using Parts = std::vector<fp::Fitted>;

class Counted : public testing::TestWithParam<std::pair<const char*, const char*>> {
 protected:
  static constexpr std::uint32_t kItems = 90;

  Rig rig(unsigned threads = 1) const {
    return Rig(GetParam().first, Json::parse(GetParam().second), threads);
  }
  const fp_sharder& sharder() const { return rig_.table<fp_sharder>(FP_SHARDER); }

  static std::vector<fp_bytes> raw(const Parts& parts) {
    std::vector<fp_bytes> all;
    for (const fp::Fitted& part : parts) all.push_back(fp::to_raw(part.model.bytes()));
    return all;
  }

  fp::Fitted count(fp::Bytes earlier, const Path& renumber, const Data& added, const Data& removed,
                   std::uint32_t shard, std::uint32_t shards) {
    const fp_change change{sizeof change, static_cast<std::uint32_t>(renumber.size()),
                           renumber.data(), &added.view, &removed.sessions};
    return rig_.run([&](const fp_job* job, fp_error* error) {
      return sharder().count(rig_.host(), fp::to_raw(earlier), &change, shard, shards, job, error);
    });
  }

  fp::Fitted sum(const Parts& parts) {
    return rig_.run([&](const fp_job* job, fp_error* error) {
      return sharder().sum(rig_.host(), raw(parts).data(), parts.size(), job, error);
    });
  }

  std::string prune_and_merge(const Parts& shards) {
    Parts pruned;
    for (const fp_bytes counts : raw(shards)) {
      pruned.push_back(rig_.run([&](const fp_job* job, fp_error* error) {
        return sharder().prune(rig_.host(), counts, job, error);
      }));
    }
    const fp::Fitted merged = rig_.run([&](const fp_job* job, fp_error* error) {
      return sharder().merge(rig_.host(), raw(pruned).data(), pruned.size(), job, error);
    });
    return std::string(merged.model.text());
  }

  // Counts the first 300 sessions, in which only every third item is known yet, then updates: the
  // last 20 of them grow, and the rest arrive with new items between the old ones.
  std::string update_in_shards(std::uint32_t shards, bool exchange_rows) {
    Path renumber;
    for (std::uint32_t item = 0; item < kItems; item += 3) renumber.push_back(item);
    Paths before(paths_.begin(), paths_.begin() + 300);
    for (std::size_t session = 0; session < before.size(); ++session) {
      for (std::uint32_t& item : before[session]) item /= 3;
      for (std::size_t at = 0; at < before[session].size(); ++at) {
        paths_[session][at] = renumber[before[session][at]];
      }
      if (session >= 280) before[session].resize(1);
    }
    std::vector<std::int64_t> seconds(paths_.size() - 280);
    std::iota(seconds.begin(), seconds.end(), 280);
    Paths removed;
    for (std::size_t session = 280; session < 300; ++session)
      removed.push_back({paths_[session][0]});
    const Data added(Paths(paths_.begin() + 280, paths_.end()), kItems, seconds);

    Parts earlier;
    for (std::uint32_t shard = 0; shard < shards; ++shard) {
      earlier.push_back(count({}, {}, Data(before, kItems / 3), Data({}, 0), shard, shards));
    }
    Parts updated;
    for (std::uint32_t shard = 0; shard < shards; ++shard) {
      Parts parts;
      for (std::uint32_t from = 0; from < shards; ++from) {
        if (from != shard && !exchange_rows) continue;
        parts.push_back(count(earlier[from].model.bytes(), renumber, added,
                              Data(removed, kItems, seconds), shard, shards));
      }
      updated.push_back(sum(parts));
    }
    return prune_and_merge(updated);
  }

  std::string fitted() { return std::string(rig_.fit(Data(paths_, kItems)).model.text()); }

  fp::Random random_{7};
  Paths paths_ = random_paths(random_, 600, kItems);
  Rig rig_ = rig();
};

TEST_P(Counted, ShardsOverThreeWorkersSessionsGiveTheBytesOfOneFit) {
  const std::string expected = fitted();
  ASSERT_FALSE(rig_.recommend({70, 71, 72, 73, 74, 75}, 5).empty());
  for (const std::uint32_t shards : {1, 2, 4, 7}) {
    Parts summed;
    for (std::uint32_t shard = 0; shard < shards; ++shard) {
      Parts parts;
      for (std::size_t worker = 0; worker < 3; ++worker) {
        Paths own;
        std::vector<std::int64_t> seconds;
        for (std::size_t session = worker; session < paths_.size(); session += 3) {
          own.push_back(paths_[session]);
          seconds.push_back(static_cast<std::int64_t>(session));
        }
        parts.push_back(count({}, {}, Data(own, kItems, seconds), Data({}, 0), shard, shards));
      }
      summed.push_back(sum(parts));
    }
    EXPECT_TRUE(prune_and_merge(summed) == expected) << shards;
  }
}

TEST_P(Counted, UpdatedShardsGiveTheBytesOfOneFit) {
  for (const std::uint32_t shards : {1, 2, 4, 7}) {
    const std::string merged = update_in_shards(shards, true);
    EXPECT_TRUE(merged == fitted()) << shards;
  }
}

TEST_P(Counted, AnUpdateThatLosesRowsBetweenShardsIsRefused) {
  if (GetParam().first == std::string("popular")) {
    const std::string merged = update_in_shards(4, false);
    EXPECT_TRUE(merged == fitted()) << "it has no rows to lose";
  } else {
    EXPECT_THAT([&] { update_in_shards(4, false); },
                testing::ThrowsMessage<fp::Failure>(testing::HasSubstr("moved rows")));
  }
}

TEST_P(Counted, MergingRefusesShardsOutOfOrderOrMissing) {
  const Data data(paths_, kItems);
  const auto shard = [&](std::uint32_t index) {
    return count({}, {}, data, Data({}, 0), index, 2);
  };
  EXPECT_THROW(prune_and_merge({shard(1), shard(0)}), fp::Failure);
  EXPECT_THROW(prune_and_merge({shard(0)}), fp::Failure);
  EXPECT_THROW(sum({shard(0), shard(1)}), fp::Failure);
}

TEST_P(Counted, ThreadsChangeNeitherModelNorState) {
  const Data data(paths_, kItems);
  Rig threaded = rig(3);
  const fp::Fitted& one = rig_.fit(data);
  const fp::Fitted& three = threaded.fit(data);
  EXPECT_TRUE(one.model.text() == three.model.text());
  EXPECT_TRUE(one.state.text() == three.state.text());
}

TEST_P(Counted, ADamagedModelIsRefusedOrStaysWithinItsItems) {
  const std::string sound = fitted();
  int refused = 0;
  for (int round = 0; round < 300; ++round) {
    std::vector<std::uint8_t> bytes(sound.begin(), sound.end());
    bytes[random_.below(1 + random_.below(bytes.size()))] ^= 1U << random_.below(8);
    if (round % 10 == 0) bytes.resize(random_.below(bytes.size()));
    try {
      rig_.load(bytes);
    } catch (const fp::Failure&) {
      ++refused;
      continue;
    }
    ASSERT_NE(round % 10, 0) << "a model that was cut short was loaded";
    for (std::uint32_t item = 0; item < kItems; item += 7) {
      for (const fp_hit& hit : rig_.recommend({item}, 20)) ASSERT_LT(hit.item, kItems);
    }
  }
  EXPECT_GT(refused, 30);  // more than those cut short
}

INSTANTIATE_TEST_SUITE_P(
    Plugins, Counted,
    testing::Values(std::pair{"popular", "{}"}, std::pair{"pino", "{}"},
                    std::pair{"pino", R"({"rank": "mean", "max_dist": 7})"},
                    std::pair{"pagegather", R"({"min_sessions": 3})"},
                    std::pair{"pagegather", R"({"min_sessions": 3, "window": 60})"},
                    std::pair{"pagegather", R"({"min_sessions": 3, "grouping": "components"})"},
                    std::pair{"rules", "{}"}, std::pair{"transitions", "{}"},
                    std::pair{"walk", "{}"}),
    [](const auto& test) { return test.param.first + std::to_string(test.index); });

}  // namespace
}  // namespace counting_test
