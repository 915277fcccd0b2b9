// The newest items: by when they were published or, if that is not given, first viewed.
#include <footpath/plugin.hpp>

namespace {

constexpr const char* kFormat = "newest/1";
constexpr std::int64_t kNever = INT64_MAX;

class Newest {
 public:
  static constexpr const char* kName = "newest";
  static constexpr const char* kDescription =
      "The items that were published, or first viewed, last";
  static constexpr bool kStandsAlone = true;

  static void fit(const fp::Host& /*host*/, const fp::View& view, const fp::Job& job) {
    std::vector<std::int64_t> published(view.item_count());
    for (std::uint32_t item = 0; item < view.item_count(); ++item) {
      published[item] = fp::published(view.item(item));
    }
    std::vector<std::int64_t> first_views(view.item_count(), kNever);
    for (const fp::Session session : view.whole()) {
      for (std::size_t at = 0; at < session.size(); ++at) {
        first_views[session[at].item] = std::min(first_views[session[at].item], session[at].time);
      }
    }
    fp::ModelWriter writer(job.model(), kFormat);
    writer.array(published);
    writer.array(first_views);
  }

  Newest(const fp::Host& /*host*/, fp::Bytes model) {
    fp::ModelReader reader(model, kFormat);
    const auto published = reader.array<std::int64_t>();
    published_.assign(published.begin(), published.end());
    fitted_ = reader.array<std::int64_t>(published.size());
    first_views_.assign(fitted_.begin(), fitted_.end());
    reader.finish();
  }

  void put_item(std::uint32_t item, const fp_item& content) {
    if (item >= published_.size()) published_.resize(std::size_t{item} + 1);
    published_[item] = fp::published(content);
  }

  void start_tail(const fp::Checkpoint& checkpoint) {
    std::span<const std::int64_t> first_views = fitted_;
    if (!checkpoint.saved.empty()) {
      fp::ModelReader reader(checkpoint.saved, kFormat);
      first_views = reader.array<std::int64_t>();
      reader.finish();
    }
    fp::require(first_views.size() <= checkpoint.item_count);
    first_views_.assign(first_views.begin(), first_views.end());
  }

  void follow_event(const fp_event& event) {
    if (event.item >= first_views_.size()) first_views_.resize(std::size_t{event.item} + 1, kNever);
    first_views_[event.item] = std::min(first_views_[event.item], event.time);
  }

  void save_tail(fp_writer saved) const { fp::ModelWriter(saved, kFormat).array(first_views_); }

  // A float cannot tell times apart, so the score is that of the place.
  void recommend(const fp::Query& query, fp::Hits& hits) const {
    using Dated = std::pair<std::int64_t, std::uint32_t>;
    std::vector<Dated> newest;  // a heap, with the oldest on top
    for (std::uint32_t item = query.item_count(); item-- > 0;) {
      const Dated dated(date_of(item), item);
      const bool is_full = newest.size() == hits.capacity();
      if (dated.first == kNever || (is_full && (newest.empty() || dated < newest.front())) ||
          !query.allows(item)) {
        continue;
      }
      if (is_full) {
        std::ranges::pop_heap(newest, std::greater());
        newest.pop_back();
      }
      newest.push_back(dated);
      std::ranges::push_heap(newest, std::greater());
    }
    std::ranges::sort(newest, std::greater());
    for (const auto& [date, item] : newest)
      hits.push(item, 1 / static_cast<float>(hits.size() + 1));
    hits.add_work(query.item_count());
  }

  static void explain(const fp::Query& /*query*/, const fp::Hits& hits, fp::Json& json) {
    for (std::uint32_t at = 0; at < hits.size(); ++at) json.raw(R"({"reason":"new"})");
  }

 private:
  std::int64_t date_of(std::uint32_t item) const {
    if (item < published_.size() && published_[item] != 0) return published_[item];
    return item < first_views_.size() ? first_views_[item] : kNever;
  }

  std::vector<std::int64_t> published_;
  std::span<const std::int64_t> fitted_;
  std::vector<std::int64_t> first_views_;
};

}  // namespace

FP_PLUGIN(Newest)
