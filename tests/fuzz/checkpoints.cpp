// The first byte picks a model with a tail, and the rest is a checkpoint for it to go on from.
// stored_values takes the same bytes through the engine's own Tail, but far more slowly.
#include "engine/serving/tail_refusals.hpp"
#include "fuzz/fitted_plugins.hpp"
#include "fuzz/mutate_words.hpp"

namespace {

using namespace footpath;

constexpr const char* format = "checkpoint";

// The engine's share of a tail, and the plugin's.
class LiveModel {
 public:
  explicit LiveModel(const fuzz::FittedPlugin& plugin)
      : model_(plugin.load(plugin.fitted.model, plugin.fitted.parts)),
        stream_(fuzz::usual_rules, plugin.item_count) {
    model_->start_tail(fuzz::all_items, {});
  }

  void resume(const host::Bytes& checkpoint) {
    fp::ModelReader reader(checkpoint, format);
    stream_ = fp::EventStream(fuzz::usual_rules, reader, fuzz::all_items);
    refusals_ = engine::TailRefusals(reader);
    model_->start_tail(fuzz::all_items, reader.array<std::uint8_t>());
  }

  [[nodiscard]] host::Bytes checkpoint() const {
    fp::Buffer bytes;
    fp::ModelWriter writer(bytes.writer(), format);
    stream_.write(writer);
    refusals_.write(writer);
    writer.array(model_->save_tail());
    return bytes.take();
  }

  void follow(std::span<const fp::Arrival> arrivals) {
    for (const fp::Arrival& arrival : arrivals) {
      stream_.add(arrival, fp::Pace::kCareful, [&](const fp_event& event) {
        model_->follow(refusals_.without_refused(event, arrival.visitor));
      });
    }
  }

  void dislike(const fp::Arrival& viewed) {
    refusals_.note({.visitor = viewed.visitor}, viewed.view.item,
                   {.meaning = sessions::Meaning::dislike});
  }

  [[nodiscard]] fuzz::Hits ask() const { return fuzz::ask(*model_, stream_.now()); }

 private:
  std::unique_ptr<host::Model> model_;
  fp::EventStream stream_;
  engine::TailRefusals refusals_;
};

std::vector<LiveModel>& models() {
  static std::vector<LiveModel> all;
  return all;
}

void go_on(LiveModel& model) {
  // Two of the seeds' sessions go on, and hours later comes another.
  static const std::vector<fp::Arrival> continued = fuzz::later_arrivals(0, 2);
  static const std::vector<fp::Arrival> later = fuzz::later_arrivals(fuzz::user_count + 3, 1);
  model.follow(continued);
  model.follow(later);
  const fuzz::Hits hits = model.ask();
  const host::Bytes saved = model.checkpoint();
  model.resume(saved);
  fuzz::require(model.checkpoint() == saved, "a tail did not come back as it was saved");
  fuzz::require(model.ask() == hits, "a tail that was saved and started again gave other answers");
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  static const std::vector<fuzz::FittedPlugin> plugins = fuzz::fit_plugins(FP_TAIL);
  std::vector<fp::Arrival> arrivals = fuzz::later_arrivals(0, 4);
  arrivals.back().view.time += 3'600'000;  // a leap that no one has borne out
  for (const fuzz::FittedPlugin& plugin : plugins) {
    LiveModel& model = models().emplace_back(plugin);
    model.follow(arrivals);
    model.dislike(arrivals.back());
    fuzz::write_seed(models().size() - 1, model.checkpoint());
    go_on(model);  // throws if the harness asks what even a sound tail refuses
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0 || data[0] >= models().size()) return -1;
  try {
    models()[data[0]].resume({data + 1, data + size});
    go_on(models()[data[0]]);
  } catch (const fp::Failure&) {
    // The engine goes without the checkpoint.
  } catch (const Error& error) {
    if (error.code() != Code::plugin) throw;
  }
  return 0;
}
