// Numbers names from 0 as they first appear.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace footpath::ingest {

// Every event is looked up in two of these, so they are kept small enough for the caches: a general
// map would take 32 bytes for a slot, and this takes 8. It holds up to 4 GB of names.
class NameTable {
 public:
  // A name is another under each tag.
  std::uint32_t number(std::string_view name, std::uint32_t tag = 0);
  // In a large table this is faster than one at a time, as the waits for memory overlap.
  std::vector<std::uint32_t> numbers(std::span<const std::string_view> names);
  // It lasts until the next name is added.
  [[nodiscard]] std::string_view operator[](std::uint32_t number) const {
    return {text_.data() + starts_[number], starts_[number + 1] - starts_[number]};
  }
  [[nodiscard]] std::uint32_t size() const {
    return static_cast<std::uint32_t>(starts_.size() - 1);
  }
  [[nodiscard]] std::size_t text_bytes() const { return text_.size(); }
  // The numbers of the names, in the order of their bytes.
  [[nodiscard]] std::vector<std::uint32_t> sorted() const;
  void clear();

 private:
  static constexpr std::uint32_t none = UINT32_MAX;
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t number = none;
  };

  std::uint32_t number_by_hash(std::string_view name, std::uint32_t hash);
  void grow();

  std::string text_;
  std::vector<std::uint32_t> starts_{0};  // of each name in the text, and then its end
  std::vector<Slot> slots_;               // a power of two, and at most half of them in use
};

}  // namespace footpath::ingest
