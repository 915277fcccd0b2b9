// Splits HTML into text and tags by the standard's rules, in one pass and without copying it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace footpath::ingest {

struct HtmlToken {
  enum class Kind : std::uint8_t { text, cdata, start_tag, end_tag, comment };

  Kind kind = Kind::comment;
  std::string_view text;  // or the tag's name
  std::string_view attributes;
  bool self_closing = false;
};

struct HtmlAttribute {
  std::string_view name;
  std::string_view value;
};

// Each takes its result off the front of `rest`. CDATA is a comment except in XML, SVG and MathML.
HtmlToken take_html_token(std::string_view& rest, bool has_cdata);
std::optional<HtmlAttribute> take_html_attribute(std::string_view& rest);

// The content of an element such as <script>, in which nothing but its end tag is markup.
std::string_view take_raw_text(std::string_view& rest, std::string_view element);

// With &amp; and the like replaced by their characters.
std::string decode_html_references(std::string_view text);

}  // namespace footpath::ingest
