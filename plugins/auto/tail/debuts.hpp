// The items that were declared last. They are offered before anyone has viewed them.
#pragma once

#include <cstdint>
#include <footpath/data.hpp>
#include <functional>
#include <set>
#include <utility>

namespace footpath::blend {

class Debuts {
 public:
  // When each was published, or 0, and the item; the newest first.
  using List = std::set<std::pair<std::int64_t, std::uint32_t>, std::greater<>>;

  const List& dated() const { return dated_; }
  // Items are numbered in the order of their coming.
  const List& undated() const { return undated_; }

  void put(std::uint32_t item, const fp_item& content) {
    if (item < end_) {
      std::erase_if(dated_, [&](const auto& one) { return one.second == item; });
      undated_.erase({0, item});
    }
    end_ = std::max(end_, item + 1);
    if (!fp::is_declared(content)) return;
    List& list = fp::published(content) == 0 ? undated_ : dated_;
    list.emplace(fp::published(content), item);
    if (list.size() > kMostKept) list.erase(std::prev(list.end()));
  }

 private:
  static constexpr std::size_t kMostKept = 256;

  List dated_;
  List undated_;
  std::uint32_t end_ = 0;  // past every item that was put
};

}  // namespace footpath::blend
