// Says why an item suits a user.
#pragma once

#include <footpath/json_writer.hpp>

#include "lexicon.hpp"
#include "profile.hpp"
#include "vectors.hpp"

namespace interest {

class Explainer {
 public:
  explicit Explainer(const Profile& profile);

  // Writes {"class", "terms"}: the terms that the document shares with the profile, and the class
  // in which they weigh most. If it shares none, its own leading terms stand in, from the class
  // that the user cares for most. A document with no terms gets {}.
  void explain(Row document, fp::Json& json) const;

 private:
  const Lexicon& lexicon_;
  fp::Scores term_interests_;
  fp::Scores class_interests_;
};

}  // namespace interest
