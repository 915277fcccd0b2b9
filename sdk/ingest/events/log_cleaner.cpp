#include "ingest/events/log_cleaner.hpp"

#include <xxhash.h>

#include <array>
#include <cstring>

#include "error/limits.hpp"
#include "ingest/values/numbers.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

constexpr const char* unreadable_time = "its time cannot be read";

bool is_logged(std::string_view field) {
  return field.size() > 1 || (field.size() == 1 && field[0] != '-');
}

// 0 where a request got none; -1 if it is no status.
FOOTPATH_PER_LINE int status_of(const Row& row, const LogHabits& habits) {
  if (!row.has(Field::status)) return habits.has_statuses() ? 0 : 200;
  const std::string_view text = row[Field::status];
  if (const auto status = parse_status(text)) return *status;
  return !is_logged(text) || text == "0" ? 0 : -1;
}

// For two times like 05/Mar/2024:10:00:00 +0000 that differ only in their seconds.
FOOTPATH_PER_LINE std::optional<int> seconds_later(std::string_view earlier,
                                                   std::string_view time) {
  constexpr std::size_t at = std::string_view("05/Mar/2024:10:00:").size();
  if (time.size() != at + 8 || earlier.size() != at + 8 || time[11] != ':' || time[at - 1] != ':' ||
      time[at + 2] != ' ' || std::memcmp(time.data(), earlier.data(), at) != 0 ||
      std::memcmp(&time[at + 2], &earlier[at + 2], 6) != 0 || !is_digit(time[at]) ||
      !is_digit(time[at + 1]) || time[at] > '5') {
    return std::nullopt;
  }
  return (time[at] - earlier[at]) * 10 + (time[at + 1] - earlier[at + 1]);
}

std::string_view without_protocol(std::string_view target) {
  // "HTTP/1.1", "HTTP/2.0", "HTTP/2" or "HTTP/V1.0"; requests of the first years have none.
  for (const std::size_t size : {9U, 7U, 10U}) {
    if (target.size() >= size && target.substr(target.size() - size).starts_with(" HTTP/")) {
      return target.substr(0, target.size() - size);
    }
  }
  return target;
}

std::string_view cookie_value(std::string_view cookies, std::string_view wanted) {
  while (!cookies.empty()) {
    std::string_view cookie = trimmed(take_until(cookies, ';'));
    if (take_until(cookie, '=') == wanted) return cookie;
  }
  return {};
}

// Where most links from outside come from. Browsers send only their front page, which without this
// would pass for the site's own.
FOOTPATH_PER_LINE bool is_search_or_social(std::string_view host) {
  constexpr std::array<std::string_view, 22> names{
      "google",      "bing",      "duckduckgo", "yahoo",     "yandex",    "baidu",
      "ecosia",      "brave",     "naver",      "qwant",     "facebook",  "instagram",
      "twitter",     "linkedin",  "reddit",     "youtube",   "pinterest", "tiktok",
      "ycombinator", "wikipedia", "chatgpt",    "perplexity"};
  if (host == "t.co" || host == "x.com") return true;
  while (!host.empty()) {
    if (std::ranges::count(names, take_until(host, '.')) > 0) return true;
  }
  return false;
}

std::optional<std::uint64_t> router_origin_in(std::string_view query) {
  if (query.find("_rsc") == npos) return std::nullopt;
  while (!query.empty()) {
    const urls::Parameter parameter = urls::take_parameter(query);
    if (parameter.name == "_rsc") return XXH3_64bits(parameter.text.data(), parameter.text.size());
  }
  return std::nullopt;
}

}  // namespace

// A line's time is nearly always that of the line before, or else in the same minute.
bool LogCleaner::read_time(const Row& row) {
  const std::string_view text = row.time_text(field_);
  if (const auto later = last_time_ ? seconds_later(last_time_text_, text) : std::nullopt) {
    time_ = *last_time_ + *later * std::int64_t{1000};
    return true;
  }
  read_new_time(text);
  time_ = last_time_.value_or(0);
  return last_time_.has_value();
}

// What few lines need is not inlined into the functions that all pass through.
[[gnu::noinline]] void LogCleaner::read_new_time(std::string_view text) {
  if (text == last_time_text_) return;
  last_time_ = times_.read(text);
  last_time_text_ = text;
}

[[gnu::noinline]] FOOTPATH_PER_LINE const char* LogCleaner::take(const Row& row, Harvest& harvest) {
  if (!read_time(row)) return unreadable_time;
  const int status = status_of(row, habits_);
  if (status < 0) return "its status is not a number of three digits";
  escapes_ = habits_.is_percent_escaped() ? Escapes::percent : row.escapes;
  const Request request = request_of(row);
  const Target target{.is_get = same_letters(request.method, "GET"),
                      .is_asset = rules_.urls.is_asset(request.url.path)};
  return take_request(row, target, status, harvest);
}

FOOTPATH_PER_LINE const char* LogCleaner::take(const Row& row, const PlainRequest& request,
                                               Harvest& harvest) {
  if (habits_.is_percent_escaped()) return take(row, harvest);
  if (!read_time(row)) return unreadable_time;
  escapes_ = row.escapes;
  const Target target{.is_get = true, .is_asset = rules_.urls.has_asset_name(request.path)};
  return take_request(row, target, request.status, harvest);
}

const char* LogCleaner::take_request(const Row& row, Target target, int status, Harvest& harvest) {
  const bool served = (status >= 200 && status < 300) || status == 304;
  if (!target.is_get) {
    harvest.tally.skip(Skip::method);
  } else if (!served) {
    harvest.tally.skip(Skip::status);
    if ((status == 404 || status == 410) && !target.is_asset) take_page(row, status, harvest);
  } else if (target.is_asset) {
    harvest.tally.skip(Skip::asset);
  } else {
    return take_page(row, status, harvest);
  }
  return nullptr;
}

// The key must have all that request_of() makes a URL from.
const LogCleaner::Page& LogCleaner::page_of(const Row& row) {
  const auto form = static_cast<std::uint16_t>(static_cast<unsigned>(escapes_) << 1U |
                                               (row.path_is_decoded ? 1U : 0U));
  const auto fill = [&](Page& page) { read_page(row, page); };
  if (is_logged(row[Field::request])) return pages_.find(row[Field::request], form, fill);
  return pages_.find({row[Field::url], row[Field::path], row[Field::query]}, form, fill);
}

[[gnu::noinline]] void LogCleaner::read_page(const Row& row, Page& page) {
  const urls::Url url = request_of(row).url;
  page.host = url.host;
  page.item = rules_.urls.item(url, item_);
  page.is_kept = rules_.urls.keeps_item(page.item);
  page.router_origin = router_origin_in(url.query);
}

[[gnu::noinline]] FOOTPATH_PER_LINE LogCleaner::Request LogCleaner::request_of(const Row& row) {
  // In a URL, IIS leaves a + as it is.
  const Escapes escapes = escapes_ == Escapes::plus_for_space ? Escapes::none : escapes_;
  std::string_view method = row.has(Field::method) ? row[Field::method] : "GET";
  if (is_logged(row[Field::request])) {
    std::string_view target = unescaped(row[Field::request], escapes, url_);
    if (!target.starts_with('/')) method = take_until(target, ' ');
    target = trimmed(without_protocol(trimmed(target)));
    return {target.empty() ? std::string_view() : method, urls::split_url(target)};
  }
  std::string_view query =
      is_logged(row[Field::query]) ? unescaped(row[Field::query], escapes, query_) : "";
  if (query.starts_with('?')) query.remove_prefix(1);
  const bool has_url = is_logged(row[Field::url]);
  const std::string_view target = unescaped(row[has_url ? Field::url : Field::path], escapes, url_);
  urls::Url url = has_url ? urls::split_url(target) : url_of_path(row, target, query);
  if (url.query.empty()) url.query = query;
  return {is_logged(target) ? method : std::string_view(), url};
}

// In a decoded path, ?, # and % are characters like any other.
[[gnu::noinline]] urls::Url LogCleaner::url_of_path(const Row& row, std::string_view path,
                                                    std::string_view query) {
  if (path.starts_with('/') && path.find('%') == npos && path.find('?') == npos)
    return {.path = path};
  PathForm form = row.path_is_decoded ? PathForm::decoded : form_of_path(path, query);
  if (form == PathForm::open && habits_.has_decoded_paths()) form = PathForm::decoded;
  // CloudFront logs the path as it was sent.
  if (form != PathForm::decoded || escapes_ == Escapes::percent) return urls::split_url(path);
  if (path.find('%') == npos) return {.path = path};
  path_.clear();
  for (const char c : path) path_.append(1, c).append(c == '%' ? "25" : "");
  return {.path = path_};
}

[[gnu::noinline]] FOOTPATH_PER_LINE const char* LogCleaner::take_page(const Row& row, int status,
                                                                      Harvest& harvest) {
  const bool missing = status >= 400;
  const Agent agent = agent_of(row);
  // Scanners ask for pages that never were, and some sites answer robots with 404.
  if (agent.is_robot && status != 410) {
    if (!missing) harvest.tally.skip(Skip::robot);
    return nullptr;
  }
  const Page& page = page_of(row);
  const std::string_view host =
      page.host.empty() && is_logged(row[Field::host]) ? row[Field::host] : page.host;
  Host& site = host.empty() ? no_host_ : host_of(host);
  std::string_view item = page.item;
  if (!site.is_kept || !page.is_kept) {
    if (!missing) harvest.tally.skip(Skip::filtered);
    return nullptr;
  }
  if (!site.origin.empty()) item = id_.assign(site.origin).append(item);
  if (item.size() > max_id_bytes) return "its URL is longer than 8 KiB";
  if (missing) {
    harvest.missing_names += item;
    harvest.missing.emplace_back(item.size(), time_);
    return nullptr;
  }
  FoundEvent event{.user = visitor_of(row, agent, harvest.tally), .item = item, .from_log = true};
  if (event.user.empty()) return "it names no client";
  event.values.time = time_;
  event.values.bytes = parse_size(row[Field::bytes]);
  event.values.referrer = referrer_mark(row, host);
  if (page.router_origin) router_fetches_.push_back({harvest.entries.size(), *page.router_origin});
  harvest.add(event);
  count_view(site, item, harvest.hosts);
  if (host.empty() && rules_.urls.limits_hosts()) ++harvest.tally.hostless;
  return nullptr;
}

LogCleaner::Agent LogCleaner::agent_of(const Row& row) {
  const std::string_view logged = row[Field::agent];
  if (!is_logged(logged)) return {};
  const std::uint64_t key =
      XXH3_64bits_withSeed(logged.data(), logged.size(), static_cast<std::uint64_t>(escapes_));
  if (const auto found = agents_.find(key); found != agents_.end()) return found->second;
  constexpr std::size_t max_agents = 1 << 16;
  if (agents_.size() == max_agents) agents_.clear();
  return agents_[key] = read_agent(logged);
}

[[gnu::noinline]] LogCleaner::Agent LogCleaner::read_agent(std::string_view logged) {
  std::string agent(unescaped(logged, escapes_, field_));
  // CloudFront's older logs encode it twice.
  if (escapes_ == Escapes::percent && agent.find(' ') == npos)
    agent = std::string(unescaped(agent, escapes_, field_));
  return {rules_.agent_digest(agent), rules_.is_robot(agent)};
}

[[gnu::noinline]] LogCleaner::Host& LogCleaner::host_of(std::string_view logged) {
  const std::uint64_t key = XXH3_64bits(logged.data(), logged.size());
  if (const auto found = hosts_.find(key); found != hosts_.end()) return found.value();
  constexpr std::size_t max_hosts = 4096;
  if (hosts_.size() == max_hosts) hosts_.clear();
  const std::string_view bare = urls::bare_host(logged);
  const bool is_named = urls::is_host_name(bare) && !urls::is_ip_address(bare);
  return hosts_[key] = {.name = is_named ? lowered(bare) : "",
                        .origin = rules_.urls.origin(logged),
                        .is_kept = rules_.urls.keeps_host(logged)};
}

void LogCleaner::count_view(Host& host, std::string_view item, HostViews& hosts) {
  if (host.name.empty()) {
    ++hosts.unnamed;
    return;
  }
  if (host.place >= hosts.names.size() || hosts.names[host.place] != host.name) {
    host.place = static_cast<std::uint32_t>(hosts.names.size());
    hosts.names.push_back(host.name);
  }
  hosts.views.push_back({host.place, XXH3_64bits(item.data(), item.size())});
}

std::string_view LogCleaner::visitor_of(const Row& row, const Agent& agent, Tally& tally) {
  const auto hashed = [&](std::string_view name, std::uint64_t digest) {
    visitor_ = rules_.visitor(name, digest);
    return std::string_view(visitor_.data(), visitor_.size());
  };
  const auto by_address = [&](std::string_view address) {
    if (urls::is_private_address(address)) tally.count_private_address(address);
    return hashed(address, agent.digest);
  };
  const bool has_address = row.has(Field::address) || row.has(Field::forwarded_for);
  if ((rules_.by_user || !has_address) && is_logged(row[Field::user])) {
    const std::string_view user = unescaped(row[Field::user], escapes_, field_);
    if (user.size() <= max_id_bytes && is_text(user)) return user;
  }
  if (!rules_.cookie.empty()) {
    // A cookie may be a secret, so it is hashed too.
    const std::string_view value =
        cookie_value(unescaped(row[Field::cookie], escapes_, field_), rules_.cookie);
    if (is_logged(value)) return hashed(value, 0);
  }
  if (is_logged(row[Field::forwarded_for])) {
    std::string_view list = unescaped(row[Field::forwarded_for], escapes_, field_);
    const std::string_view first = trimmed(take_until(list, ','));
    // The field may hold "unknown", or in a Combined log be another field altogether.
    if (urls::is_ip_address(first)) return by_address(first);
  }
  // Some proxies log all of X-Forwarded-For as the client.
  std::string_view client = row[Field::address];
  if (row.line_format == nullptr) client = trimmed(client.substr(0, client.find(',')));
  return client.empty() ? std::string_view() : by_address(client);
}

std::uint32_t LogCleaner::referrer_mark(const Row& row, std::string_view host) {
  const std::string_view referrer = row[Field::referrer];
  if (!is_logged(referrer)) return 0;
  const auto form = static_cast<std::uint16_t>(escapes_);
  const auto fill = [&](std::uint32_t& mark) { mark = mark_of(referrer, host); };
  return host.empty() ? referrers_.find(referrer, form, fill)
                      : referrers_.find({referrer, host}, form, fill);
}

[[gnu::noinline]] std::uint32_t LogCleaner::mark_of(std::string_view referrer,
                                                    std::string_view host) {
  const Escapes escapes = escapes_ == Escapes::plus_for_space ? Escapes::none : escapes_;
  const urls::Url from = urls::split_url(unescaped(referrer, escapes, field_));
  const std::string origin = rules_.urls.origin(from.host.empty() ? host : from.host);
  bool is_ours = false;
  if (from.host.empty()) {
    is_ours = from.path.starts_with('/');
  } else if (rules_.urls.limits_hosts()) {
    is_ours = rules_.urls.keeps_host(from.host);
  } else {
    is_ours = !origin.empty() || (host.empty() ? !is_search_or_social(from.host)
                                               : rules_.urls.are_one_site(from.host, host));
  }
  if (!is_ours) return 0;
  const std::string_view item = rules_.urls.item(from, item_);
  return origin.empty() ? store::page_mark(item) : store::page_mark(origin + std::string(item));
}

}  // namespace footpath::ingest
