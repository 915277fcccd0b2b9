// Calls other plugins, and checks what they return.
#pragma once

#include <footpath/plugin.h>

#include <algorithm>
#include <cstdint>
#include <footpath/data.hpp>
#include <footpath/failure.hpp>
#include <footpath/host.hpp>
#include <footpath/model_bytes.hpp>
#include <footpath/wrapper/job_recorder.hpp>
#include <footpath/wrapper/plugin_model.hpp>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fp {

// Another plugin, under its own settings. It must end before the host that opened it.
class Member {
 public:
  // Throws if the plugin is missing or a setting is wrong. `settings` is a JSON object, or null.
  Member(const Host& host, const char* name, const char* settings = nullptr)
      : host_(nullptr, host.raw()->close_member) {
    checked([&](fp_error* error) {
      host_.reset(host.raw()->open_member(host.raw(), name, settings, error));
      return host_ ? FP_OK : FP_BAD_SETTING;
    });
  }

  const fp_host* host() const { return host_.get(); }
  // It lives as long as the engine.
  const char* name() const { return host_->plugin->name; }

  template <class Table>
  const Table* offer(std::string_view id) const {
    return find_offer<Table>(*host_->plugin, id);
  }

  template <class Table>
  const Table& needed(const char* id) const {
    return needed_offer<Table>(*host_->plugin, id);
  }

  // Progress and warnings go to `job`. Without `keep_state`, the member's state is thrown away.
  Fitted fit(const View& view, const Job& job, bool keep_state = true) const {
    const auto& table = needed<fp_recommender>(FP_RECOMMENDER);
    return capture(job, keep_state, [&](const fp_job* inner, fp_error* error) {
      return table.fit(host(), view.raw(), inner, error);
    });
  }

  // Throws a Failure with FP_REFIT if the member cannot update.
  Fitted update(Bytes model, Bytes state, const Change& change, const Job& job) const {
    const auto* table = offer<fp_updater>(FP_UPDATER);
    if (table == nullptr) refit(std::string("plugin ") + name() + " cannot update");
    return capture(job, true, [&](const fp_job* inner, fp_error* error) {
      return table->update(host(), to_raw(model), to_raw(state), change.raw(), inner, error);
    });
  }

  std::vector<std::uint32_t> cluster(const fp_vectors& vectors, const Job& job) const {
    const auto& table = needed<fp_clusterer>(FP_CLUSTERER);
    std::vector<std::uint32_t> labels(vectors.row_count, FP_NONE);
    capture(job, false, [&](const fp_job* inner, fp_error* error) {
      return table.cluster(host(), &vectors, inner, labels.data(), error);
    });
    std::vector<bool> used(labels.size());
    for (const std::uint32_t label : labels) {
      expect(label < used.size(), "a label out of range");
      used[label] = true;
    }
    expect(std::is_sorted(used.rbegin(), used.rend()), "labels with gaps");
    return labels;
  }

  void expect(bool kept, const char* fault) const { expect_of(*host_->plugin, kept, fault); }

 private:
  template <class Call>
  static Fitted capture(const Job& job, bool keep_state, const Call& call) {
    const fp_job& outer = *job.raw();
    JobRecorder inner({.should_stop =
                           [&](const char* stage, std::uint64_t done, std::uint64_t total) {
                             return outer.progress(outer.context, stage, done, total) != 0;
                           },
                       .warn = [&](const char* message) { outer.warn(outer.context, message); },
                       .keeps_state = keep_state});
    checked([&](fp_error* error) { return call(inner.raw(), error); });
    return inner.take();
  }

  std::unique_ptr<const fp_host, void (*)(const fp_host*)> host_;
};

// A member with its model loaded. The bytes must outlive it. With the `item_count` of the view that
// it was fitted on, it may be asked about later items too.
class MemberModel : public PluginModel {
 public:
  MemberModel(Member member, Bytes bytes, std::uint32_t item_count = FP_NONE)
      : PluginModel(member.host(), bytes, item_count), member_(std::move(member)) {}
  MemberModel(MemberModel&&) = default;
  MemberModel& operator=(MemberModel&&) = default;
  ~MemberModel() { unload(); }  // before its host is closed

  const Member& member() const { return member_; }

 private:
  Member member_;
};

// A view with only the first keep[s] events of each session s. It must end before the whole one.
class CutView {
 public:
  CutView(const Host& host, const View& whole, std::span<const std::uint32_t> keep)
      : cut_(host.raw()->cut_view(host.raw(), whole.raw(), keep.data()), host.raw()->free_view) {
    if (!cut_) throw std::bad_alloc();
  }

  View view() const { return View(cut_.get()); }

 private:
  std::unique_ptr<const fp_view, void (*)(const fp_view*)> cut_;
};

}  // namespace fp
