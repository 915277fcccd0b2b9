#include "ingest/pages/front_matter.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "error/error.hpp"
#include "error/limits.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

constexpr std::size_t max_front_matter_bytes = 1 << 20;

struct Fence {
  std::string_view opening;
  std::string_view closing;
  std::optional<FrontMatter> (*read)(std::string_view);
};

// JSON is a part of YAML.
constexpr std::array<Fence, 6> fences{{{"---", "---", read_yaml},
                                       {"---yaml", "---", read_yaml},
                                       {"---json", "---", read_yaml},
                                       {"{", "}", read_yaml},
                                       {"+++", "+++", read_toml},
                                       {"---toml", "---", read_toml}}};

// An indented fence is a part of a value.
bool closes(const Fence& fence, std::string_view line) {
  if (line.empty() || is_space(line[0])) return false;
  return trimmed(line) == fence.closing || (fence.closing == "---" && trimmed(line) == "...");
}

// Tells broken front matter from the text after a horizontal rule, which is also written ---.
bool names_a_key(std::string_view text) {
  static const RE2 key(R"re((?im)^[ \t]*"?(title|draft|published)"?[ \t]*[:=])re");
  return RE2::PartialMatch({text.data(), text.size()}, key);
}

}  // namespace

FrontMatter take_front_matter(std::string_view& markdown) {
  const std::size_t start = std::min(markdown.find_first_not_of(" \t\r\n"), markdown.size());
  std::string_view rest = markdown.substr(start);
  const auto* fence = std::ranges::find(fences, trimmed(take_until(rest, '\n')), &Fence::opening);
  if (fence == fences.end()) return {};

  std::string_view inside = rest;
  std::string_view line;
  while (!rest.empty() && !closes(*fence, line)) line = take_until(rest, '\n');
  if (!closes(*fence, line)) {
    if (!names_a_key(inside)) return {};
    throw Error(Code::bad_input,
                fmt::format("its front matter has no closing line {}", fence->closing));
  }
  inside = inside.substr(0, line.data() - inside.data());
  check_text(inside, "its front matter", max_front_matter_bytes);

  // The parser is given as many lines as the page has, so that its errors name the right one.
  const bool braces = fence->opening == "{";
  const std::string blank_lines(std::ranges::count(markdown.substr(0, start), '\n'), '\n');
  const std::optional<FrontMatter> keys = fence->read(
      fmt::format("{}{}\n{}{}", blank_lines, braces ? "{" : "", inside, braces ? "}" : ""));
  if (!keys && names_a_key(inside)) {
    throw Error(Code::bad_input, "its front matter is not made of lines like \"key: value\"");
  }
  if (keys) markdown = rest;
  return keys.value_or(FrontMatter{});
}

}  // namespace footpath::ingest
