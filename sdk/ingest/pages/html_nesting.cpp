#include "ingest/pages/html_nesting.hpp"

#include <fmt/core.h>
#include <tsl/robin_map.h>

#include <algorithm>
#include <array>
#include <utility>

#include "error/error.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

constexpr std::size_t max_open_elements = 65'536;

enum NestingTrait : unsigned {
  never_open = 1,  // it is empty, or else the whole page
  block_level = 2,
  bounds_scope = 4,
  in_table = 8,
  never_foreign = 16,
  holds_html = 32,  // inside SVG or MathML
};

unsigned nesting_traits(std::string_view name) {
  static const auto traits = [] {
    constexpr std::array<std::pair<unsigned, std::string_view>, 8> lists{{
        {never_open,
         "area base basefont bgsound body br col embed frame head hr html img input keygen link "
         "meta param source track wbr"},
        {block_level | never_foreign,
         "address article aside blockquote center dd details dialog dir div dl dt fieldset "
         "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr li main menu nav ol p "
         "pre section summary table ul"},
        {bounds_scope, "applet caption marquee object table td template th"},
        {in_table, "caption colgroup tbody td tfoot th thead tr"},
        {never_foreign, "b big body br code em i img meta ruby s small span strong sub sup tt u"},
        {never_foreign, "td th tr"},
        {holds_html, "desc foreignobject title"},
        {holds_html, "annotation-xml mi mn mo ms mtext"},
    }};
    tsl::robin_map<std::string_view, unsigned> all;
    for (auto [trait, names] : lists) {
      while (!names.empty()) all[take_until(names, ' ')] |= trait;
    }
    return all;
  }();
  const auto found = traits.find(name);
  return found == traits.end() ? 0 : found->second;
}

// Elements of one family end each other.
std::string family_of(const std::string& name) {
  if (name.size() == 2 && name[0] == 'h' && name[1] >= '1' && name[1] <= '6') return "h1";
  if (name == "dt") return "dd";
  if (name == "th") return "td";
  if (name == "thead" || name == "tfoot") return "tbody";
  if (name == "rp" || name == "rb") return "rt";
  return name;
}

}  // namespace

OpenElements::Depth OpenElements::innermost(const std::string& name) const {
  const auto found = innermost_.find(name);
  return found == innermost_.end() ? 0 : found->second;
}

OpenElements::Depth OpenElements::innermost_table() const {
  return std::max(innermost("table"), innermost("template"));
}

void OpenElements::close_inside(Depth depth) {
  for (; stack_.size() > depth + 1; stack_.pop_back()) {
    const Element& element = stack_.back();
    if (element.previous == 0) {
      innermost_.erase(element.family);
    } else {
      innermost_[element.family] = element.previous;
    }
  }
}

void OpenElements::close_within(const std::string& name, Depth bound) {
  if (const Depth at = innermost(name); at != 0 && at >= bound) close_inside(at - 1);
}

bool OpenElements::make_way_for(const std::string& name) {
  const unsigned traits = nesting_traits(name);
  while ((traits & never_foreign) != 0 && is_foreign()) close_inside(depth() - 1);
  if (is_foreign()) return true;

  const std::string family = family_of(name);
  const Depth scope = stack_.back().scope;
  if ((traits & in_table) != 0) {
    Depth parent = innermost_table();
    if (parent == 0) return false;
    if (family == "td" || family == "tr") parent = std::max(parent, innermost("tbody"));
    if (family == "td") parent = std::max(parent, innermost("tr"));
    close_inside(parent);
  } else if (family == "li") {
    close_within(family, std::max({scope, innermost("ul"), innermost("ol"), innermost("menu")}));
  } else if (family == "dd") {
    close_within(family, std::max(scope, innermost("dl")));
  } else if (family == "rt") {
    close_within(family, std::max(scope, innermost("ruby")));
  } else if (family == "a" || family == "button" || family == "option" || family == "optgroup" ||
             family == "nobr" || family == "select") {
    close(family);
  } else if (family == "input" || family == "textarea") {
    close("select");
  } else if (family == "table" && stack_[scope].family == "table") {
    close_inside(scope - 1);
  }
  if ((traits & block_level) != 0) {
    close_within("p", std::max(stack_.back().scope, innermost("button")));
    if (family == "h1") close_within(family, depth());
  }
  return (traits & never_open) == 0;
}

void OpenElements::open(const std::string& name, Marks marks) {
  if (depth() == max_open_elements) {
    throw Error(Code::limit,
                fmt::format("its elements are nested over {} deep", max_open_elements));
  }
  const unsigned traits = nesting_traits(name);
  const Depth own = stack_.size();
  Element element = stack_.back();
  element.family = family_of(name);
  element.previous = std::exchange(innermost_[element.family], own);
  if ((traits & (block_level | bounds_scope | in_table)) != 0) element.block = own;
  if ((traits & bounds_scope) != 0) element.scope = own;
  if (marks.hidden || marks.left_out) element.left_out = own;
  element.hidden = element.hidden || marks.hidden;
  element.foreign =
      name == "svg" || name == "math" || (element.foreign && (traits & holds_html) == 0);
  stack_.push_back(std::move(element));
}

void OpenElements::close(const std::string& name) {
  const std::string family = family_of(name);
  const Depth at = innermost(family);
  if (at == 0) return;
  const unsigned traits = nesting_traits(name);
  Depth bound = stack_.back().scope;
  if (name == "template") {
    bound = 0;
  } else if (name == "table" || (traits & in_table) != 0) {
    bound = innermost_table();
  } else if (name == "li") {
    bound = std::max({bound, innermost("ul"), innermost("ol")});
  } else if (stack_[at].block != at && stack_[at].left_out != at) {
    // In <b><div></b> the block stays open. Around text that is left out, it is safer to close.
    bound = stack_.back().block;
  }
  close_within(family, bound);
}

}  // namespace footpath::ingest
