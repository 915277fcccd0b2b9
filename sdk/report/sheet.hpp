// The pages and sentences of the report, each held once, and the room that a section has left.
#pragma once

#include <cstddef>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>

#include "report/traffic.hpp"
#include "settings/json.hpp"

namespace footpath::report {

class Sheet {
 public:
  Sheet(const engine::Snapshot& snapshot, const Traffic& traffic, std::string site);

  // The page's number in take_pages(). All that may not be named are number 0.
  std::size_t page(ItemId item);
  std::size_t page(std::string_view item) { return page(snapshot_.catalogue().find(item)); }
  // The number in take_sentences() of a sentence that many rows may have.
  std::size_t sentence(std::string_view text);

  [[nodiscard]] std::string title_of(ItemId item) const;  // "" if it has none
  [[nodiscard]] std::string label_of(ItemId item) const;  // its title or else its id, for a heading

  // Starts a section. Its rows, and the pages that they are the first to name, use up its room.
  void allow(std::size_t bytes) { limit_ = used_ + bytes; }
  [[nodiscard]] bool has_room() const { return used_ < limit_; }
  void add_row(Json& rows, Json row);

  // An array of [id, title, events, link].
  Json take_pages() { return std::move(pages_); }
  Json take_sentences() { return std::move(sentences_); }

 private:
  const engine::Snapshot& snapshot_;
  const Traffic& traffic_;
  std::string site_;
  std::map<ItemId, std::size_t> page_numbers_;
  std::map<std::string, std::size_t> sentence_numbers_;
  Json pages_ = Json::array();
  Json sentences_ = Json::array();
  std::size_t used_ = 0;
  std::size_t limit_ = 0;
};

}  // namespace footpath::report
