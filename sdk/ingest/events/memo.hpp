// Remembers what was worked out from a text, as most of a log's lines repeat parts of earlier ones.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/events/name_table.hpp"

namespace footpath::ingest {

template <class Value>
class Memo {
 public:
  // `form` is whatever else the value depends on. If they are new, `fill` overwrites a forgotten
  // value, and so can reuse its memory. The result lasts until the next call.
  template <class Fill>
  Value& find(std::string_view text, std::uint16_t form, const Fill& fill) {
    return find_tagged(text, form, fill);
  }

  template <class Fill>
  Value& find(std::initializer_list<std::string_view> texts, std::uint16_t form, const Fill& fill) {
    constexpr std::uint32_t is_joined = 1U << 16;
    joined_.clear();
    for (const std::string_view text : texts) {
      const auto size = static_cast<std::uint32_t>(text.size());
      joined_.append(reinterpret_cast<const char*>(&size), sizeof size).append(text);
    }
    return find_tagged(joined_, is_joined | form, fill);
  }

 private:
  template <class Fill>
  Value& find_tagged(std::string_view text, std::uint32_t tag, const Fill& fill) {
    constexpr std::size_t most_values = 1 << 13;
    constexpr std::size_t most_bytes = 1 << 20;
    if (keys_.size() == most_values || keys_.text_bytes() > most_bytes) {
      // Else long texts could leave a large value in each place in turn.
      if (keys_.size() < most_values) values_.clear();
      keys_.clear();
    }
    const std::uint32_t known = keys_.size();
    const std::uint32_t number = keys_.number(text, tag);
    if (number == known) fill(number < values_.size() ? values_[number] : values_.emplace_back());
    return values_[number];
  }

  NameTable keys_;
  std::vector<Value> values_;
  std::string joined_;
};

}  // namespace footpath::ingest
