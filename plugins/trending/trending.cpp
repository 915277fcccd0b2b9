// Most viewed lately: each view fades by half in a half-life. Unless the query gives one, it is the
// half-life that has best foretold this site's views.
#include <footpath/plugin.hpp>
#include <footpath/toolkit/event_stream.hpp>
#include <footpath/toolkit/trends.hpp>

namespace {

constexpr const char* kFormat = "trending/1";
constexpr double kHour = 3600;
constexpr double kDay = 24 * kHour;

struct Ladder {
  static constexpr std::array<double, 14> kHalfLives{
      60,        300,        900,  1800,     kHour,    2 * kHour, 4 * kHour,
      6 * kHour, 12 * kHour, kDay, 3 * kDay, 7 * kDay, 30 * kDay, 365 * kDay};
  static constexpr std::size_t kCapacity = 32'768;
  static constexpr std::size_t kKeptBy = 11;
  static constexpr std::size_t kLeaders = 64;
};

using Trends = fp::Trends<Ladder>;

class Counts {
 public:
  Counts() = default;

  Counts(fp::Bytes bytes, std::uint32_t item_count) {
    fp::ModelReader reader(bytes, kFormat);
    const auto stored_count = reader.value<std::uint32_t>();
    fp::require(stored_count <= item_count);
    item_count_ = stored_count;
    trends_ = Trends(reader, item_count_);
    std::ranges::copy(reader.array<double>(merits_.size()), merits_.begin());
    reader.finish();
  }

  void write(fp_writer out) const {
    fp::ModelWriter writer(out, kFormat);
    writer.value(item_count_);
    trends_.write(writer);
    writer.array(merits_);
  }

  const Trends& trends() const { return trends_; }

  // On a tie, the nearest to six hours.
  double best_half_life() const {
    constexpr std::array<std::size_t, Trends::kRates> kPreferred{7, 6,  8, 5,  9, 4,  10,
                                                                 3, 11, 2, 12, 1, 13, 0};
    return Ladder::kHalfLives[std::ranges::max(kPreferred, {},
                                               [&](std::size_t rate) { return merits_[rate]; })];
  }

  void add(const fp_event& event) {
    if (event.repeats == 0) judge(fp::Query(event.before), event.item);
    item_count_ = std::max(item_count_, event.item + 1);
    trends_.add(event, event.weight);
  }

 private:
  static constexpr std::size_t kJudgedPlaces = 10;
  static constexpr double kMeritKept = 1 - 1.0 / 16'384;

  // Each half-life earns what the view would have added to its NDCG.
  void judge(const fp::Query& before, std::uint32_t viewed) {
    for (std::size_t rate = 0; rate < Trends::kRates; ++rate) {
      merits_[rate] *= kMeritKept;
      double place = 1;
      trends_.best_leaders(
          rate, kJudgedPlaces, [&](std::uint32_t item) { return before.allows(item); },
          [&](std::uint32_t item) {
            place += 1;
            if (item == viewed) merits_[rate] += 1 / fp::portable_log(place);
          });
    }
  }

  std::uint32_t item_count_ = 0;
  Trends trends_;
  std::array<double, Trends::kRates> merits_{};
};

// The logarithm of faded views is nearly linear in the rate of fading, and exactly so for views at
// one time. So any half-life is read off the two nearest on the ladder.
class FadedViews {
 public:
  FadedViews(double half_life, double present) : present_(present) {
    const auto& ladder = Ladder::kHalfLives;
    half_life = std::max(half_life, 1e-3);
    slower_ = std::lower_bound(ladder.begin() + 1, ladder.end() - 1, half_life) - ladder.begin();
    const double slow = 1 / ladder[slower_];
    towards_faster_ = (1 / half_life - slow) / (1 / ladder[slower_ - 1] - slow);
  }

  // Far below 1 a float would round to 0 and lose the order, so there it falls ever more slowly.
  static float score_of(float log_views) {
    constexpr double kKnee = -64;
    const double softened =
        log_views > kKnee ? log_views : kKnee - fp::portable_log(1 + kKnee - log_views);
    return static_cast<float>(fp::portable_exp(std::min(softened, 100.0) * std::numbers::ln2));
  }

  std::size_t rate() const { return towards_faster_ < 0.5 ? slower_ : slower_ - 1; }

  float log_of(const Trends::Entry& entry) const {
    const double slow = Trends::log_views(entry, slower_, present_);
    return static_cast<float>(slow + towards_faster_ *
                                         (Trends::log_views(entry, slower_ - 1, present_) - slow));
  }

 private:
  double present_;
  std::size_t slower_;
  double towards_faster_;
};

class Trending {
 public:
  static constexpr const char* kName = "trending";
  static constexpr const char* kDescription = "The items that were viewed most lately";
  static constexpr std::uint32_t kTailWindow = 65'536;
  static constexpr bool kStandsAlone = true;

  static void fit(const fp::Host& /*host*/, const fp::View& view, const fp::Job& job) {
    constexpr std::size_t kFittedViews = 1U << 20U;
    Counts counts;
    fp::EventStream stream = fp::stream_for(view);
    const std::vector<fp::Arrival> arrivals = fp::newest_arrivals(view, kFittedViews);
    for (std::size_t at = 0; at < arrivals.size(); ++at) {
      if (at % 16'384 == 0) job.progress("counting", at, arrivals.size());
      stream.add(arrivals[at], fp::Pace::kHurried,
                 [&](const fp_event& event) { counts.add(event); });
    }
    counts.write(job.model());
    job.report(
        fp::Json().begin_object().field("half_life", counts.best_half_life()).end_object().text());
  }

  Trending(const fp::Host& /*host*/, fp::Bytes model)
      : fitted_(model), counts_(model, kMostItems) {}

  void start_tail(const fp::Checkpoint& checkpoint) {
    counts_ = Counts(checkpoint.saved.empty() ? fitted_ : checkpoint.saved, checkpoint.item_count);
  }
  void follow_event(const fp_event& event) { counts_.add(event); }
  void save_tail(fp_writer saved) const { counts_.write(saved); }

  void recommend(const fp::Query& query, fp::Hits& hits) const {
    const bool is_given = query.half_life() > 0;
    const FadedViews faded(is_given ? query.half_life() : counts_.best_half_life(),
                           counts_.trends().present(query));
    const fp::Scratch<std::vector<fp::Ranked>> ranked;
    const std::vector<fp::Ranked> head =
        is_given ? std::vector<fp::Ranked>() : fair_head(query, faded);
    pick(query, faded, hits.capacity() - std::min<std::size_t>(head.size(), hits.capacity()),
         *ranked, [&](const Trends::Entry& entry) { return !holds(head, entry.item); });
    float ceiling = HUGE_VALF;
    for (const fp::Ranked hit : head) {
      ceiling = std::min(std::nextafter(ceiling, 0.0F), FadedViews::score_of(hit.score()));
      hits.push(hit.item(), ceiling);
    }
    for (const fp::Ranked hit : *ranked) {
      const float score = FadedViews::score_of(hit.score());
      hits.push(hit.item(), score < ceiling ? score : ceiling = std::nextafter(ceiling, 0.0F));
    }
    hits.add_work(counts_.trends().entries().size());
  }

 private:
  static constexpr std::uint32_t kMostItems = INT32_MAX;

  static bool holds(std::span<const fp::Ranked> list, std::uint32_t item) {
    return std::ranges::count(list, item, &fp::Ranked::item) > 0;
  }

  template <class Admit>
  void pick(const fp::Query& query, const FadedViews& faded, std::size_t count,
            std::vector<fp::Ranked>& best, const Admit& admit) const {
    fp::pick_best(
        counts_.trends().entries(),
        [&](const Trends::Entry& entry) { return fp::Ranked(entry.item, faded.log_of(entry)); },
        [&](const Trends::Entry& entry) { return query.allows(entry.item) && admit(entry); }, count,
        best);
  }

  // The first places, of which one person alone can give an item neither the first nor many.
  std::vector<fp::Ranked> fair_head(const fp::Query& query, const FadedViews& faded) const {
    constexpr std::size_t kPlaces = 20;
    const Trends& trends = counts_.trends();
    fp::OnePersonCap cap;
    std::vector<fp::Ranked> head;
    std::vector<fp::Ranked> next;
    do {
      pick(query, faded, 32, next, [&](const Trends::Entry& entry) {
        return !holds(head, entry.item) && cap.admits<Trends>(entry, faded.rate());
      });
      for (const fp::Ranked one : next) {
        const Trends::Entry& entry = *trends.find(one.item());
        if (head.size() == kPlaces || !cap.admits<Trends>(entry, faded.rate())) continue;
        cap.take<Trends>(entry, faded.rate());
        head.push_back(one);
      }
    } while (head.size() < kPlaces && next.size() == 32);
    const auto shared = std::ranges::find_if(
        head, [&](fp::Ranked one) { return trends.find(one.item())->viewers > 1; });
    if (shared != head.end()) std::rotate(head.begin(), shared, shared + 1);
    return head;
  }

  fp::Bytes fitted_;
  Counts counts_;
};

}  // namespace

FP_PLUGIN(Trending)
