// Writes JSON straight to text, with no tree between and nothing to link:
//   Json().begin_object().field("edges", 12).end_object().text()
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace fp {

class Json {
 public:
  Json& begin_object() { return open('{'); }
  Json& end_object() { return close('}'); }
  Json& begin_array() { return open('['); }
  Json& end_array() { return close(']'); }

  Json& key(std::string_view name) {
    value(name);
    text_ += ':';
    needs_comma_ = false;
    return *this;
  }

  template <class T>
  Json& field(std::string_view name, const T& content) {
    return key(name).value(content);
  }

  Json& value(std::string_view text) {
    open('"');
    std::size_t copied = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const auto byte = static_cast<unsigned char>(text[at]);
      if (byte >= ' ' && byte != '"' && byte != '\\') continue;
      text_.append(text, copied, at - copied).append(byte < ' ' ? "\\u00" : "\\");
      if (byte < ' ') text_ += "01"[byte / 16];
      text_ += byte < ' ' ? "0123456789abcdef"[byte % 16] : text[at];
      copied = at + 1;
    }
    text_.append(text.data() + copied, text.size() - copied);
    return close('"');
  }

  // A number that is not finite becomes null.
  template <class T>
    requires std::is_arithmetic_v<T>
  Json& value(T number) {
    if constexpr (std::is_same_v<T, bool>) {
      return raw(number ? "true" : "false");
    } else {
      if (!std::isfinite(static_cast<double>(number))) return raw("null");
      std::array<char, 32> digits{};
      return raw({digits.data(), std::to_chars(digits.data(), digits.data() + 32, number).ptr});
    }
  }

  // A value that is JSON already.
  Json& raw(std::string_view json) {
    if (needs_comma_) text_ += ',';
    text_ += json;
    needs_comma_ = true;
    return *this;
  }

  void reserve(std::size_t bytes) { text_.reserve(bytes); }
  const std::string& text() const { return text_; }
  // The text without a copy. Nothing more may be written.
  std::string take() { return std::move(text_); }

 private:
  Json& open(char bracket) {
    if (needs_comma_) text_ += ',';
    text_ += bracket;
    needs_comma_ = false;
    return *this;
  }

  Json& close(char bracket) {
    text_ += bracket;
    needs_comma_ = true;
    return *this;
  }

  std::string text_;
  bool needs_comma_ = false;
};

}  // namespace fp
