// Adds items to an answer below all that it has, with scores that keep falling.
#pragma once

#include <cstdint>
#include <footpath/data.hpp>
#include <unordered_set>

namespace footpath::blend {

class ListEnd {
 public:
  explicit ListEnd(fp::Hits& hits) : hits_(hits) {}

  // Passes over an item that is in the answer already. The hit's own score is not used.
  void append(const fp_hit& hit) {
    for (auto at = static_cast<std::uint32_t>(given_.size()); at < hits_.size(); ++at) {
      given_.insert(hits_[at].item);
    }
    if (given_.contains(hit.item)) return;
    const auto count = static_cast<float>(hits_.size());
    const float score = count == 0 ? 1 : hits_[hits_.size() - 1].score * count / (count + 1);
    hits_.push(hit.item, score, hit.cause, hit.group, hit.member);
  }

 private:
  fp::Hits& hits_;
  std::unordered_set<std::uint32_t> given_;
};

}  // namespace footpath::blend
