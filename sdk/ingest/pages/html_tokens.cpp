#include "ingest/pages/html_tokens.hpp"

#include <md4c-html.h>
#include <unicode/unistr.h>

#include <charconv>
#include <utility>

#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

constexpr std::string_view html_spaces = " \t\n\f\r";
constexpr std::string_view name_ends = " \t\n\f\r/>";

// All of it, if `size` is past its end.
std::string_view take_front(std::string_view& rest, std::size_t size) {
  const std::string_view front = rest.substr(0, size);
  rest.remove_prefix(front.size());
  return front;
}

std::string_view take_through(std::string_view& rest, std::string_view end) {
  const std::string_view before = take_front(rest, rest.find(end));
  take_front(rest, end.size());
  return before;
}

void skip_comment(std::string_view& rest) {
  for (std::size_t at = rest.find('>'); at != npos; at = rest.find('>', at + 1)) {
    const std::string_view before = rest.substr(0, at);
    if (before.ends_with("--") || (at >= 7 && before.ends_with("--!"))) {
      rest.remove_prefix(at + 1);
      return;
    }
  }
  rest = {};
}

HtmlToken take_tag(std::string_view& rest, HtmlToken::Kind kind) {
  HtmlToken tag{kind, take_front(rest, rest.find_first_of(name_ends))};
  const std::string_view inside = rest;
  std::string_view tail = rest;
  while (take_html_attribute(rest)) tail = rest;
  if (rest.empty()) return {};  // the page ends inside the tag
  tag.attributes = inside.substr(0, inside.size() - rest.size());
  tag.self_closing = tail.substr(0, tail.size() - rest.size()).ends_with('/');
  rest.remove_prefix(1);
  return tag;
}

bool starts_with_tag(std::string_view text, std::string_view opening, std::string_view name) {
  const std::size_t size = opening.size() + name.size();
  return text.size() > size && text.starts_with(opening) &&
         same_letters(text.substr(opening.size(), name.size()), name) &&
         name_ends.find(text[size]) != npos;
}

// Empty if there is none of that name. MD4C has the standard's table, since Markdown shares it.
std::string named_character(std::string_view name) {
  if (name == "amp" || name == "AMP") return "&";
  if (name == "lt" || name == "LT") return "<";
  if (name == "gt" || name == "GT") return ">";
  if (name == "quot" || name == "QUOT") return "\"";
  constexpr std::size_t longest_name = 32;
  if (name.size() < 2 || name.size() > longest_name) return "";
  const std::string reference = "&" + std::string(name) + ";";
  std::string html;
  html.reserve(2 * longest_name);  // so that nothing throws inside MD4C
  const auto append = [](const MD_CHAR* text, MD_SIZE size, void* out) {
    static_cast<std::string*>(out)->append(text, size);
  };
  md_html(reference.data(), static_cast<MD_SIZE>(reference.size()), append, &html, 0, 0);
  const std::size_t end = html.rfind("</p>");
  return end == npos || html.find('&') != npos ? "" : html.substr(3, end - 3);
}

// `rest` follows an ampersand. Takes nothing if no reference begins there.
std::string take_named_reference(std::string_view& rest) {
  const auto size =
      static_cast<std::size_t>(std::ranges::find_if_not(rest, is_alphanumeric) - rest.begin());
  std::string character = named_character(rest.substr(0, size));
  const bool is_ended = rest.substr(size).starts_with(';');
  // Only the oldest names, those of Latin-1, may lack their semicolon.
  const bool is_old = character.find_first_of("&<>\"") == 0 || character.starts_with('\xC2') ||
                      character.starts_with('\xC3');
  if (character.empty() || !(is_ended || is_old)) return "&";
  rest.remove_prefix(size + (is_ended ? 1 : 0));
  return character;
}

std::string take_numeric_reference(std::string_view& rest) {
  const bool is_hex = rest.size() > 1 && lower(rest[1]) == 'x';
  const char* digits = rest.data() + (is_hex ? 2 : 1);
  std::uint32_t code = 0;
  const char* end = std::from_chars(digits, rest.data() + rest.size(), code, is_hex ? 16 : 10).ptr;
  if (end == digits) return "&";
  rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
  if (rest.starts_with(';')) rest.remove_prefix(1);
  if (code == 0 || code > 0x10FFFF) return "\uFFFD";
  // Old pages give the numbers of Windows-1252, where Unicode has controls.
  const char byte = static_cast<char>(code);
  const icu::UnicodeString character = code >= 0x80 && code < 0xA0
                                           ? icu::UnicodeString(&byte, 1, "windows-1252")
                                           : icu::UnicodeString(static_cast<UChar32>(code));
  std::string utf8;
  return character.toUTF8String(utf8);
}

}  // namespace

HtmlToken take_html_token(std::string_view& rest, bool has_cdata) {
  using Kind = HtmlToken::Kind;
  if (rest.size() >= 2 && rest[0] == '<') {
    const bool closes = rest[1] == '/';
    if (const std::size_t name = closes ? 2 : 1; name < rest.size() && is_letter(rest[name])) {
      rest.remove_prefix(name);
      return take_tag(rest, closes ? Kind::end_tag : Kind::start_tag);
    }
    if (rest.starts_with("<!--")) {
      skip_comment(rest);
      return {};
    }
    if (constexpr std::string_view cdata = "<![CDATA["; has_cdata && rest.starts_with(cdata)) {
      rest.remove_prefix(cdata.size());
      return {Kind::cdata, take_through(rest, "]]>")};
    }
    if (closes || rest[1] == '!' || rest[1] == '?') {
      take_through(rest, ">");
      return {};
    }
  }
  return {Kind::text, take_front(rest, rest.find('<', 1))};
}

std::optional<HtmlAttribute> take_html_attribute(std::string_view& rest) {
  take_front(rest, rest.find_first_not_of(" \t\n\f\r/"));
  if (rest.empty() || rest[0] == '>') return std::nullopt;
  HtmlAttribute attribute{take_front(rest, rest.find_first_of(" \t\n\f\r/>=", 1))};
  take_front(rest, rest.find_first_not_of(html_spaces));
  if (!rest.starts_with('=')) return attribute;
  take_front(rest, rest.find_first_not_of(html_spaces, 1));
  if (rest.starts_with('"') || rest.starts_with('\'')) {
    const char quote = take_front(rest, 1)[0];
    attribute.value = take_until(rest, quote);
  } else {
    attribute.value = take_front(rest, rest.find_first_of(" \t\n\f\r>"));
  }
  return attribute;
}

std::string_view take_raw_text(std::string_view& rest, std::string_view element) {
  // Between <!-- and -->, a script may write out another, whose end tag is not its own.
  bool in_comment = false;
  bool in_written_script = false;
  std::size_t at = 0;
  for (; at < rest.size(); ++at) {
    if (rest[at] == '>' && rest.substr(0, at).ends_with("--")) {
      in_comment = in_written_script = false;
    }
    if (rest[at] != '<') continue;
    const std::string_view here = rest.substr(at);
    if (starts_with_tag(here, "</", element) && !std::exchange(in_written_script, false)) break;
    in_comment = in_comment || (element == "script" && here.starts_with("<!--"));
    in_written_script = in_written_script || (in_comment && starts_with_tag(here, "<", element));
  }
  return take_front(rest, at);
}

std::string decode_html_references(std::string_view text) {
  std::string decoded(take_front(text, text.find('&')));
  while (!text.empty()) {
    text.remove_prefix(1);
    decoded += text.starts_with('#') ? take_numeric_reference(text) : take_named_reference(text);
    decoded += take_front(text, text.find('&'));
  }
  return decoded;
}

}  // namespace footpath::ingest
