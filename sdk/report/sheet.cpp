#include "report/sheet.hpp"

#include <utility>

#include "report/document.hpp"
#include "report/markup.hpp"

namespace footpath::report {
namespace {

constexpr std::size_t longest_link = 1000;
constexpr std::size_t longest_label = 120;

}  // namespace

Sheet::Sheet(const engine::Snapshot& snapshot, const Traffic& traffic, std::string site)
    : snapshot_(snapshot), traffic_(traffic), site_(std::move(site)) {
  page_numbers_[other_pages] = 0;
  pages_.push_back(Json::array({"", "", traffic.counts_of(other_pages).events, ""}));
}

std::size_t Sheet::page(ItemId item) {
  const auto [entry, is_new] = page_numbers_.try_emplace(traffic_.page_of(item), pages_.size());
  if (is_new) {
    const std::string& id = snapshot_.catalogue()[item].name;
    std::string link = link_to(id, site_);
    // A bare path would lead into the reader's own disk.
    if (link.starts_with('/') || link.size() > longest_link) link.clear();
    add_row(pages_,
            Json::array({shown(id), shown(title_of(item)), traffic_.counts_of(item).events, link}));
  }
  return entry->second;
}

std::size_t Sheet::sentence(std::string_view text) {
  const auto [entry, is_new] = sentence_numbers_.try_emplace(shown(text), sentences_.size());
  if (is_new) add_row(sentences_, entry->first);
  return entry->second;
}

std::string Sheet::title_of(ItemId item) const {
  return store::read_item_text(snapshot_.db(), item).title;
}

std::string Sheet::label_of(ItemId item) const {
  const std::string title = title_of(item);
  return shown(title.empty() ? snapshot_.catalogue()[item].name : title, longest_label);
}

void Sheet::add_row(Json& rows, Json row) {
  used_ += embedded(row).size() + 1;
  rows.push_back(std::move(row));
}

}  // namespace footpath::report
