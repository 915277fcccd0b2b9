#include <algorithm>
#include <array>

#include "ingest/pages/html_nesting.hpp"
#include "ingest/pages/html_tokens.hpp"
#include "ingest/pages/pages.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

template <std::size_t size>
using NameList = std::array<std::string_view, size>;

template <std::size_t size>
bool is_listed(std::string_view name, const NameList<size>& list) {
  return std::ranges::find(list, name) != list.end();
}

// In which, except in XML, nothing is markup.
constexpr NameList<9> raw_text_tags{"script",   "style",    "iframe", "noembed", "noframes",
                                    "noscript", "textarea", "title",  "xmp"};

constexpr NameList<18> textless_tags{
    "aside",    "button", "datalist", "footer", "iframe", "menu",  "nav", "noembed",  "noframes",
    "noscript", "rp",     "rt",       "script", "select", "style", "svg", "textarea", "title"};

// Elements that may begin or end in the middle of a word.
constexpr NameList<21> inline_tags{"a",     "abbr", "b",      "bdi", "big", "code", "em",
                                   "font",  "i",    "mark",   "rb",  "rp",  "rt",   "ruby",
                                   "small", "span", "strong", "sub", "tt",  "u",    "wbr"};

constexpr NameList<6> navigation_roles{"banner", "complementary", "contentinfo",
                                       "menu",   "navigation",    "search"};

// The classes and ids by which older pages mark what newer ones have elements for.
constexpr NameList<11> navigation_names{"breadcrumb", "breadcrumbs", "footer", "headerlink",
                                        "menu",       "nav",         "navbar", "navigation",
                                        "pagination", "sidebar",     "toc"};

bool has_navigation_name(std::string_view names) {
  while (!names.empty()) {
    if (is_listed(lowered(take_until(names, ' ')), navigation_names)) return true;
  }
  return false;
}

struct TagMeaning {
  OpenElements::Marks marks;
  bool is_main = false;
  bool declares_xhtml = false;
};

TagMeaning meaning_of(const std::string& element, std::string_view attributes) {
  TagMeaning meaning{
      {.hidden = element == "template", .left_out = is_listed(element, textless_tags)},
      element == "main"};
  bool is_muted = false;
  while (const auto attribute = take_html_attribute(attributes)) {
    const std::string name = lowered(attribute->name);
    const std::string_view value = attribute->value;
    if (name == "hidden") {
      meaning.marks.hidden |= !same_letters(value, "until-found");
    } else if (name == "aria-hidden") {
      is_muted = value == "true";
    } else if (name == "role") {
      meaning.is_main |= value == "main";
      meaning.marks.left_out |= is_listed(value, navigation_roles);
    } else if (name == "class" || name == "id") {
      meaning.marks.left_out |= has_navigation_name(value);
    } else if (name == "xmlns") {
      meaning.declares_xhtml = element == "html";
    }
  }
  meaning.marks.left_out |= is_muted;
  meaning.is_main &= !is_muted;
  return meaning;
}

// The text of one element, less what is left out inside it.
class Passage {
 public:
  // Only the first call counts.
  void begin(OpenElements::Depth depth) {
    if (begun_) return;
    begun_ = is_open_ = true;
    depth_ = depth;
  }

  void follow(const OpenElements& open) { is_open_ = is_open_ && open.depth() >= depth_; }

  void add(std::string_view text, const OpenElements& open) {
    if (!is_open_ || open.innermost_left_out() > depth_) return;
    for (const char c : text) {
      if (!is_space(c)) {
        text_ += c;
      } else if (!text_.empty() && text_.back() != ' ') {
        text_ += ' ';
      }
    }
  }

  [[nodiscard]] bool has_begun() const { return begun_; }
  [[nodiscard]] std::string text() const { return std::string(trimmed(text_)); }

 private:
  std::string text_;
  OpenElements::Depth depth_ = 0;
  bool begun_ = false;
  bool is_open_ = false;
};

class HtmlReader {
 public:
  HtmlReader(std::string_view html, bool is_xml)
      : rest_(html), is_xml_(is_xml || html.starts_with("<?xml")) {}

  PageText read() {
    using Kind = HtmlToken::Kind;
    body_.begin(0);
    while (!rest_.empty()) {
      const HtmlToken token = take_html_token(rest_, is_xml_ || open_.is_foreign());
      if (token.kind == Kind::text) add(decode_html_references(token.text));
      if (token.kind == Kind::cdata) add(token.text);
      if (token.kind == Kind::start_tag) start(lowered(token.text), token);
      if (token.kind == Kind::end_tag) end(lowered(token.text));
    }
    PageText page{title_.text(), (main_.has_begun() ? main_ : body_).text()};
    if (page.title.empty()) page.title = heading_.text();
    page.published = published_;
    page.expires = expires_;
    return page;
  }

 private:
  std::array<Passage*, 4> passages() { return {&body_, &main_, &title_, &heading_}; }

  void add(std::string_view text) {
    for (Passage* passage : passages()) passage->add(text, open_);
  }

  void pass_tag(const std::string& name) {
    for (Passage* passage : passages()) passage->follow(open_);
    if (!is_listed(name, inline_tags)) add(" ");
  }

  // Open Graph's dates.
  void read_meta(std::string_view attributes) {
    std::string_view property;
    std::string_view content;
    while (const auto attribute = take_html_attribute(attributes)) {
      const std::string name = lowered(attribute->name);
      if (name == "property" || name == "name") property = attribute->value;
      if (name == "content") content = attribute->value;
    }
    if (property == "article:published_time") published_ = decode_html_references(content);
    if (property == "article:expiration_time") expires_ = decode_html_references(content);
  }

  void start(const std::string& name, const HtmlToken& tag) {
    if (name == "meta") read_meta(tag.attributes);
    const bool opens = open_.make_way_for(name);
    pass_tag(name);
    TagMeaning meaning = meaning_of(name, tag.attributes);
    is_xml_ |= meaning.declares_xhtml;
    const bool is_foreign = open_.is_foreign() || name == "svg" || name == "math";
    if (!opens || (tag.self_closing && (is_xml_ || is_foreign))) return;

    // An article's header holds its headline; the page's holds the site's name.
    meaning.marks.left_out |=
        name == "header" && open_.innermost("article") == 0 && open_.innermost("main") == 0;
    open_.open(name, meaning.marks);
    if (!open_.is_hidden() && open_.innermost("svg") == 0) {
      if (meaning.is_main) main_.begin(open_.depth());
      if (name == "title") title_.begin(open_.depth());
      if (name == "h1") heading_.begin(open_.depth());
    }
    const bool is_code = name == "script" || name == "style";
    if (!is_foreign && is_listed(name, raw_text_tags) && (is_code || !is_xml_)) {
      const std::string_view text = take_raw_text(rest_, name);
      add(name == "title" ? decode_html_references(text) : text);
    }
  }

  void end(const std::string& name) {
    open_.close(name);
    pass_tag(name);
  }

  std::string_view rest_;
  bool is_xml_;
  OpenElements open_;
  Passage body_;
  Passage main_;
  Passage title_;
  Passage heading_;
  std::string published_;
  std::string expires_;
};

}  // namespace

PageText read_html(std::string_view html) { return HtmlReader(html, false).read(); }
PageText read_xhtml(std::string_view xhtml) { return HtmlReader(xhtml, true).read(); }

}  // namespace footpath::ingest
