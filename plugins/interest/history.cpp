#include "history.hpp"

#include <algorithm>
#include <footpath/model_bytes.hpp>
#include <ranges>
#include <string>
#include <unordered_map>
#include <utility>

namespace interest {
namespace {

constexpr std::string_view kProfileFormat = "history/1";

// Lets two equal rows reach a sigma of 1, whichever way their cosine is rounded.
constexpr float kCosineSlack = 1e-5F;

}  // namespace

void History::append(Vector session, std::size_t reads) {
  if (session.empty()) return;
  reads_ += reads;
  rows_.push_back({std::move(session)});
  drop_similar_sessions();
  drop_oldest_sessions();
  drop_stalest_terms();
}

// Rule 1. Rule 4 can make old rows alike, so it is not only the newest that is compared.
void History::drop_similar_sessions() {
  std::vector<float> lengths;
  lengths.reserve(size());
  for (const SessionRow& row : rows_) lengths.push_back(length(row.terms.row()));
  std::vector<bool> dropped(size());
  for (std::size_t a = 0; a < size(); ++a) {
    if (!std::exchange(rows_[a].changed, false) || lengths[a] == 0 || size() == 1) continue;
    fp::Scores spread(lexicon_.size());
    spread.add((*this)[a], 1 / lengths[a]);
    for (std::size_t b = 0; b < size(); ++b) {
      if (b == a || lengths[b] == 0) continue;
      const float cosine = dot((*this)[b], spread) / lengths[b];
      if (cosine + kCosineSlack >= settings_.sigma) dropped[std::min(a, b)] = true;
    }
  }
  for (std::size_t at = size(); at-- > 0;) {
    if (dropped[at]) rows_.erase(rows_.begin() + static_cast<std::ptrdiff_t>(at));
  }
}

// Rule 2.
void History::drop_oldest_sessions() {
  if (size() > settings_.max_visits) {
    rows_.erase(rows_.begin(), rows_.end() - settings_.max_visits);
  }
}

// Rule 4. From the newest row back, terms are kept while there is room. Of those with equal runs
// of zeros, the lighter in their last row go first.
void History::drop_stalest_terms() {
  std::size_t entries = 0;
  for (const SessionRow& row : rows_) entries += row.terms.size();
  if (entries <= settings_.max_terms) return;
  fp::Scores kept(lexicon_.size());
  const auto is_kept = [&](std::uint32_t term, float /*weight*/) { return kept[term] > 0; };
  for (SessionRow& row : std::views::reverse(rows_)) {
    if (const std::size_t room = settings_.max_terms - kept.touched().size(); room > 0) {
      Vector last_seen_here = row.terms;
      last_seen_here.filter([&](std::uint32_t term, float /*weight*/) { return kept[term] == 0; });
      keep_heaviest(last_seen_here, room);
      for (const std::uint32_t term : last_seen_here.columns) kept.add(term, 1);
    }
    const std::size_t before = row.terms.size();
    row.terms.filter(is_kept);
    row.changed = row.changed || row.terms.size() < before;
  }
}

void History::write(fp_writer out) const {
  std::unordered_map<std::uint32_t, std::uint16_t> places;  // max_terms fits in 16 bits
  std::string words;
  std::vector<std::uint16_t> sizes;
  std::vector<std::uint8_t> changed;
  std::vector<std::uint16_t> columns;
  for (const SessionRow& row : rows_) {
    sizes.push_back(static_cast<std::uint16_t>(row.terms.size()));
    changed.push_back(row.changed ? 1 : 0);
    for (const std::uint32_t term : row.terms.columns) {
      const auto [place, is_new] = places.try_emplace(term, places.size());
      if (is_new) append_text(words, lexicon_[term].word);
      columns.push_back(place->second);
    }
  }
  fp::ModelWriter writer(out, kProfileFormat);
  writer.value(reads_);
  writer.text(words);
  writer.array(sizes);
  writer.array(changed);
  writer.array(columns);
  writer.joined_array(rows_, [](const SessionRow& row) { return row.terms.row().values; });
}

void History::read(fp::Bytes stored) {
  if (stored.empty()) return;
  fp::ModelReader reader(stored, kProfileFormat);
  reads_ = reader.value<std::uint64_t>();
  std::vector<std::uint32_t> terms;
  for (const std::string_view word : split_texts(reader.text())) {
    terms.push_back(lexicon_.term_of(word));
  }
  const auto sizes = reader.array<std::uint16_t>();
  const auto changed = reader.array<std::uint8_t>(sizes.size());
  const auto columns = reader.array<std::uint16_t>();
  const auto weights = reader.array<float>(columns.size());
  reader.finish();

  std::size_t entry = 0;
  for (std::size_t session = 0; session < sizes.size(); ++session) {
    fp::require(sizes[session] <= columns.size() - entry, "a profile is cut short");
    // Under another stemmer, two words may be one term.
    fp::Scores sums(lexicon_.size());
    for (const std::size_t end = entry + sizes[session]; entry < end; ++entry) {
      fp::require(columns[entry] < terms.size(), "a profile's term is out of range");
      if (const std::uint32_t term = terms[columns[entry]]; term != FP_NONE) {
        sums.add(term, weights[entry]);
      }
    }
    rows_.push_back({collect(sums), changed[session] != 0});
  }
  // The bounds may be tighter than those it was written under.
  drop_oldest_sessions();
  drop_stalest_terms();
}

}  // namespace interest
