// Makes any clusterer a model of visitor segments, with recommender/1 and groups/1:
//
//   class Mine : public fp::Segments<Mine> {
//    public:
//     using Segments::Segments;
//     static constexpr const char* kName = "mine";
//     static constexpr const char* kDescription = "What it does";
//     static constexpr const char* kSettings = "[" FP_SEGMENT_SETTINGS "]";
//     static void cluster(const fp::Host&, const fp_vectors&, const fp::Job&,
//                         std::span<std::uint32_t> labels);
//   };
//   FP_PLUGIN(Mine)
//
// Distance is Euclidean, unless the plugin declares a setting "distance" and it is "cosine".
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <footpath/centroids.hpp>
#include <footpath/cluster_quality.hpp>
#include <footpath/plugin.hpp>
#include <footpath/random.hpp>
#include <footpath/visitor_vectors.hpp>
#include <span>
#include <string>
#include <utility>
#include <vector>

// Declarations to join to the plugin's own. Without them, no visitor or page is left out.
#define FP_SEGMENT_SETTINGS                                                                 \
  R"({"name": "vectors", "type": "text", "default": "log", "choices": ["log", "seconds"],)" \
  R"( "help": "Time per page as log(1 + seconds) at unit length, or as plain seconds"},)"   \
  R"({"name": "min_pages", "type": "integer", "default": 3, "min": 1, "max": 1000000,)"     \
  R"( "help": "Fit on visitors who stayed on at least this many pages"},)"                  \
  R"({"name": "min_users", "type": "integer", "default": 3, "min": 1, "max": 1000000,)"     \
  R"( "help": "Fit on pages that at least this many of those visitors stayed on"})"

namespace fp {

class SegmentModel {
 public:
  static constexpr std::uint32_t kGroupKind = FP_GROUPS_OF_USERS;

  SegmentModel(const Host& host, Bytes model) : rules_(host) {
    ModelReader reader(model, kFormat);
    untimed_ = reader.value<std::int64_t>();
    require(untimed_ > 0 && untimed_ < -FP_FIRST_TIME);
    centroids_ = Centroids::read(reader);
    const std::uint32_t count = centroids_.size();
    sizes_ = reader.array<std::uint32_t>(count);
    scatters_ = reader.array<double>(count);
    measures_ = reader.value<Measures>();
    members_ = RowsView<float>::read(reader, reader.value<std::uint32_t>());
    reading_ = RowsView<float>::read(reader, centroids_.column_count());
    require(members_.size() == count && reading_.size() == count);
    strays_ = reader.array<Stray>();
    for (const Stray& stray : strays_) require(stray.segment < count);
    require(std::ranges::is_sorted(strays_));
    reader.finish();
    readers_ = transpose(reading_, centroids_.column_count());
  }

  // The segment of anyone who has viewed a page that the segments know, or FP_NONE.
  std::uint32_t assign(const Query& query) const {
    const Scratch<UserRows> user;
    if (describe_user(query, /*newcomer=*/false, *user)) {
      const std::uint64_t print = fingerprint(user->vector[0]);
      const auto stray = std::ranges::lower_bound(strays_, print, {}, &Stray::fingerprint);
      if (stray != strays_.end() && stray->fingerprint == print) {
        return static_cast<std::uint32_t>(stray->segment);
      }
    } else if (!describe_user(query, /*newcomer=*/true, *user)) {
      return FP_NONE;
    }
    return centroids_.nearest(user->vector[0]);
  }

  // A page scores the share of the user's segment that read it.
  void recommend(const Query& query, Hits& hits) const {
    const std::uint32_t segment = assign(query);
    const Row<float> pages = reading_[segment];
    std::size_t at = 0;
    for (; at < pages.size() && !hits.full(); ++at) {
      const std::uint32_t page = pages.columns[at];
      if (query.allows(page)) hits.push(page, pages.values[at], FP_NONE, segment);
    }
    hits.add_work(at + query.recent(kQueryViews).size() * centroids_.size());
  }

  void score(const Query& query, Items candidates, std::span<float> scores) const {
    const std::uint32_t segment = assign(query);
    for (std::size_t at = 0; at < candidates.size(); ++at) {
      const Row<float> readers = readers_[candidates[at]];
      const auto found = std::ranges::lower_bound(readers.columns, segment);
      if (found != readers.columns.end() && *found == segment) {
        scores[at] = readers.values[static_cast<std::size_t>(found - readers.columns.begin())];
      }
    }
  }

  void list_groups(const Groups& groups, Json& quality) const {
    const Rows<float> centroids = centroids_.by_cluster();
    for (std::uint32_t segment = 0; segment < centroids_.size(); ++segment) {
      Json details;
      details.begin_object().field("size", sizes_[segment]).field("scatter", scatters_[segment]);
      groups.add(members_[segment].columns, typical_columns(centroids[segment]),
                 details.end_object().text());
    }
    measures_.add_to(quality.begin_object()).end_object();
  }

 protected:
  using Clusterer = void (*)(const Host&, const fp_vectors&, const Job&, std::span<std::uint32_t>);

  static void fit_with(Clusterer cluster, const Host& host, const View& view, const Job& job) {
    const VectorRules rules(host);
    const std::int64_t untimed = typical_dwell(view.sessions());
    const Visitors visitors = read_visitors(view, rules, untimed, job);
    const bool is_cosine = declares(host, "distance") && host.text("distance") == "cosine";
    const std::uint32_t distance = is_cosine ? FP_COSINE : FP_EUCLIDEAN;
    const fp_vectors vectors = vectors_of(visitors.vectors.view(), view.item_count(), distance);
    std::vector<std::uint32_t> labels(vectors.row_count);
    if (!labels.empty()) {
      cluster(host, vectors, job, labels);
    } else if (visitors.left_out > 0) {
      job.warn("no visitor has enough pages to be put in a segment; lower min_pages or min_users");
    }
    if (std::ranges::any_of(labels, [&](auto label) { return label >= labels.size(); })) {
      throw Failure("the clusterer gave a label out of range");
    }
    const std::vector<std::uint32_t> sizes = number_by_size(labels);
    const Rows<float> rows = euclidean_rows(vectors);
    const Centroids centroids =
        Centroids::means(transpose(rows.view(), view.item_count()).view(), labels, distance);
    const ClusterQuality quality = measure_clusters(rows.view(), labels, centroids, job);
    const Measures measures{quality.intra_cluster_distance, quality.davies_bouldin, quality.cs};
    const Rows<float> members = members_by_label(labels, centroids.size());

    ModelWriter writer(job.model(), kFormat);
    writer.value(untimed);
    centroids.write(writer);
    writer.array(sizes);
    writer.array(quality.scatters);
    writer.value(measures);
    writer.value(view.user_count());
    named_users(visitors, members).write(writer);
    shares_read(visitors, members, view.item_count()).write(writer);
    writer.array(find_strays(visitors, labels, centroids));

    Json report;
    report.begin_object().field("segments", sizes.size()).field("visitors", labels.size());
    job.report(measures.add_to(report.field("left_out", visitors.left_out)).end_object().text());
  }

 private:
  static constexpr const char* kFormat = "segments/1";
  static constexpr std::size_t kQueryViews = 1000;

  struct Measures {
    double intra_cluster_distance;
    double davies_bouldin;
    double cs;

    Json& add_to(Json& json) const {
      json.field("intra_cluster_distance", intra_cluster_distance);
      return json.field("davies_bouldin", davies_bouldin).field("cs", cs);
    }
  };

  // A visitor whom the clusterer did not put with the nearest centroid. A query names no user, so
  // they are known again by their vector, and keep their segment until they view more.
  struct Stray {
    std::uint64_t fingerprint;
    std::uint64_t segment;
    auto operator<=>(const Stray&) const = default;
  };

  struct UserRows {
    Dwells dwells;
    Rows<float> seconds;
    Rows<float> vector;
  };

  static std::uint64_t fingerprint(Row<float> vector) {
    std::uint64_t print = 0;
    for (std::size_t at = 0; at < vector.size(); ++at) {
      const std::uint64_t column = vector.columns[at];
      print = Random(print, column << 32U | std::bit_cast<std::uint32_t>(vector.values[at])).next();
    }
    return print;
  }

  static std::vector<Stray> find_strays(const Visitors& visitors, Items labels,
                                        const Centroids& centroids) {
    std::vector<Stray> strays;
    for (std::uint32_t row = 0; row < labels.size(); ++row) {
      const Row<float> vector = visitors.vectors[row];
      if (centroids.nearest(vector) != labels[row]) {
        strays.push_back({fingerprint(vector), labels[row]});
      }
    }
    std::ranges::sort(strays);
    strays.erase(std::unique(strays.begin(), strays.end()), strays.end());
    return strays;
  }

  static Rows<float> named_users(const Visitors& visitors, const Rows<float>& members) {
    Rows<float> users;
    for (std::uint32_t segment = 0; segment < members.size(); ++segment) {
      for (const std::uint32_t row : members[segment].columns) {
        if (visitors.users[row] != FP_NONE) users.add(visitors.users[row], 1);
      }
      users.end_row();
    }
    return users;
  }

  // For each segment, the share of its visitors that read each page, highest first.
  static Rows<float> shares_read(const Visitors& visitors, const Rows<float>& members,
                                 std::uint32_t item_count) {
    Rows<float> shares;
    std::vector<std::uint32_t> readers(item_count);
    for (std::uint32_t segment = 0; segment < members.size(); ++segment) {
      std::vector<Ranked> pages;
      for (const std::uint32_t row : members[segment].columns) {
        for (const std::uint32_t page : visitors.pages_read[row].columns) {
          if (readers[page]++ == 0) pages.emplace_back(page, 0);
        }
      }
      const auto size = static_cast<float>(members[segment].size());
      for (Ranked& page : pages) {
        page = {page.item(), static_cast<float>(std::exchange(readers[page.item()], 0)) / size};
      }
      keep_best(pages, pages.size());
      for (const Ranked page : pages) shares.add(page.item(), page.score());
      shares.end_row();
    }
    return shares;
  }

  // Builds the user's vector as fitting would, and says whether it would have kept them. A
  // `newcomer` has too few pages for that, so their last views count too.
  bool describe_user(const Query& query, bool newcomer, UserRows& user) const {
    user.dwells.clear();
    std::size_t room = kQueryViews;
    for (std::uint32_t end = query.visits().size(); end > 0 && room > 0; --end) {
      const Session session = query.visits()[end - 1];
      user.dwells.add(session, untimed_, newcomer, room);
      room -= std::min(room, session.size());
    }
    for (Rows<float>* rows : {&user.seconds, &user.vector}) {
      rows->starts.resize(1);
      rows->columns.clear();
      rows->values.clear();
    }
    user.dwells.add_seconds_to(user.seconds);
    user.seconds.end_row();
    if (!newcomer && user.seconds[0].size() < rules_.min_pages) return false;
    const auto known = [&](std::uint32_t page) { return !centroids_.by_column()[page].empty(); };
    const bool any = rules_.add_vector(user.seconds[0], known, user.vector);
    user.vector.end_row();
    return any;
  }

  VectorRules rules_;
  std::int64_t untimed_ = 0;
  Centroids centroids_;
  Items sizes_;
  std::span<const double> scatters_;
  Measures measures_{};
  RowsView<float> members_;
  RowsView<float> reading_;
  Rows<float> readers_;  // `reading_` by page
  std::span<const Stray> strays_;
};

template <class Plugin>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): it never casts itself to Plugin
class Segments : public SegmentModel {
 public:
  using SegmentModel::SegmentModel;

  static void fit(const Host& host, const View& view, const Job& job) {
    fit_with(&Plugin::cluster, host, view, job);
  }
};

}  // namespace fp
