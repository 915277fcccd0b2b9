// Calls a plugin's tables directly, on numbered items, with no database in between.
#pragma once

#include <dlfcn.h>

#include <footpath/member.hpp>
#include <footpath/random.hpp>
#include <nlohmann/json.hpp>
#include <numeric>
#include <string>
#include <vector>

#include "platform/parallel.hpp"

namespace counting_test {

using Json = nlohmann::json;
using Path = std::vector<std::uint32_t>;
using Paths = std::vector<Path>;

// Sessions as the flat arrays of plugin.h. Session s is at second `seconds[s]`, or else s.
class Data {
 public:
  Data(const Paths& paths, std::uint32_t item_count,
       const std::vector<std::int64_t>& seconds = {}) {
    for (std::size_t session = 0; session < paths.size(); ++session) {
      items_.insert(items_.end(), paths[session].begin(), paths[session].end());
      times_.resize(items_.size(), 1000 * (seconds.empty() ? session : seconds[session]));
      starts_.push_back(items_.size());
    }
    users_.assign(paths.size(), FP_NONE);
    weights.assign(items_.size(), 1);
    bytes_.assign(items_.size(), 0);
    sessions = {sizeof sessions, static_cast<std::uint32_t>(paths.size()),
                starts_.data(),  users_.data(),
                items_.data(),   times_.data(),
                weights.data(),  bytes_.data()};
    view = {sizeof view, item_count, 0, &sessions};
  }
  Data(const Data&) = delete;

  std::vector<float> weights;
  fp_sessions sessions;
  fp_view view;

 private:
  std::vector<std::uint64_t> starts_{0};
  Path items_, users_, bytes_;
  std::vector<std::int64_t> times_;
};

// Low item numbers are the most viewed, and a view tends to be near the one before.
inline Paths random_paths(fp::Random& random, std::uint32_t count, std::uint32_t item_count) {
  Paths paths(count);
  for (Path& path : paths) {
    path.push_back(random.below(1 + random.below(item_count)));
    for (std::uint32_t more = random.below(7); more > 0; --more) {
      path.push_back((path.back() + random.below(random.below(4) == 0 ? item_count : 4)) %
                     item_count);
    }
  }
  return paths;
}

inline Path items_of(const std::vector<fp_hit>& hits) {
  Path items;
  for (const fp_hit& hit : hits) items.push_back(hit.item);
  return items;
}

class Rig {
 public:
  explicit Rig(const std::string& name, const Json& settings = Json::object(),
               unsigned threads = 1) {
    void* library = dlopen((TEST_PLUGIN_DIR "/" + name + ".so").c_str(), RTLD_NOW);
    if (library == nullptr) throw std::runtime_error(dlerror());
    host_.plugin =
        reinterpret_cast<const fp_plugin* (*)()>(dlsym(library, "footpath_plugin_entry"))();
    for (const Json& declared :
         Json::parse(host_.plugin->settings ? host_.plugin->settings : "[]")) {
      settings_[declared["name"].get<std::string>()] = declared["default"];
    }
    for (const auto& [key, value] : settings.items()) settings_.at(key) = value;
    host_.thread_count = threads;
    host_.context = &settings_;
    host_.setting_number = [](const fp_host* host, const char* key) {
      const Json& value = static_cast<const Json*>(host->context)->at(key);
      return value.is_boolean() ? static_cast<double>(value.get<bool>()) : value.get<double>();
    };
    host_.setting_text = [](const fp_host* host, const char* key) {
      return static_cast<const Json*>(host->context)->at(key).get_ref<const std::string&>().c_str();
    };
    host_.parallel_for = [](const fp_host* host, std::uint64_t count, fp_task task, void* context) {
      footpath::parallel_for(count, host->thread_count, [&](std::uint64_t index, unsigned worker) {
        task(context, index, worker);
      });
    };
  }
  Rig(const Rig&) = delete;
  ~Rig() { unload(); }

  const fp_host* host() const { return &host_; }

  template <class Table>
  const Table& table(const char* id) const {
    return *fp::find_offer<Table>(*host_.plugin, id);
  }

  // Runs call(job, error), and keeps what it wrote.
  template <class Call>
  fp::Fitted run(const Call& call) {
    fp::Fitted written;
    const fp_job job{
        sizeof job,
        written.model.writer(),
        written.state.writer(),
        &warnings,
        [](void*, const char*, std::uint64_t, std::uint64_t) { return 0; },
        [](void* context, const char* text) { *static_cast<std::string*>(context) += text; },
        [](void*, const char*) {}};
    fp::checked([&](fp_error* error) { return call(&job, error); });
    return written;
  }

  // Fits, and loads the model.
  const fp::Fitted& fit(const Data& data) {
    unload();
    item_count_ = data.view.item_count;
    fitted_ = run([&](const fp_job* job, fp_error* error) {
      return recommender().fit(&host_, &data.view, job, error);
    });
    load(fitted_.model.bytes());
    return fitted_;
  }

  void load(fp::Bytes bytes) {
    unload();
    fp::checked([&](fp_error* error) {
      return recommender().load(&host_, fp::to_raw(bytes), &model_, error);
    });
  }

  // Without `allowed`, every item is.
  std::vector<fp_hit> recommend(const Path& session, std::uint32_t k,
                                const Path* allowed = nullptr) {
    std::vector<std::uint64_t> mask(item_count_ / 64 + 1, allowed ? 0 : UINT64_MAX);
    for (const std::uint32_t item : allowed ? *allowed : Path())
      mask[item / 64] |= 1ULL << item % 64;
    const Data visits({session}, item_count_);
    const fp_query query{sizeof query, 0, &visits.sessions, item_count_, mask.data(), ""};
    std::vector<fp_hit> found(k);
    fp_hits hits{sizeof hits, sizeof(fp_hit), k, 0, found.data()};
    fp::checked(
        [&](fp_error* error) { return recommender().recommend(model_, &query, &hits, error); });
    found.resize(hits.count);
    work = hits.work;
    return found;
  }

  Paths groups() const {
    Paths all;
    fp::Buffer quality;
    const auto take = [](void* context, const fp_group* group) {
      static_cast<Paths*>(context)->emplace_back(group->members,
                                                 group->members + group->member_count);
    };
    fp::checked([&](fp_error* error) {
      return table<fp_groups>(FP_GROUPS).list(model_, take, &all, quality.writer(), error);
    });
    return all;
  }

  std::string warnings;
  std::uint64_t work = 0;  // of the last query

 private:
  const fp_recommender& recommender() const { return table<fp_recommender>(FP_RECOMMENDER); }
  void unload() {
    if (model_ != nullptr) recommender().unload(std::exchange(model_, nullptr));
  }

  Json settings_ = Json::object();
  fp_host host_{sizeof(fp_host)};
  fp::Fitted fitted_;
  void* model_ = nullptr;
  std::uint32_t item_count_ = 0;
};

}  // namespace counting_test
