// The history matrix: one row per session, oldest first, reduced by rules 1 to 4.
#pragma once

#include <cstdint>
#include <footpath/data.hpp>
#include <vector>

#include "lexicon.hpp"
#include "settings.hpp"
#include "vectors.hpp"

namespace interest {

// Rows are sparse, so a term that is zero in every row is nowhere: that is rule 3.
class History {
 public:
  History(const Settings& settings, Lexicon& lexicon) : settings_(settings), lexicon_(lexicon) {}

  // The stored form names terms by their words, so it outlives a vocabulary and a stemmer.
  void read(fp::Bytes stored);
  void write(fp_writer out) const;

  // Appends the vector of a session with this many documents and searches, and reduces.
  void append(Vector session, std::size_t reads);

  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  Row operator[](std::size_t session) const { return rows_[session].terms.row(); }
  // Those of the sessions that were dropped too.
  [[nodiscard]] std::uint64_t reads() const { return reads_; }

 private:
  struct SessionRow {
    Vector terms;
    bool changed = true;  // since rule 1 last compared it with the others
  };

  void drop_similar_sessions();
  void drop_oldest_sessions();
  void drop_stalest_terms();

  const Settings& settings_;
  Lexicon& lexicon_;
  std::vector<SessionRow> rows_;
  std::uint64_t reads_ = 0;
};

}  // namespace interest
