// Decides which of a log's requests are page views, and names their pages and visitors.
#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ingest/events/harvest.hpp"
#include "ingest/events/log_habits.hpp"
#include "ingest/events/memo.hpp"
#include "ingest/events/prefetches.hpp"
#include "ingest/formats/plain_line.hpp"
#include "ingest/formats/row.hpp"
#include "ingest/values/times.hpp"
#include "urls/site_rules.hpp"

namespace footpath::ingest {

// Serves one thread.
class LogCleaner {
 public:
  LogCleaner(const urls::SiteRules& rules, const TimeReader& times, const LogHabits& habits)
      : rules_(rules), times_(times), habits_(habits) {}

  // Adds the row to the harvest or to its counts. Returns why it is malformed, or null.
  const char* take(const Row& row, Harvest& harvest);
  const char* take(const Row& row, const PlainRequest& request, Harvest& harvest);

  // Those among the views since the last call.
  std::vector<RouterFetch> take_router_fetches() { return std::exchange(router_fetches_, {}); }

 private:
  struct Agent {
    std::uint64_t digest = 0;
    bool is_robot = false;
  };
  struct Host {
    std::string name;    // as HostViews has it; empty for none, an address or junk
    std::string origin;  // what its pages' ids begin with
    bool is_kept = true;
    std::uint32_t place = 0;  // among the names of the last harvest that had it
  };
  struct Request {
    std::string_view method;
    urls::Url url;
  };
  struct Page {
    std::string host;  // if the URL names one
    std::string item;  // without the origin
    bool is_kept = true;
    std::optional<std::uint64_t> router_origin;  // as in RouterFetch
  };
  // What a request asks for, whoever makes it.
  struct Target {
    bool is_get = false;
    bool is_asset = false;
  };

  bool read_time(const Row& row);
  void read_new_time(std::string_view text);
  const char* take_request(const Row& row, Target target, int status, Harvest& harvest);
  const Page& page_of(const Row& row);
  void read_page(const Row& row, Page& page);
  Request request_of(const Row& row);
  urls::Url url_of_path(const Row& row, std::string_view path, std::string_view query);
  const char* take_page(const Row& row, int status, Harvest& harvest);
  Agent agent_of(const Row& row);
  Agent read_agent(std::string_view logged);
  Host& host_of(std::string_view logged);
  static void count_view(Host& host, std::string_view item, HostViews& hosts);
  std::string_view visitor_of(const Row& row, const Agent& agent, Tally& tally);
  std::uint32_t referrer_mark(const Row& row, std::string_view host);
  std::uint32_t mark_of(std::string_view referrer, std::string_view host);

  const urls::SiteRules& rules_;
  const TimeReader& times_;
  const LogHabits& habits_;
  Escapes escapes_ = Escapes::none;              // of the line at hand
  std::int64_t time_ = 0;                        // likewise
  tsl::robin_map<std::uint64_t, Agent> agents_;  // by a hash of the text as it is logged
  tsl::robin_map<std::uint64_t, Host> hosts_;    // likewise
  Host no_host_;
  Memo<Page> pages_;
  Memo<std::uint32_t> referrers_;
  urls::VisitorId visitor_{};
  std::vector<RouterFetch> router_fetches_;
  std::string last_time_text_;  // the last that was read in full
  std::optional<std::int64_t> last_time_;
  // Room for what had to be rewritten.
  std::string url_;
  std::string path_;
  std::string query_;
  std::string id_;
  std::string item_;
  std::string field_;
};

}  // namespace footpath::ingest
