#include "report/markup.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <cstdint>

#include "error/limits.hpp"
#include "text/ascii.hpp"

namespace footpath::report {
namespace {

bool acts(std::int32_t character) {
  return character < 0x20 || (character >= 0x7F && character < 0xA0) ||
         (character >= 0x2028 && character <= 0x202E) ||
         (character >= 0x2066 && character <= 0x2069);
}

bool is_web_address(std::string_view text) {
  static const RE2 address(R"(^(?i:https?)://[^/\\\s?#])");
  return RE2::PartialMatch(text, address);
}

// What is already encoded stays so, as the importer leaves a query and bytes that are not UTF-8.
std::string percent_encoded(std::string_view text, std::string_view also_kept) {
  constexpr std::string_view kept = "-._~/:?@!$&()*+,;=";
  std::string encoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    if (is_alphanumeric(byte) || kept.find(byte) != npos || also_kept.find(byte) != npos ||
        (byte == '%' && hex_byte(text, at + 1) >= 0)) {
      encoded += byte;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<std::uint8_t>(byte));
    }
  }
  return encoded;
}

}  // namespace

std::string shown(std::string_view text, std::size_t max_bytes) {
  std::string result;
  std::size_t at = 0;
  while (at < text.size() && result.size() < max_bytes) {
    const std::size_t start = at;
    const std::int32_t character = next_character(text, at);
    if (character == '\t' || character == '\n' || character == '\r') {
      result += ' ';
    } else {
      result += acts(character) ? "\uFFFD" : text.substr(start, at - start);
    }
  }
  return at < text.size() ? result + "…" : result;
}

std::string html_escaped(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    if (std::string_view("&<>\"'").find(byte) == npos) {
      escaped += byte;
    } else {
      escaped += fmt::format("&#{};", int{byte});
    }
  }
  return escaped;
}

bool is_site_address(std::string_view site) {
  return is_web_address(site) && site.find_first_of("?#") == npos;
}

std::string link_to(std::string_view item, std::string_view site) {
  if (is_web_address(item)) return percent_encoded(item, "#[]");
  // A browser reads "//name" as another host.
  if (!item.starts_with('/') || item.starts_with("//")) return "";
  while (site.ends_with('/')) site.remove_suffix(1);
  return percent_encoded(site, "[]") + percent_encoded(item, "");
}

std::string filled(std::string_view form,
                   std::initializer_list<std::pair<std::string_view, std::string_view>> values) {
  std::string result;
  for (auto open = form.find("{{"); open != npos; open = form.find("{{")) {
    const std::size_t close = form.find("}}", open);
    const std::string_view name = form.substr(open + 2, close - open - 2);
    result += form.substr(0, open);
    for (const auto& [key, value] : values) {
      if (key == name) result += value;
    }
    form.remove_prefix(close + 2);
  }
  return result += form;
}

}  // namespace footpath::report
