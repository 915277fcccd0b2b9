// Credits events to the impressions that led to them.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "store/impressions.hpp"
#include "store/site.hpp"

namespace footpath::engine {

// For use within write transactions, which take turns.
class Attribution {
 public:
  Attribution();
  Attribution(const Attribution&) = delete;
  Attribution& operator=(const Attribution&) = delete;
  ~Attribution();

  // `requests` are those that the block's events carry, or empty for none. Returns false if one
  // of them is not that of a stored impression.
  bool credit_live(store::Connection& db, const store::Block& block,
                   std::span<const std::string_view> requests);
  void credit_import(store::Connection& db, std::int64_t import,
                     std::span<const store::CarriedRequest> requests);

 private:
  struct Windows;
  void read_windows(store::Connection& db);
  // Returns whether the request is that of a stored impression.
  bool credit_request(store::Connection& db, const store::CarriedRequest& carried,
                      std::int64_t import);
  void credit_by_time(store::Connection& db, const store::Block& block, const store::Event& event,
                      std::int64_t import);

  std::unique_ptr<const Windows> windows_;
};

}  // namespace footpath::engine
