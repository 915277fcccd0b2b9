#include "groups.hpp"

#include <algorithm>
#include <cmath>
#include <footpath/random.hpp>
#include <numeric>
#include <ranges>
#include <vector>

#include "clustering.hpp"
#include "profile.hpp"

namespace interest {
namespace {

constexpr std::size_t kEventsPerUser = 1000;  // as many as a query holds
constexpr std::size_t kSampleUsers = 5000;    // the others join the nearest group
constexpr std::size_t kFeaturesToCluster = 64;
constexpr std::size_t kCentreFeatures = 256;
constexpr std::size_t kItemsPerGroup = 100;
constexpr double kMostGroupsByDefault = 16;

// What one user alone holds or reads is not the group's.
constexpr float kMinSupport = 2;

// The users of a view, each with their latest sessions.
class UserHistories {
 public:
  UserHistories(const fp::View& view, const Catalogue& catalogue)
      : view_(view), catalogue_(catalogue), features_(catalogue), sessions_(view.user_count()) {
    std::vector<std::size_t> events(view.user_count());
    for (std::uint32_t index = view.sessions().size(); index-- > 0;) {
      const fp::Session session = view.sessions()[index];
      if (session.user() == FP_NONE || events[session.user()] >= kEventsPerUser) continue;
      events[session.user()] += session.size() + session.searches().size();
      sessions_[session.user()].push_back(index);
    }
  }

  [[nodiscard]] std::uint32_t feature_count() const { return features_.count(); }

  [[nodiscard]] Vector features(std::uint32_t user) const {
    Profile profile(catalogue_);
    profile.set_registration(view_.registration(user));
    for (const std::uint32_t index : std::views::reverse(sessions_[user])) {
      profile.add_session(view_.sessions()[index], kEventsPerUser);
    }
    return features_.of_terms(profile.layers(catalogue_.settings.match_recency), profile.lexicon());
  }

  [[nodiscard]] fp::Rows<float> top_items(const fp::Job& job, fp::RowsView<float> members) const {
    fp::Rows<float> rows;
    for (std::uint32_t group = 0; group < members.size(); ++group) {
      job.progress("counting what groups read", group, members.size());
      add_top_items(members[group].columns, rows);
    }
    return rows;
  }

 private:
  // Adds a row of the items that most of these users read, with the share who did.
  void add_top_items(fp::Items users, fp::Rows<float>& out) const {
    fp::Scores readers(view_.item_count());
    fp::Scores read(view_.item_count());
    for (const std::uint32_t user : users) {
      for (const std::uint32_t index : sessions_[user]) {
        for (const std::uint32_t item : view_.sessions()[index].last(kEventsPerUser)) {
          read.add(item, 1);
        }
      }
      for (const std::uint32_t item : read.touched()) readers.add(item, 1);
      read.clear();
    }
    const auto shared = [&](std::uint32_t item) { return readers[item] >= kMinSupport; };
    for (const fp::Ranked item : readers.best(kItemsPerGroup, shared)) {
      out.add(item.item(), item.score() / static_cast<float>(users.size()));
    }
    out.end_row();
  }

  fp::View view_;
  const Catalogue& catalogue_;
  Features features_;
  std::vector<std::vector<std::uint32_t>> sessions_;  // newest first
};

// Some users, in order, whose profiles are not empty.
struct Sample {
  std::vector<std::uint32_t> users;
  fp::Rows<float> features;
};

Sample sample_users(const fp::Host& host, const fp::View& view, const fp::Job& job,
                    const UserHistories& histories) {
  std::vector<std::uint32_t> users(view.user_count());
  std::iota(users.begin(), users.end(), 0);
  fp::Random(1).shuffle(users);
  users.resize(std::min(users.size(), kSampleUsers));
  std::sort(users.begin(), users.end());
  const fp::Rows<float> rows =
      fp::build_rows(host, job, "profiling users", static_cast<std::uint32_t>(users.size()),
                     [&](std::uint32_t at, std::uint32_t /*worker*/, fp::Rows<float>& out) {
                       out.add(histories.features(users[at]).row());
                     });
  Sample sample;
  for (std::uint32_t at = 0; at < rows.size(); ++at) {
    if (rows[at].empty()) continue;
    sample.users.push_back(users[at]);
    sample.features.add(rows[at]);
    sample.features.end_row();
  }
  return sample;
}

std::vector<std::vector<std::uint32_t>> cluster_users(const fp::Host& host, const fp::Job& job,
                                                      const Sample& sample) {
  const fp::Member clusterer(host, host.c_text("clusterer"));
  fp::Rows<float> rows;
  for (std::uint32_t at = 0; at < sample.features.size(); ++at) {
    Vector leading;
    leading.add(sample.features[at], 1);
    keep_heaviest(leading, kFeaturesToCluster);
    scale_to_unit(leading);
    rows.add(leading.row());
    rows.end_row();
  }
  const double by_default = std::min(std::ceil(std::sqrt(rows.size() / 2.0)), kMostGroupsByDefault);
  const std::uint32_t asked = host.count("groups");
  return cluster_rows(clusterer, job, rows,
                      asked > 0 ? asked : static_cast<std::uint32_t>(by_default));
}

Vector centre_of(const std::vector<std::uint32_t>& cluster, const Sample& sample,
                 std::uint32_t feature_count) {
  fp::Scores sums(feature_count);
  fp::Scores holders(feature_count);
  for (const std::uint32_t at : cluster) {
    sums.add(sample.features[at], 1);
    for (const std::uint32_t feature : sample.features[at].columns) holders.add(feature, 1);
  }
  Vector centre = collect(sums);
  if (cluster.size() > 1) {
    centre.filter([&](std::uint32_t feature, float) { return holders[feature] >= kMinSupport; });
  }
  scale_to_unit(centre);
  keep_heaviest(centre, kCentreFeatures);
  return centre;
}

// `by_feature` holds the centres, transposed.
Membership nearest_group(const Vector& features, const fp::Rows<float>& by_feature,
                         std::uint32_t group_count) {
  fp::Scores similarities(group_count);
  for (std::size_t at = 0; at < features.size(); ++at) {
    similarities.add(by_feature[features.columns[at]], features.values[at]);
  }
  const auto best = similarities.best(1);
  return best.empty() ? Membership{} : Membership{best.front().item(), best.front().score()};
}

}  // namespace

FittedGroups group_users(const fp::Host& host, const fp::View& view, const fp::Job& job,
                         const Catalogue& catalogue) {
  FittedGroups groups{view.user_count()};
  if (host.text("clusterer") == "none" || catalogue.vocabulary.document_count() == 0) return groups;
  const UserHistories histories(view, catalogue);
  const Sample sample = sample_users(host, view, job, histories);
  std::vector<Membership> memberships(view.user_count());
  for (const std::vector<std::uint32_t>& cluster : cluster_users(host, job, sample)) {
    const Vector centre = centre_of(cluster, sample, histories.feature_count());
    fp::Scores spread(histories.feature_count());
    spread.add(centre.row(), 1);
    for (const std::uint32_t at : cluster) {
      memberships[sample.users[at]] = {groups.centres.size(), dot(sample.features[at], spread)};
    }
    groups.centres.add(centre.row());
    groups.centres.end_row();
  }
  const std::uint32_t count = groups.centres.size();
  if (count == 0) return groups;

  const fp::Rows<float> by_feature =
      fp::transpose(groups.centres.view(), histories.feature_count());
  host.parallel_blocks(job, "grouping users", view.user_count(), 256,
                       [&](std::uint32_t begin, std::uint32_t end, std::uint32_t /*worker*/) {
                         for (std::uint32_t user = begin; user < end; ++user) {
                           if (memberships[user].group != FP_NONE) continue;
                           memberships[user] =
                               nearest_group(histories.features(user), by_feature, count);
                         }
                       });
  fp::Rows<float> by_user;
  for (const Membership& membership : memberships) {
    if (membership.group != FP_NONE) by_user.add(membership.group, membership.similarity);
    by_user.end_row();
  }
  groups.members = fp::transpose(by_user.view(), count);
  groups.top_items = histories.top_items(job, groups.members.view());
  return groups;
}

Membership Groups::nearest(const Vector& features) const {
  return nearest_group(features, by_feature_, size());
}

fp::Rows<float> Groups::top_items_in(const fp::View& view, const fp::Job& job,
                                     const Catalogue& catalogue) const {
  return UserHistories(view, catalogue).top_items(job, members_);
}

void FittedGroups::write(fp::ModelWriter& writer) const {
  writer.value(user_count);
  centres.write(writer);
  top_items.write(writer);
  members.write(writer);
}

Groups::Groups(const FittedGroups& fitted, std::uint32_t feature_count)
    : centres_(fitted.centres.view()),
      top_items_(fitted.top_items.view()),
      members_(fitted.members.view()),
      by_feature_(fp::transpose(centres_, feature_count)) {}

Groups::Groups(fp::ModelReader& reader, std::uint32_t feature_count, std::uint32_t item_count) {
  const auto user_count = reader.value<std::uint32_t>();
  centres_ = fp::RowsView<float>::read(reader, feature_count);
  top_items_ = fp::RowsView<float>::read(reader, item_count);
  members_ = fp::RowsView<float>::read(reader, user_count);
  by_feature_ = fp::transpose(centres_, feature_count);
}

}  // namespace interest
