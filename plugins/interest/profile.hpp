// One user's interests: from sessions to the history, and from the history to the two layers.
#pragma once

#include <cstdint>
#include <footpath/data.hpp>
#include <footpath/json_writer.hpp>
#include <vector>

#include "catalogue.hpp"
#include "history.hpp"
#include "lexicon.hpp"
#include "vectors.hpp"

namespace interest {

// Interests, in order of term and of class.
struct Layers {
  Vector terms;
  Vector classes;
};

class Profile {
 public:
  explicit Profile(const Catalogue& catalogue);
  // The stored profile, and the query's registration, mutes and sessions before `session_end`.
  Profile(const Catalogue& catalogue, const fp::Query& query, std::uint32_t session_end);

  // Its members refer to each other.
  Profile(const Profile&) = delete;
  Profile& operator=(const Profile&) = delete;
  ~Profile() = default;

  void set_registration(const char* text);
  // Counts the session's newest `max_events` events.
  void add_session(const fp::Session& session, std::size_t max_events = SIZE_MAX);

  [[nodiscard]] const Lexicon& lexicon() const { return lexicon_; }
  [[nodiscard]] const History& history() const { return history_; }

  // After rules 5 and 6, and without what is muted. Row t weighs L(t) to the power `recency`.
  [[nodiscard]] Layers layers(float recency = 1) const;
  void describe(fp::Json& json) const;

  // Whether a document has a muted primary term, or is mainly of a muted class.
  [[nodiscard]] bool is_muted_item(Row document) const;

 private:
  void mute(const fp::Query& query);
  [[nodiscard]] std::uint32_t class_called(const char* name);
  [[nodiscard]] bool is_muted_term(std::uint32_t term) const;
  [[nodiscard]] bool is_muted_class(std::uint32_t index) const;
  [[nodiscard]] Vector lower_layer(float recency) const;

  const Catalogue& catalogue_;
  Lexicon lexicon_;
  History history_;
  Vector registration_;
  std::vector<std::uint32_t> muted_terms_;    // ascending
  std::vector<std::uint32_t> muted_classes_;  // ascending
};

}  // namespace interest
