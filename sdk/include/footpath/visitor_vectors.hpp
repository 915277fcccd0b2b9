// A visitor as a vector of the time spent on each page. A visitor is a user, or a session that has
// no user.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <footpath/centroids.hpp>
#include <footpath/data.hpp>
#include <footpath/host.hpp>
#include <footpath/sparse_rows.hpp>
#include <span>
#include <string>
#include <vector>

namespace fp {

// One visitor's time per page.
class Dwells {
 public:
  void clear() { pages_.clear(); }

  // Adds the session's newest `limit` views. A view lasts until the next. Without times each lasts
  // `untimed` milliseconds, as does the last of a timed session if it is counted at all.
  void add(Session session, std::int64_t untimed, bool count_last, std::size_t limit = SIZE_MAX) {
    const Items items = session.items();
    const auto times = session.times();
    for (std::size_t at = items.size() - std::min(limit, items.size()); at < items.size(); ++at) {
      const bool timed = times[at] >= FP_FIRST_TIME;
      if (timed && at + 1 < items.size()) {
        pages_.push_back({items[at], std::max<std::int64_t>(0, times[at + 1] - times[at])});
      } else if (!timed || count_last) {
        pages_.push_back({items[at], untimed});
      }
    }
  }

  // Appends each page's seconds to the open row, in order of page. Logs round times to seconds, so
  // a page gets at least one.
  void add_seconds_to(Rows<float>& row) {
    std::ranges::sort(pages_, {}, &Page::item);
    for (std::size_t at = 0; at < pages_.size();) {
      const std::uint32_t item = pages_[at].item;
      std::int64_t total = 0;
      for (; at < pages_.size() && pages_[at].item == item; ++at) total += pages_[at].milliseconds;
      row.add(item, static_cast<float>(std::max(1.0, static_cast<double>(total) / 1000)));
    }
  }

 private:
  struct Page {
    std::uint32_t item;
    std::int64_t milliseconds;
  };
  std::vector<Page> pages_;
};

// The median time from a view to the next, in milliseconds; one second if there are no times.
inline std::int64_t typical_dwell(Sessions sessions) {
  std::vector<std::int64_t> dwells;
  for (const Session session : sessions) {
    if (!session.timed()) continue;
    const auto times = session.times();
    for (std::size_t at = 1; at < times.size(); ++at) dwells.push_back(times[at] - times[at - 1]);
  }
  if (dwells.empty()) return 1000;
  const auto middle = dwells.begin() + static_cast<std::ptrdiff_t>(dwells.size() / 2);
  std::ranges::nth_element(dwells, middle);
  return std::max<std::int64_t>(1000, *middle);
}

// Whether the plugin declares a setting. To read one that it does not fails the checks.
inline bool declares(const Host& host, const std::string& setting) {
  const char* declarations = host.raw()->plugin->settings;
  std::string json = declarations == nullptr ? "" : declarations;
  std::erase_if(json, [](unsigned char byte) { return byte <= ' '; });
  // Quotes within a string are escaped, so only a key and its value can match.
  return json.find(R"("name":")" + setting + '"') != std::string::npos;
}

// The settings "vectors", "min_pages" and "min_users", where they are declared.
struct VectorRules {
  explicit VectorRules(const Host& host)
      : raw_seconds(declares(host, "vectors") && host.text("vectors") == "seconds"),
        min_pages(declares(host, "min_pages") ? host.count("min_pages") : 0),
        min_users(declares(host, "min_users") ? host.count("min_users") : 0) {}

  // Appends the vector of the pages that keep(page) accepts to the open row, and says if any did.
  template <class Keep>
  bool add_vector(Row<float> seconds, const Keep& keep, Rows<float>& out) const {
    for (std::size_t at = 0; at < seconds.size(); ++at) {
      if (!keep(seconds.columns[at])) continue;
      const double value = seconds.values[at];
      out.add(seconds.columns[at], static_cast<float>(raw_seconds ? value : std::log1p(value)));
    }
    const std::span<float> added = std::span(out.values).subspan(out.starts.back());
    if (!raw_seconds) scale_to_unit_length(added);
    return !added.empty();
  }

  bool raw_seconds;
  std::uint32_t min_pages;
  std::uint32_t min_users;
};

struct Visitors {
  Rows<float> vectors;
  Rows<float> pages_read;            // every page that each has viewed, in the vector or not
  std::vector<std::uint32_t> users;  // FP_NONE for a session without a user
  std::uint32_t left_out = 0;
};

// Keeps visitors with `min_pages` pages, then pages with `min_users` of those visitors, then
// visitors with any page left.
inline Visitors read_visitors(const View& view, const VectorRules& rules, std::int64_t untimed,
                              const Job& job) {
  const Sessions sessions = view.sessions();
  std::vector<std::uint32_t> owners;
  std::uint32_t count = view.user_count();
  for (const Session session : sessions) {
    owners.push_back(session.user() == FP_NONE ? count++ : session.user());
  }
  const Rows<float> sessions_of = members_by_label(owners, count);
  Dwells dwells;
  const auto add_seconds = [&](std::uint32_t visitor, bool count_last, Rows<float>& out) {
    if (visitor % 16384 == 0) job.progress("reading visitors", visitor, count);
    dwells.clear();
    for (const auto index : sessions_of[visitor].columns)
      dwells.add(sessions[index], untimed, count_last);
    dwells.add_seconds_to(out);
    out.end_row();
  };

  Rows<float> seconds;
  std::vector<std::uint32_t> readers(view.item_count());
  for (std::uint32_t visitor = 0; visitor < count; ++visitor) {
    add_seconds(visitor, /*count_last=*/false, seconds);
    if (seconds[visitor].size() < rules.min_pages) continue;
    for (const std::uint32_t page : seconds[visitor].columns) ++readers[page];
  }

  Visitors visitors;
  const auto common = [&](std::uint32_t page) { return readers[page] >= rules.min_users; };
  for (std::uint32_t visitor = 0; visitor < count; ++visitor) {
    if (seconds[visitor].size() < rules.min_pages ||
        !rules.add_vector(seconds[visitor], common, visitors.vectors)) {
      visitors.left_out += sessions_of[visitor].empty() ? 0 : 1;
      continue;
    }
    visitors.vectors.end_row();
    add_seconds(visitor, /*count_last=*/true, visitors.pages_read);
    visitors.users.push_back(visitor < view.user_count() ? visitor : FP_NONE);
  }
  return visitors;
}

}  // namespace fp
