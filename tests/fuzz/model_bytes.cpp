// The first byte picks a plugin's model, or one of its parts, and the rest stands in for it. The
// model is then loaded, follows events if it has a tail, and answers.
#include "fuzz/fitted_plugins.hpp"
#include "fuzz/mutate_words.hpp"

namespace {

using namespace footpath;

struct Target {
  const fuzz::FittedPlugin& owner;
  std::string part;  // empty for the model's own bytes
};

std::vector<Target>& targets() {
  static std::vector<Target> all;
  return all;
}

void serve(const Target& target, const host::Bytes& bytes) {
  static const std::vector<fp::Arrival> arrivals = fuzz::later_arrivals(0, 1);
  const host::Fitted& sound = target.owner.fitted;
  host::Parts parts = sound.parts;
  if (!target.part.empty()) parts[target.part] = bytes;
  const auto model = target.owner.load(target.part.empty() ? bytes : sound.model, std::move(parts));
  static_cast<void>(model->groups(fuzz::all_items));
  if (model->loaded().tail() != nullptr) model->start_tail(fuzz::all_items, {});
  fuzz::ask(*model, arrivals.front().view.time);
  if (model->loaded().tail() == nullptr) return;
  fp::EventStream stream(fuzz::usual_rules, target.owner.item_count);
  for (const fp::Arrival& arrival : arrivals) {
    stream.add(arrival, fp::Pace::kCareful, [&](const fp_event& event) { model->follow(event); });
  }
  fuzz::ask(*model, stream.now());
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  static const std::vector<fuzz::FittedPlugin> plugins = fuzz::fit_plugins(FP_RECOMMENDER);
  for (const fuzz::FittedPlugin& plugin : plugins) {
    if (plugin.item_count == 0) continue;  // it is never stored
    const auto add = [&](const std::string& part, const host::Bytes& bytes) {
      fuzz::write_seed(targets().size(), bytes);
      targets().push_back({plugin, part});
      serve(targets().back(), bytes);  // throws if the harness asks what even a sound model refuses
    };
    add("", plugin.fitted.model);
    for (const auto& [name, bytes] : plugin.fitted.parts) add(name, {bytes.begin(), bytes.end()});
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0 || data[0] >= targets().size()) return -1;
  try {
    serve(targets()[data[0]], {data + 1, data + size});
  } catch (const Error& error) {
    if (error.code() != Code::plugin) throw;
  }
  return 0;
}
