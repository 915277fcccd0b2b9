// The data that plugins see: sessions as flat arrays, and items' text on demand.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "footpath/wrapper/session_builder.hpp"

namespace footpath::host {

// As in fp_item.
struct ItemOrigin {
  std::int64_t published = 0;
  bool declared = false;
};

// As fp_attribute.
struct ItemAttribute {
  std::string name;
  std::string text;
  double number = 0;
  std::uint32_t kind = FP_ATTRIBUTE_NUMBER;
};

class ItemContent {
 public:
  ItemContent(std::string title, std::string text, std::vector<std::string> categories,
              ItemOrigin origin = {}, std::vector<ItemAttribute> attributes = {});
  ItemContent(const ItemContent&) = delete;
  ItemContent& operator=(const ItemContent&) = delete;
  ~ItemContent() = default;

  [[nodiscard]] const fp_item* raw() const { return &raw_; }
  void mark_text_as_known() { raw_.flags |= FP_ITEM_KNOWN_TEXT; }
  void mark_vector_as_known() { raw_.flags |= FP_ITEM_KNOWN_VECTOR; }

  // It fills `size` numbers whenever a plugin asks, on any thread, and may throw.
  using VectorReader = std::function<void(std::span<float> numbers)>;
  void set_vector(std::uint32_t size, VectorReader reader);

 private:
  static fp_status vector(const fp_item* item, float* numbers, fp_error* error) noexcept;

  VectorReader read_vector_;
  std::string title_;
  std::string text_;
  std::vector<std::string> categories_;
  std::vector<const char*> category_pointers_;
  std::vector<ItemAttribute> attributes_;
  std::vector<fp_attribute> raw_attributes_;
  fp_item raw_{};
};

class View {
 public:
  // The readers may throw. They run one at a time, and at most once for each item or user.
  struct Texts {
    std::function<std::unique_ptr<ItemContent>(std::uint32_t item)> item;
    std::function<std::string(std::uint32_t user)> registration;
  };

  View(fp::SessionBuilder sessions, std::uint32_t item_count, std::uint32_t user_count, Texts texts,
       std::int64_t session_gap = 0);
  View(const View&) = delete;
  View& operator=(const View&) = delete;
  ~View() = default;

  [[nodiscard]] const fp_view* raw() const { return &raw_; }

 private:
  static const fp_item* item(const fp_view* view, std::uint32_t item) noexcept;
  static const char* registration(const fp_view* view, std::uint32_t user) noexcept;

  fp::SessionBuilder sessions_;
  Texts texts_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<ItemContent>> items_;
  std::vector<std::unique_ptr<std::string>> registrations_;
  fp_view raw_;
};

// The first keep[s] events of each session s, as fp_host.cut_view has it.
fp::SessionBuilder cut_sessions(fp::Sessions sessions, const std::uint32_t* keep);

}  // namespace footpath::host
