// Reads folders of HTML, Markdown and text files as the items that a site serves from them.
#include "ingest/pages/pages.hpp"

#include <fmt/core.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "error/error.hpp"
#include "error/limits.hpp"
#include "ingest/ingest.hpp"
#include "ingest/report.hpp"
#include "ingest/values/times.hpp"
#include "platform/parallel.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

// Markup and embedded images can outweigh the text several times.
constexpr std::uintmax_t max_page_file_bytes = 4 * max_text_bytes;
constexpr std::size_t max_page_warnings = 20;

// Where two files give one path, the earlier kind is the one that is served.
enum class PageKind : std::uint8_t { html, markdown, readme, text };

struct PageFile {
  std::filesystem::path file;
  PageKind kind;
  std::string item;
  std::optional<PageText> content;  // none if it was refused
  std::string warning;
  const char* refusal = "too_large";
};

std::optional<PageKind> page_kind(const std::filesystem::path& file) {
  const std::string extension = lowered(file.extension().string());
  for (const std::string_view html : {".html", ".htm", ".xhtml", ".shtml"}) {
    if (extension == html) return PageKind::html;
  }
  if (extension == ".md" || extension == ".markdown") {
    return same_letters(file.stem().string(), "readme") ? PageKind::readme : PageKind::markdown;
  }
  if (extension == ".txt" && file.filename() != "robots.txt") return PageKind::text;
  return std::nullopt;
}

// The path below the prefix at which a file is served, in the style of the option "page_paths".
std::string served_path(std::filesystem::path relative, PageKind kind, const std::string& style) {
  if (style == "files" || kind == PageKind::text) return relative.generic_string();
  const std::string stem = lowered(relative.stem().string());
  if (stem == "index" || stem == "_index" || kind == PageKind::readme) {
    return relative.remove_filename().generic_string();
  }
  if (style == "usual" && kind == PageKind::html) return relative.generic_string();
  const char* ending = "";
  if (style == "folders") ending = "/";
  if (style == "html") ending = ".html";
  return relative.replace_extension().generic_string() + ending;
}

// The id that a request for the path gets in a log.
std::string page_item(const ImportJob& job, std::string_view path) {
  std::string url = job.options.text("prefix");
  if (!url.starts_with('/') && url.find("://") == npos) url.insert(0, "/");
  if (!url.ends_with('/')) url += '/';
  for (const char c : path) {
    url += c == '%' || c == '?' || c == '#' ? fmt::format("%{:02X}", int{c}) : std::string(1, c);
  }
  return job.rules.item_id(url);
}

void list_pages(const ImportJob& job, const std::filesystem::path& root,
                std::vector<PageFile>& pages) {
  const auto add = [&](const std::filesystem::path& file, const std::filesystem::path& relative) {
    if (const std::optional<PageKind> kind = page_kind(file)) {
      const std::string path = served_path(relative, *kind, job.options.text("page_paths"));
      pages.push_back({file, *kind, page_item(job, path)});
    }
  };
  const std::size_t before = pages.size();
  if (!std::filesystem::exists(root)) {
    throw Error(Code::not_found, fmt::format("{}: no such folder", root.string()));
  }
  if (std::filesystem::is_regular_file(root)) {
    add(root, root.filename());
  } else {
    for (std::filesystem::recursive_directory_iterator entry(root), end; entry != end; ++entry) {
      const std::string name = entry->path().filename().string();
      if (name.starts_with('.') || name == "node_modules") {
        entry.disable_recursion_pending();
      } else if (entry->is_regular_file()) {
        add(entry->path(), entry->path().lexically_relative(root));
        job.progress.step("finding pages", pages.size(), 0);
      }
    }
  }
  if (pages.size() == before) {
    throw Error(Code::bad_input,
                fmt::format("{} holds no .html, .md or .txt files", root.string()));
  }
}

std::string page_bytes(const std::filesystem::path& file) {
  const std::uintmax_t size = std::filesystem::file_size(file);
  if (size > max_page_file_bytes) {
    throw Error(Code::limit,
                fmt::format("its file has {} bytes; the limit is {}", size, max_page_file_bytes));
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(file, std::ios::binary)
           .read(bytes.data(), static_cast<std::streamsize>(size))) {
    throw Error(Code::io, fmt::format("{} cannot be read", file.string()));
  }
  return bytes;
}

// Bytes that the encoding does not allow become U+FFFD.
std::string page_as_utf8(const std::string& bytes, const std::string& encoding) {
  icu::UnicodeString text(bytes.data(), static_cast<std::int32_t>(bytes.size()),
                          encoding.empty() ? "UTF-8" : encoding.c_str());
  if (text.isBogus() != 0) {
    throw Error(Code::invalid_argument, fmt::format("the encoding \"{}\" is unknown", encoding));
  }
  if (text.charAt(0) == u'\uFEFF') text.remove(0, 1);
  std::string utf8;
  std::ranges::replace(text.toUTF8String(utf8), '\0', ' ');
  if (utf8.find('\n') == npos) std::ranges::replace(utf8, '\r', '\n');
  std::erase(utf8, '\r');
  return utf8;
}

PageText page_content(std::string source, const PageFile& page) {
  if (page.kind == PageKind::text) return {"", std::move(source)};
  if (page.kind != PageKind::html) return read_markdown(source);
  return same_letters(page.file.extension().string(), ".xhtml") ? read_xhtml(source)
                                                                : read_html(source);
}

// A page past a limit is left out by name, and the others go on. So is one whose front matter
// cannot be read, since it may be a draft.
void read_page(const ImportJob& job, PageFile& page) {
  try {
    const std::string bytes = page_bytes(page.file);
    UErrorCode status = U_ZERO_ERROR;
    const char* marked = ucnv_detectUnicodeSignature(
        bytes.data(), static_cast<std::int32_t>(bytes.size()), nullptr, &status);
    const std::string encoding = marked != nullptr ? marked : job.options.text("encoding");
    if (encoding.empty() && !is_text(bytes)) {
      page.warning = fmt::format("{} is not UTF-8, so some words are lost; name its encoding",
                                 page.file.string());
    }
    PageText content = page_content(page_as_utf8(bytes, encoding), page);
    if (!content.permalink.empty()) page.item = page_item(job, content.permalink.substr(1));
    check_id(page.item, "its path");
    check_text(content.title, "its title", max_text_bytes);
    check_text(content.text, "its text", max_text_bytes);
    page.content = std::move(content);
  } catch (const Error& error) {
    if (error.code() == Code::limit) {
      page.warning = fmt::format("the item {} is refused: {}", page.item, error.what());
    } else if (error.code() == Code::bad_input) {
      page.refusal = "bad_front_matter";
      page.warning = fmt::format("{} is left out: {}", page.file.string(), error.what());
    } else {
      throw;
    }
  }
}

// Nothing if the page gives none, or one that cannot be read.
std::optional<std::int64_t> page_date(PageFile& page, std::string_view text) {
  if (trimmed(text).empty()) return std::nullopt;
  TimeReader reader;
  reader.expect_dates();
  const auto date = reader.read(trimmed(text));
  if (!date) {
    page.warning = fmt::format("{}: the date {} is not read; write it like 2024-03-05T10:00:00Z",
                               page.file.string(), excerpt(text));
  }
  return date;
}

std::vector<PageFile> read_page_files(const ImportJob& job) {
  std::vector<PageFile> pages;
  try {
    for (const std::string& root : job.paths) list_pages(job, root, pages);
    parallel_for(pages.size(), job.threads, [&](std::uint64_t index, unsigned /*worker*/) {
      job.progress.step("reading pages", index, pages.size());
      read_page(job, pages[index]);
    });
  } catch (const std::filesystem::filesystem_error& error) {
    throw Error(Code::io, fmt::format("{}: {}", error.path1().string(), error.code().message()));
  }
  std::ranges::sort(pages, [](const PageFile& a, const PageFile& b) {
    return std::tie(a.item, a.kind, a.file) < std::tie(b.item, b.kind, b.file);
  });
  return pages;
}

}  // namespace

Listing<store::ItemChange> read_pages(const ImportJob& job, const NameTest& is_stored) {
  std::vector<PageFile> pages = read_page_files(job);
  Listing<store::ItemChange> listing;
  std::map<std::string, std::size_t> skipped;
  std::vector<std::string> warnings;
  std::set<std::string> drafts;
  for (PageFile& page : pages) {
    if (!page.content) {
      ++skipped[page.refusal];
      warnings.insert(warnings.begin(), page.warning);
    } else if (page.content->draft) {
      ++skipped["draft"];
      drafts.insert(page.item);
    } else if (!listing.changes.empty() && listing.changes.back().item == page.item) {
      ++skipped["same_path"];
    } else {
      listing.changes.push_back({.item = page.item,
                                 .title = std::move(page.content->title),
                                 .text = std::move(page.content->text),
                                 .published = page_date(page, page.content->published),
                                 .expires = page_date(page, page.content->expires)});
      if (!page.warning.empty()) warnings.push_back(page.warning);
    }
    if (warnings.size() > max_page_warnings) warnings.pop_back();
  }
  const std::size_t served = listing.changes.size();
  for (const store::ItemChange& change : listing.changes) drafts.erase(change.item);
  for (const std::string& draft : drafts) {
    if (is_stored(draft)) listing.changes.push_back({.item = draft, .deleted = true});
  }
  listing.report = to_text({{"files", pages.size()},
                            {"items", served},
                            {"withdrawn", listing.changes.size() - served},
                            {"skipped", skipped},
                            {"warnings", warnings}});
  return listing;
}

}  // namespace footpath::ingest
