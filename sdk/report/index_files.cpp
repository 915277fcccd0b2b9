#include "report/index_files.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "report/document.hpp"
#include "report/index_pages.hpp"
#include "report/markup.hpp"

namespace footpath::report {
namespace {

namespace fs = std::filesystem;

constexpr const char* list_name = "related.html";
constexpr std::string_view signature = R"(<meta name="generator" content="Footpath">)";

std::string list_entry(std::string_view text, const std::string& link) {
  const std::string label = fmt::format("<bdi>{}</bdi>", html_escaped(shown(text, 1000)));
  if (link.empty()) return fmt::format("<li>{}</li>\n", label);
  return fmt::format("<li><a href=\"{}\">{}</a></li>\n", html_escaped(link), label);
}

std::string index_document(std::string_view title, std::string_view entries) {
  return filled(assets::index_html,
                {{"signature", signature}, {"title", html_escaped(title)}, {"entries", entries}});
}

bool is_signed(const fs::directory_entry& entry) {
  if (!entry.is_regular_file()) return false;
  std::string head(512, ' ');
  std::ifstream(entry.path(), std::ios::binary).read(head.data(), std::ssize(head));
  return head.find(signature) != std::string::npos;
}

fs::path draft_of(fs::path file) { return file += ".part"; }

void write_draft(const fs::path& file, const std::string& html) {
  std::ofstream draft(draft_of(file), std::ios::binary);
  draft << html;
  draft.close();
  if (!draft) throw fs::filesystem_error("", std::error_code(errno, std::generic_category()));
}

[[noreturn]] void refuse_folder(const fs::path& folder, const fs::filesystem_error& error) {
  throw Error(
      error.code() == std::errc::no_space_on_device ? Code::disk_full : Code::io,
      fmt::format("cannot write index pages to {}: {}", folder.string(), error.code().message()));
}

}  // namespace

IndexFiles::IndexFiles(const Sources& sources) : folder_(sources.options.text("index_pages")) {
  const auto index = read_index_pages(sources);
  if (!index) {
    throw Error(Code::not_found, fmt::format("no fitted model proposes index pages; run `{}`",
                                             command_to_train(sources, makes_index_pages)));
  }
  std::string list;
  for (const IndexPage& page : index->pages) {
    sources.progress.step("making index pages", files_.size(), index->pages.size());
    std::string entries;
    for (const ItemId id : page.items) {
      const std::string& item = sources.snapshot.catalogue()[id].name;
      const std::string title = sources.sheet.title_of(id);
      entries +=
          list_entry(title.empty() ? item : title, link_to(item, sources.options.text("site")));
    }
    const std::string name = fmt::format("related-{}.html", page.number);
    files_[name] = index_document(page.title, entries);
    list += list_entry(page.title, name);
  }
  files_[list_name] = index_document("Related pages", list);

  static const RE2 own_name(R"(related(-\d+)?\.html)");
  try {
    if (!fs::exists(folder_)) return;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
      const std::string name = entry.path().filename();
      if (!RE2::FullMatch(name, own_name)) continue;
      if (files_.contains(name) && !is_signed(entry)) {
        throw Error(Code::invalid_argument,
                    fmt::format("{} was not written by a report; move it, or name another folder",
                                entry.path().string()));
      }
      if (!files_.contains(name) && is_signed(entry)) stale_.push_back(entry.path());
    }
  } catch (const fs::filesystem_error& error) {
    refuse_folder(folder_, error);
  }
}

std::size_t IndexFiles::publish() const {
  try {
    fs::create_directories(folder_);
    // A full disk then leaves the old pages whole, and a web server never sees half of one.
    for (const auto& [name, html] : files_) write_draft(folder_ / name, html);
    for (const auto& [name, html] : files_) fs::rename(draft_of(folder_ / name), folder_ / name);
    for (const fs::path& file : stale_) fs::remove(file);
  } catch (const fs::filesystem_error& error) {
    std::error_code ignored;
    for (const auto& [name, html] : files_) fs::remove(draft_of(folder_ / name), ignored);
    refuse_folder(folder_, error);
  }
  return files_.size() - 1;
}

}  // namespace footpath::report
