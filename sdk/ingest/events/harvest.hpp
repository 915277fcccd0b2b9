// The events found in one chunk, before their names have stored ids.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/events/host_census.hpp"
#include "ingest/report.hpp"
#include "store/impressions.hpp"
#include "store/records.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {

struct FoundEvent {
  std::string_view user;
  std::string_view session;
  std::string_view item;
  std::string_view type;  // empty for a view
  std::string_view text;
  store::Event values;  // time, bytes, referrer, weight, quantity and rating
  bool from_log = false;
  bool timed = true;
  std::string_view request;  // of the impression that led to it
};

struct Harvest {
  // An entry's strings lie end to end in `strings`, in this order.
  struct Entry {
    store::Event values;
    std::uint16_t owner_size;  // user, a zero byte, session, a zero byte, and the Origin bits
    std::uint16_t item_size;
    std::uint16_t type_size;
    std::uint16_t text_size;
  };
  enum Origin : std::uint8_t { from_log = 1, untimed = 2 };

  // Every string must be within its limit.
  // Inlined where a size is known to be limited, its copies would become slow string instructions.
  [[gnu::noinline]] FOOTPATH_PER_LINE void add(const FoundEvent& event) {
    const char origin =
        static_cast<char>((event.from_log ? from_log : 0) | (event.timed ? 0 : untimed));
    const std::size_t start = strings.size();
    const std::size_t owner_size = event.user.size() + event.session.size() + 3;
    strings.resize(start + owner_size + event.item.size() + event.type.size() + event.text.size());
    char* at = &strings[start];
    at += event.user.copy(at, npos) + 1;
    at += event.session.copy(at, npos) + 1;
    *at++ = origin;
    for (const std::string_view text : {event.item, event.type, event.text})
      at += text.copy(at, npos);
    const auto size = [](std::size_t bytes) { return static_cast<std::uint16_t>(bytes); };
    if (!event.request.empty())
      requests.emplace_back(entries.size(), store::parse_request(event.request));
    entries.push_back({event.values, size(owner_size), size(event.item.size()),
                       size(event.type.size()), size(event.text.size())});
    tally.keep(event.timed ? event.values.time : 0);
  }

  [[nodiscard]] std::size_t bytes() const {
    return sizeof(Harvest) + strings.capacity() + entries.capacity() * sizeof(Entry) +
           missing_names.capacity() + missing.capacity() * sizeof(missing[0]);
  }

  std::string strings;
  std::vector<Entry> entries;
  std::vector<std::pair<std::size_t, std::int64_t>> requests;  // by the place of their entries
  // Requests that got 404 or 410: the size of each name, and its time.
  std::string missing_names;
  std::vector<std::pair<std::size_t, std::int64_t>> missing;
  Tally tally;
  HostViews hosts;
};

}  // namespace footpath::ingest
