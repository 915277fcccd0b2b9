#include "host/host.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <nlohmann/json.hpp>

#include "error/error.hpp"
#include "host/view.hpp"
#include "platform/parallel.hpp"
#include "text/terms.hpp"

namespace footpath::host {
namespace {

constexpr int max_member_depth = 8;

// No exception may reach a plugin's frames.
template <class Body>
fp_status serve(fp_error* error, const Body& body) noexcept {
  try {
    body();
    return FP_OK;
  } catch (const std::exception& failure) {
    if (error != nullptr)
      std::snprintf(error->message, sizeof error->message, "%s", failure.what());
    const auto* known = dynamic_cast<const Error*>(&failure);
    return known != nullptr && known->code() == Code::invalid_argument ? FP_BAD_SETTING : FP_FAILED;
  }
}

const char* or_empty(const char* text) { return text == nullptr ? "" : text; }

}  // namespace

struct Host::Services {
  static const Host& of(const fp_host* host) { return *static_cast<const Host*>(host->context); }

  static const Value* value(const fp_host* host, const char* name) {
    const Host& self = of(host);
    const auto found = self.values_.find(std::string_view(or_empty(name)));
    if (found != self.values_.end()) return &found->second;
    if (const auto& sink = self.environment_.on_undeclared)
      serve(nullptr, [&] { sink(self.plugin_, or_empty(name)); });
    return nullptr;
  }

  static double number(const fp_host* host, const char* name) {
    const Value* found = value(host, name);
    return found == nullptr ? 0 : found->number;
  }

  static const char* text(const fp_host* host, const char* name) {
    const Value* found = value(host, name);
    return found == nullptr ? "" : found->text.c_str();
  }

  static void log(const fp_host* host, const char* message) {
    const auto& sink = of(host).environment_.log;
    if (!sink) return;
    serve(nullptr, [&] { sink(fmt::format("{}: {}", host->plugin->name, or_empty(message))); });
  }

  static void loop(const fp_host* host, std::uint64_t count, fp_task task, void* context) {
    parallel_for(count, host->thread_count,
                 [=](std::uint64_t index, unsigned worker) { task(context, index, worker); });
  }

  static fp_status terms(const fp_host* /*host*/, const char* words, const char* language,
                         fp_term_sink sink, void* context, fp_error* error) {
    return serve(error, [&] {
      text::for_each_term(or_empty(words), or_empty(language),
                          [&](const std::string& term, const std::string& as_written) {
                            sink(context, term.c_str(), as_written.c_str());
                          });
    });
  }

  static const fp_plugin* installed(const fp_host* host, std::uint32_t index) {
    const auto& all = of(host).installed_;
    return index < all.size() ? all[index].entry : nullptr;
  }

  static const fp_host* open_member(const fp_host* host, const char* name, const char* settings,
                                    fp_error* error) {
    const Host* member = nullptr;
    serve(error, [&] {
      const Host& self = of(host);
      if (self.depth_ >= max_member_depth) {
        throw Error(Code::plugin, "plugins open one another in a circle");
      }
      const Plugin& plugin = self.environment_.plugins.get(or_empty(name));
      member = new Host(self.environment_, plugin, plugin.defaults.with_text(or_empty(settings)),
                        {}, self.depth_ + 1);
    });
    return member == nullptr ? nullptr : member->raw();
  }

  static void close_member(const fp_host* member) {
    if (member != nullptr) delete &of(member);
  }

  static const fp_view* cut_view(const fp_host* /*host*/, const fp_view* view,
                                 const std::uint32_t* keep) {
    const fp::View whole(view);
    const fp::DerivedView* cut = nullptr;
    serve(nullptr, [&] { cut = new fp::DerivedView(whole, cut_sessions(whole.sessions(), keep)); });
    return cut == nullptr ? nullptr : cut->raw();
  }

  static void free_view(const fp_view* cut) {
    if (cut != nullptr) delete static_cast<fp::DerivedView*>(cut->context);
  }

  static fp_status part(const fp_host* host, const char* name, fp_bytes* bytes, fp_error* error) {
    return serve(error, [&] {
      const Parts& parts = of(host).parts_;
      const auto found = parts.find(or_empty(name));
      if (found == parts.end()) {
        throw Error(Code::damaged, fmt::format("the model has no part \"{}\"", or_empty(name)));
      }
      *bytes = fp::to_raw(found->second);
    });
  }
};

Host::Host(const Environment& environment, const Plugin& plugin, const Settings& settings,
           Parts parts, int depth)
    : environment_(environment),
      plugin_(plugin),
      installed_(environment.plugins.all()),
      has_defaults_(settings.values() == plugin.defaults.values()),
      parts_(std::move(parts)),
      depth_(depth),
      raw_{.size = sizeof(fp_host),
           .thread_count = environment.threads,
           .context = this,
           .plugin = plugin.entry,
           .setting_number = Services::number,
           .setting_text = Services::text,
           .log = Services::log,
           .parallel_for = Services::loop,
           .terms = Services::terms,
           .installed = Services::installed,
           .open_member = Services::open_member,
           .close_member = Services::close_member,
           .cut_view = Services::cut_view,
           .free_view = Services::free_view,
           .part = Services::part} {
  for (const auto& [name, given] : settings.values().items()) {
    Value& value = values_[name];
    if (given.is_number()) value.number = given.get<double>();
    if (given.is_boolean()) value.number = given.get<bool>() ? 1 : 0;
    value.text = given.is_string() ? given.get<std::string>() : to_text(given);
  }
}

}  // namespace footpath::host
