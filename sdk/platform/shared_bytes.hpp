// Bytes that never change, on the heap or in a mapped file. Copies share them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace footpath {

class SharedBytes {
 public:
  SharedBytes() = default;
  SharedBytes(std::vector<std::uint8_t> bytes) {  // NOLINT(google-explicit-constructor)
    auto owned = std::make_shared<const std::vector<std::uint8_t>>(std::move(bytes));
    bytes_ = *owned;
    owner_ = std::move(owned);
  }
  // The bytes must last as long as `owner`.
  SharedBytes(std::span<const std::uint8_t> bytes, std::shared_ptr<const void> owner)
      : bytes_(bytes), owner_(std::move(owner)) {}

  [[nodiscard]] const std::uint8_t* data() const { return bytes_.data(); }
  [[nodiscard]] std::size_t size() const { return bytes_.size(); }
  [[nodiscard]] bool empty() const { return bytes_.empty(); }
  [[nodiscard]] auto begin() const { return bytes_.begin(); }
  [[nodiscard]] auto end() const { return bytes_.end(); }

  [[nodiscard]] SharedBytes slice(std::size_t offset, std::size_t size) const {
    return {bytes_.subspan(offset, size), owner_};
  }
  bool operator==(const SharedBytes& other) const { return std::ranges::equal(*this, other); }

 private:
  std::span<const std::uint8_t> bytes_;
  std::shared_ptr<const void> owner_;
};

}  // namespace footpath
