#include <fmt/core.h>
#include <md4c-html.h>

#include <algorithm>
#include <new>

#include "error/error.hpp"
#include "ingest/pages/front_matter.hpp"
#include "ingest/pages/pages.hpp"
#include "ingest/report.hpp"
#include "ingest/values/numbers.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

// The last, if the key is repeated. It is put on one line, as a block's lines may end in breaks.
std::string front_matter_value(const FrontMatter& front_matter, const std::string& key) {
  const auto [first, end] = front_matter.equal_range(key);
  if (first == end) return {};
  std::string value = std::prev(end)->second;
  std::ranges::replace_if(value, [](char c) { return c == '\0' || is_space(c); }, ' ');
  return std::string(trimmed(value));
}

// That of the first key which has one. True and false are no dates.
std::string front_matter_date(const FrontMatter& front_matter,
                              std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    std::string value = front_matter_value(front_matter, key);
    if (!is_missing(value) && !parse_flag(value)) return value;
  }
  return {};
}

// Of keys that disagree, the one that holds the page back counts.
bool is_draft(const FrontMatter& front_matter) {
  return std::ranges::any_of(front_matter, [](const auto& entry) {
    const std::string_view value = trimmed(entry.second);
    if (entry.first == "published") return parse_flag(value) == false;
    if (entry.first != "draft" || value.empty()) return false;
    if (const std::optional<bool> flag = parse_flag(value)) return *flag;
    throw Error(Code::bad_input,
                fmt::format("its front matter's draft is {}, not true or false", excerpt(value)));
  });
}

// Each use of a link's definition repeats it, so the HTML can outgrow the Markdown without bound.
std::string as_html(std::string_view markdown) {
  struct Output {
    std::size_t most;
    std::string html;
  } output{(1 << 20) + 32 * markdown.size()};
  // GitHub's, less its bare links: they change no text, and take MD4C quadratic time.
  constexpr unsigned dialect = MD_DIALECT_GITHUB & ~unsigned{MD_FLAG_PERMISSIVEAUTOLINKS};
  const auto append = [](const MD_CHAR* text, MD_SIZE size, void* context) {
    auto& [most, html] = *static_cast<Output*>(context);
    if (html.size() <= most) html.append(text, size);
  };
  if (!markdown.empty() && md_html(markdown.data(), static_cast<MD_SIZE>(markdown.size()), append,
                                   &output, dialect, 0) != 0) {
    throw std::bad_alloc();
  }
  if (output.html.size() > output.most)
    throw Error(Code::limit, "its markup needs too much memory");
  return std::move(output.html);
}

}  // namespace

PageText read_markdown(std::string_view markdown) {
  const FrontMatter front_matter = take_front_matter(markdown);
  PageText page = read_html(as_html(markdown));
  if (std::string title = front_matter_value(front_matter, "title"); !title.empty()) {
    page.title = std::move(title);
  }
  for (const char* key : {"url", "permalink"}) {
    const std::string path = front_matter_value(front_matter, key);
    // A permalink such as /:year/:title is a pattern that only its generator can fill in.
    if (path.starts_with('/') && path.find(':') == npos) page.permalink = path;
  }
  page.draft = is_draft(front_matter);
  page.published = front_matter_date(front_matter, {"published", "publishdate", "pubdate", "date"});
  page.expires = front_matter_date(front_matter, {"expires", "expirydate"});
  return page;
}

}  // namespace footpath::ingest
