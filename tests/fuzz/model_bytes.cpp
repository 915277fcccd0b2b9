// The first byte picks a plugin, and the rest is a model for it to load and answer from.
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <vector>

#include "host/model.hpp"
#include "host/view.hpp"

namespace {

using namespace footpath;

constexpr std::uint32_t item_count = 12;
constexpr std::uint32_t user_count = 20;

fp::SessionBuilder sessions_of(std::uint32_t count) {
  fp::SessionBuilder sessions;
  std::int64_t time = 1'700'000'000'000;
  for (std::uint32_t session = 0; session < count; ++session) {
    // Two circles of pages, so that there are groups to find.
    for (std::uint32_t step = 0; step < 4; ++step) {
      sessions.add({time += 60'000, session % 2 * 6 + (session / 2 + step) % 6, 1, 1000});
    }
    sessions.end_session(session % user_count);
  }
  return sessions;
}

std::unique_ptr<host::ItemContent> content_of(std::uint32_t item) {
  return std::make_unique<host::ItemContent>(item < 6 ? "solar power" : "chess openings",
                                             item % 3 == 0 ? "history and news" : "a guide",
                                             std::vector<std::string>{});
}

struct Recommenders {
  Recommenders() {
    for (const host::Plugin& plugin : plugins.all()) {
      if (plugin.offers(FP_RECOMMENDER)) all.push_back(&plugin);
    }
    if (all.empty()) std::abort();
  }

  host::Plugins plugins{std::vector<std::string>()};
  host::Environment environment{plugins};
  std::vector<const host::Plugin*> all;
};

const Recommenders& recommenders() {
  static const Recommenders loaded;
  return loaded;
}

void use_model(host::Model& model) {
  fp::SessionBuilder visits = sessions_of(2);
  // On the heap and no longer than it must be, so that a read past it is seen.
  const std::vector<std::uint64_t> allowed{(1U << item_count) - 1};
  for (const std::uint32_t flags : {0U, FP_QUERY_SIMILAR}) {
    const fp_query query{sizeof query, flags, visits.raw(), item_count, allowed.data(), "solar"};
    std::vector<fp_hit> hits = model.recommend(query, 5);
    static_cast<void>(model.explain(query, hits));
    if (model.loaded().can_assign()) static_cast<void>(model.assign(query));
    if (model.loaded().keeps_profiles()) static_cast<void>(model.describe(query));
    if (model.loaded().keeps_profiles()) static_cast<void>(model.fold(query));
  }
  static_cast<void>(model.groups(item_count));
  if (model.loaded().takes_items()) model.put_item(item_count, *content_of(0)->raw());
}

}  // namespace

// Each plugin's own model seeds the corpus, so the seeds never fall behind a format.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const Recommenders& loaded = recommenders();
  const char* corpus = secure_getenv("FOOTPATH_FUZZ_CORPUS");
  if (corpus == nullptr) return 0;
  const host::View view(sessions_of(60), item_count, user_count,
                        {content_of, [](std::uint32_t /*user*/) { return std::string(); }});
  char number = 0;
  for (const host::Plugin* plugin : loaded.all) {
    Progress progress;
    const host::Bytes bytes =
        host::fit({loaded.environment, *plugin, plugin->defaults}, *view.raw(), progress).model;
    host::Model sound(loaded.environment, *plugin, plugin->defaults, bytes);
    use_model(sound);  // throws if the harness asks what even a sound model refuses
    std::ofstream(std::string(corpus) + '/' + plugin->entry->name, std::ios::binary)
        << number++ << std::string(bytes.begin(), bytes.end());
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const Recommenders& loaded = recommenders();
  if (size == 0 || data[0] >= loaded.all.size()) return -1;
  const host::Plugin& plugin = *loaded.all[data[0]];
  try {
    host::Model model(loaded.environment, plugin, plugin.defaults,
                      host::Bytes(data + 1, data + size));
    use_model(model);
  } catch (const Error& error) {
    if (error.code() != Code::plugin) throw;
  }
  return 0;
}
