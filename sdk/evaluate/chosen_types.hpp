// Shows a model that was fitted on some event types those alone, as serving does.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "host/view.hpp"
#include "sessions/rules.hpp"

namespace footpath::evaluate {

class ChosenTypes {
 public:
  // Without names it has all.
  ChosenTypes(const sessions::Rules& rules, std::span<const std::string> names)
      : is_all_(names.empty()) {
    const auto choice = sessions::TypeChoice::of_model(rules, names);
    for (std::uint32_t type = 0; type < rules.types.size(); ++type) {
      if (choice.has(static_cast<store::TypeId>(type))) codes_.push_back(rules.types[type].code);
    }
  }

  [[nodiscard]] bool is_all() const { return is_all_; }
  [[nodiscard]] bool has(const fp::Event& event) const {
    return is_all_ || std::ranges::count(codes_, event.type) > 0;
  }

  [[nodiscard]] fp::SessionBuilder for_fitting(fp::Sessions sessions) const {
    fp::SessionBuilder kept;
    for (const fp::Session session : sessions) {
      add(session, /*is_listed=*/false, kept);
      if (kept.has_open_session()) kept.end_session(session.user());
    }
    return kept;
  }

  // A live session that came with the query has no types, and stays whole.
  [[nodiscard]] fp::SessionBuilder for_query(const fp::Query& query) const {
    fp::SessionBuilder kept;
    for (const fp::Session session : query.visits()) {
      const bool is_live = session.index() == query.live().index();
      add(session, is_live && !session.timed() && !query.wants_next_session(), kept);
      if (kept.has_open_session() || (is_live && kept.size() == 0))
        kept.end_session(session.user());
    }
    return kept;
  }

 private:
  void add(fp::Session session, bool is_listed, fp::SessionBuilder& kept) const {
    for (std::size_t at = 0; at < session.size(); ++at) {
      if (is_listed || has(session[at])) kept.add(session[at]);
    }
  }

  bool is_all_;
  std::vector<std::uint32_t> codes_;
};

}  // namespace footpath::evaluate
