// The items that one query deals in: the model's, and after them those of `rank` that it lacks.
#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/serving/query.hpp"
#include "engine/serving/served_model.hpp"

namespace footpath::engine {

class QueryItems {
 public:
  QueryItems(const Query& query, const Catalogue& catalogue, const ServedModel& served);

  [[nodiscard]] const Catalogue& catalogue() const { return catalogue_; }
  [[nodiscard]] const ServedModel& served() const { return served_; }
  [[nodiscard]] std::uint32_t size() const { return known_ + names_.size(); }

  [[nodiscard]] std::uint32_t number(std::string_view name) const;  // or FP_NONE
  [[nodiscard]] const std::string& name(std::uint32_t number) const;
  // ItemId::none for an item that the catalogue lacks.
  [[nodiscard]] ItemId id(std::uint32_t number) const {
    return number < known_ ? served_.numbering()[number] : ItemId::none;
  }
  // An item that the catalogue lacks is blank.
  [[nodiscard]] const Catalogue::Item& operator[](std::uint32_t number) const;

  // Those of `rank`, each once and in the caller's order.
  [[nodiscard]] std::span<const std::uint32_t> listed() const { return listed_; }
  // An item's first place in `rank`, or FP_NONE.
  [[nodiscard]] std::uint32_t place(std::uint32_t number) const;

  // What stands for an item in a bookmark, under any fit and whether it has become known or not.
  [[nodiscard]] ItemId mark(std::uint32_t number) const;
  [[nodiscard]] std::uint32_t number(ItemId mark) const;  // or FP_NONE

 private:
  const Catalogue& catalogue_;
  const ServedModel& served_;
  std::uint32_t known_;
  std::span<const std::string> names_;
  std::vector<std::uint32_t> listed_;
  tsl::robin_map<std::string_view, std::uint32_t> numbers_;
  tsl::robin_map<std::uint32_t, std::uint32_t> places_;
};

}  // namespace footpath::engine
