#include "host/plugins.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>

#include "error/error.hpp"
#include "error/limits.hpp"
#include "platform/shared_object.hpp"

namespace footpath::host {
namespace {

void require_of_entry(bool kept, std::string_view fault) {
  if (!kept) throw Error(Code::plugin, std::string(fault));
}

// A table never grows under its id, so each has just one size.
template <class Table, class... Functions>
void check_table(const fp_offer& offer, std::string_view id, Functions Table::*... needed) {
  if (offer.id != id) return;
  const auto* table = static_cast<const Table*>(offer.table);
  require_of_entry(table != nullptr && table->size >= sizeof(Table),
                   fmt::format("its table for {} is missing, or its size is not set", id));
  require_of_entry(((table->*needed != nullptr) && ...),
                   fmt::format("its table for {} lacks a function", id));
}

void check_offer(const fp_offer& offer) {
  check_table(offer, FP_RECOMMENDER, &fp_recommender::fit, &fp_recommender::load,
              &fp_recommender::unload, &fp_recommender::recommend);
  check_table(offer, FP_UPDATER, &fp_updater::update);
  check_table(offer, FP_SHARDER, &fp_sharder::count, &fp_sharder::sum, &fp_sharder::prune,
              &fp_sharder::merge);
  check_table(offer, FP_PILOTED_SHARDER, &fp_piloted_sharder::pilot, &fp_piloted_sharder::count,
              &fp_piloted_sharder::sum, &fp_piloted_sharder::prune, &fp_piloted_sharder::merge);
  check_table(offer, FP_EXPLAINER, &fp_explainer::explain);
  check_table(offer, FP_SIGNALS, &fp_signals::gather);
  check_table(offer, FP_CATALOGUE, &fp_catalogue::put_item);
  check_table(offer, FP_TAIL, &fp_tail::start, &fp_tail::follow, &fp_tail::save);
  check_table(offer, FP_GROUPS, &fp_groups::list);
  check_table(offer, FP_PROFILER, &fp_profiler::fold, &fp_profiler::describe);
  check_table(offer, FP_CLUSTERER, &fp_clusterer::cluster);
}

bool is_plugin_name(std::string_view name) {
  return !name.empty() &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string_view::npos;
}

void check_entry(const fp_plugin* entry) {
  require_of_entry(entry != nullptr, "its entry is null");
  if (entry->abi_version > FP_ABI_VERSION) {
    throw Error(Code::too_new,
                fmt::format("it needs plugin ABI {}, and this Footpath has {}; upgrade Footpath",
                            entry->abi_version, FP_ABI_VERSION));
  }
  constexpr std::size_t first_size = offsetof(fp_plugin, offers) + sizeof(void*);
  require_of_entry(entry->abi_version > 0 && entry->size >= first_size,
                   "its entry's size or ABI version is not set");
  require_of_entry(entry->name != nullptr && is_plugin_name(entry->name),
                   R"(its name must be lower-case letters, digits, "_" and "-")");
  require_of_entry(entry->description != nullptr && is_text(entry->description),
                   "its description must be UTF-8 text");
  require_of_entry(entry->offers != nullptr, "it has no list of offers");
  for (const fp_offer* offer = entry->offers; offer->id != nullptr; ++offer) check_offer(*offer);
}

Plugin checked_plugin(const fp_plugin* entry, std::string file) {
  check_entry(entry);
  return {entry, std::move(file),
          Settings(entry->settings == nullptr ? "[]" : entry->settings,
                   fmt::format("{} setting", entry->name))};
}

// A wrong declaration of settings is the plugin's fault, and not its user's.
[[noreturn]] void refuse_plugin(const Error& cause, std::string_view attempt) {
  throw Error(cause.code() == Code::invalid_argument ? Code::plugin : cause.code(),
              fmt::format("{}: {}", attempt, cause.what()));
}

}  // namespace

Plugin load_plugin(const std::filesystem::path& file) {
  try {
    const auto entry_of = reinterpret_cast<decltype(&footpath_plugin_entry)>(
        load_symbol(file, "footpath_plugin_entry"));
    return checked_plugin(entry_of(), file.string());
  } catch (const Error& error) {
    refuse_plugin(error, "cannot load the plugin " + file.string());
  }
}

Plugin plugin_from(const fp_plugin& entry) {
  try {
    return checked_plugin(&entry, "");
  } catch (const Error& error) {
    refuse_plugin(error, "cannot use the plugin");
  }
}

Plugins::Plugins(std::span<const std::string> folders, std::vector<Plugin> first)
    : current_(&versions_.emplace_back(std::move(first))) {
  load_folder(library_folder() / FOOTPATH_PLUGIN_FOLDER, false);
  for (const std::string& folder : folders) load_folder(folder, true);
  for (const auto& folder : folders_in_variable("FOOTPATH_PLUGIN_PATH")) load_folder(folder, true);
  std::ranges::sort(versions_.back(), {}, &Plugin::name);
}

void Plugins::add(const fp_plugin& entry) {
  Plugin plugin = plugin_from(entry);
  const std::scoped_lock lock(adding_);
  if (const Plugin* earlier = find(plugin.name()); earlier != nullptr && !earlier->file.empty()) {
    throw Error(Code::invalid_argument,
                fmt::format("the plugin {} has the name \"{}\"; register yours under another",
                            earlier->file, plugin.name()));
  }
  std::vector<Plugin> next = all();
  std::erase_if(next, [&](const Plugin& one) { return one.name() == plugin.name(); });
  next.push_back(std::move(plugin));
  std::ranges::sort(next, {}, &Plugin::name);
  current_ = &versions_.emplace_back(std::move(next));
}

void Plugins::load_folder(const std::filesystem::path& folder, bool must_exist) {
  std::error_code failure;
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder, failure)) {
    if (entry.path().extension() == shared_object_extension) files.push_back(entry.path());
  }
  if (failure && must_exist) {
    failures_.push_back({folder.string(), fmt::format("cannot read the plugin folder {}: {}",
                                                      folder.string(), failure.message())});
  }
  std::ranges::sort(files);
  for (const auto& file : files) {
    try {
      Plugin plugin = load_plugin(file);
      const Plugin* earlier = find(plugin.name());
      if (earlier == nullptr) {
        versions_.back().push_back(std::move(plugin));
      } else if (earlier->entry != plugin.entry) {
        throw Error(Code::plugin, fmt::format("the plugin {} is not used: {} has the name \"{}\"",
                                              plugin.file, earlier->file, plugin.name()));
      }
    } catch (const Error& error) {
      failures_.push_back({file.string(), error.what()});
    }
  }
}

const Plugin* Plugins::find(std::string_view name) const {
  const std::vector<Plugin>& plugins = all();
  const auto found = std::ranges::find(plugins, name, &Plugin::name);
  return found == plugins.end() ? nullptr : &*found;
}

const Plugin& Plugins::get(std::string_view name) const {
  if (const Plugin* plugin = find(name)) return *plugin;
  for (const auto& [file, message] : failures_) {
    if (std::filesystem::path(file).stem() == name) throw Error(Code::plugin, message);
  }
  std::vector<std::string> names;
  for (const Plugin& plugin : all()) names.emplace_back(plugin.name());
  throw Error(
      Code::not_found,
      fmt::format("no plugin named \"{}\" is in {}, on the plugin path or registered{}", name,
                  (library_folder() / FOOTPATH_PLUGIN_FOLDER).string(), suggest(name, names)));
}

}  // namespace footpath::host
