// Gathers sessions owner by owner, and puts them in an order that depends on their content alone.
#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/models/numbering.hpp"
#include "host/view.hpp"
#include "sessions/sessions.hpp"

namespace footpath::engine {

// Numbers users as their first sessions are laid out.
struct UserNumbers {
  std::vector<std::uint32_t> by_owner;
  std::vector<std::uint32_t> owners;  // by user number

  std::uint32_t number(std::uint32_t owner);
};

class SessionPile {
 public:
  explicit SessionPile(const Numbering& numbering) : numbering_(numbering) {}

  // `owner` is the caller's index for a user, or FP_NONE. Give all of an owner's sessions at once.
  void add(std::uint32_t owner, std::span<const sessions::Session> sessions);

  // Drops the views of items that are in fewer sessions, and then the sessions that are too short.
  void require_support(std::size_t min_support, std::size_t min_length);

  // Frees the pile's own copy.
  [[nodiscard]] fp::SessionBuilder lay_out(UserNumbers& users) &&;

 private:
  struct Range {
    std::size_t first;
    std::size_t size;
  };

  struct Piled {
    std::int64_t start;
    Range events;
    Range searches;
    std::uint32_t owner;
    std::uint32_t batch;
  };

  [[nodiscard]] std::partial_ordering compare(Range a, Range b) const;
  [[nodiscard]] bool comes_before(const Piled& a, const Piled& b) const;

  const Numbering& numbering_;
  std::vector<fp::Event> events_;
  std::vector<std::string> searches_;
  std::vector<Piled> sessions_;
  std::vector<Range> batches_;  // each owner's events
};

}  // namespace footpath::engine
