// Joins the rows of a shop's export that belong to one product.
#pragma once

#include <tsl/robin_map.h>

#include <optional>
#include <string>
#include <vector>

#include "ingest/detection/vocabulary.hpp"
#include "store/records.hpp"

namespace footpath::ingest {

// A variation and its product, by their places among the changes.
struct Variation {
  std::size_t place;
  std::size_t product;
};

// Serves one file. A product is sold out only if all its variants are.
class Variants {
 public:
  Variants(const Vocabulary& vocabulary, std::vector<store::ItemChange>& changes)
      : are_expected_(vocabulary.has_variants()),
        may_hide_(!vocabulary.leaves_out("hidden")),
        changes_(changes),
        first_(changes.size()) {}

  // Adds the change, or fills the gaps of an earlier one of that id. Returns its place.
  std::size_t add(const Row& row, store::ItemChange change);

  // Called after the last row, since a product may follow its variations.
  std::vector<Variation> finish();

 private:
  struct Offer {
    std::optional<bool> sold_out;
    std::string parent;
  };

  void mark_unavailable(std::optional<bool> is_so, store::ItemChange& change) const;

  bool are_expected_;
  bool may_hide_;
  std::vector<store::ItemChange>& changes_;
  std::size_t first_;                                  // the place of this file's first change
  std::vector<Offer> offers_;                          // for the changes from there on
  tsl::robin_map<std::string, std::size_t> places_;    // by id
  tsl::robin_map<std::string, std::size_t> products_;  // by what a variation calls them
};

}  // namespace footpath::ingest
