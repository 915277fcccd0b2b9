// The plugin's settings. docs/reference/methods/interest.md says where each enters the model.
#pragma once

#include <cstdint>
#include <footpath/host.hpp>

namespace interest {

inline constexpr std::uint32_t kMaxClasses = 1000;

inline constexpr const char* kDeclarations = R"json([
{"name": "language", "type": "text", "default": "",
 "help": "The ISO 639-1 code that picks the stemmer, or none; by default it is detected"},
{"name": "drop_function_words", "type": "boolean", "default": true,
 "help": "Leave out the articles, prepositions and the like of the items' languages"},
{"name": "stop_words", "type": "text", "default": "",
 "help": "Further words to leave out, between commas or spaces"},
{"name": "primary_terms", "type": "integer", "default": 100, "min": 1, "max": 100000,
 "help": "The heaviest terms that are kept of a document or a search"},
{"name": "unit_length", "type": "boolean", "default": true,
 "help": "Scale each document and search to length 1; false is the published form"},
{"name": "classes", "type": "map", "default": {},
 "help": "Your own classes, each a name and its words; by default they are learned"},
{"name": "class_count", "type": "integer", "default": 0, "min": 0, "max": 1000,
 "help": "The classes to learn; 0 is the root of the number of documents, at most 64"},
{"name": "class_clusterer", "type": "text", "default": "kmeans",
 "help": "The plugin that clusters the documents, for learning classes"},
{"name": "sigma", "type": "number", "default": 0.9, "min": 0, "max": 2,
 "help": "Rule 1: of two sessions with this cosine, the older is dropped; above 1, none is"},
{"name": "max_visits", "type": "integer", "default": 30, "min": 1, "max": 1000,
 "help": "Rule 2: the sessions that a history keeps"},
{"name": "max_terms", "type": "integer", "default": 1000, "min": 1, "max": 65535,
 "help": "Rule 4: the terms that a history keeps"},
{"name": "max_classes", "type": "integer", "default": 48, "min": 1, "max": 1001,
 "help": "Rule 5: the classes that a profile keeps"},
{"name": "max_class_terms", "type": "integer", "default": 100, "min": 1, "max": 65535,
 "help": "Rule 6: the terms that a profile keeps in each class"},
{"name": "registration_reads", "type": "number", "default": 5, "min": 0, "max": 1000000,
 "help": "After this many reads, the registration text counts half; 0 ignores it"},
{"name": "match_power", "type": "number", "default": 0.5, "min": 0.1, "max": 1,
 "help": "The power of a term's frequency in matching; below 1, many terms beat one"},
{"name": "match_rarity", "type": "number", "default": 1, "min": 0, "max": 3,
 "help": "The further power of log(N / df) on the profile's side"},
{"name": "match_recency", "type": "number", "default": 0, "min": 0, "max": 1,
 "help": "The power of a session's weight L(t) in matching; at 0 all sessions count alike"},
{"name": "match_terms", "type": "integer", "default": 300, "min": 1, "max": 100000,
 "help": "The heaviest of a profile's terms that are looked up"},
{"name": "lone_term_weight", "type": "number", "default": 0.5, "min": 0.01, "max": 1,
 "help": "The weight in matching of a term that one document alone holds"},
{"name": "character_weight", "type": "number", "default": 1, "min": 0, "max": 10,
 "help": "The weight in matching of the single characters of Chinese and Japanese words"},
{"name": "class_weight", "type": "number", "default": -1, "min": -1, "max": 100,
 "help": "The weight in matching of the upper layer, where the lower has 1; -1 learns it"},
{"name": "taste_weight", "type": "number", "default": -1, "min": -1, "max": 1000,
 "help": "The weight in matching of the latent factors; -1 learns it, and 0 fits none"},
{"name": "clusterer", "type": "text", "default": "kmeans",
 "help": "The plugin that groups users by their profiles, or none"},
{"name": "groups", "type": "integer", "default": 0, "min": 0, "max": 1000,
 "help": "The groups to ask for; 0 is the root of half the users, at most 16"},
{"name": "group_items_weight", "type": "number", "default": -1, "min": -1, "max": 1000,
 "help": "The weight of the items that a group reads; -1 learns it"}
])json";

struct Settings {
  explicit Settings(const fp::Host& host)
      : primary_terms(host.count("primary_terms")),
        unit_length(host.flag("unit_length")),
        sigma(real(host, "sigma")),
        max_visits(host.count("max_visits")),
        max_terms(host.count("max_terms")),
        max_classes(host.count("max_classes")),
        max_class_terms(host.count("max_class_terms")),
        registration_reads(real(host, "registration_reads")),
        match_power(real(host, "match_power")),
        match_rarity(real(host, "match_rarity")),
        match_recency(real(host, "match_recency")),
        match_terms(host.count("match_terms")),
        lone_term_weight(real(host, "lone_term_weight")),
        character_weight(real(host, "character_weight")) {}

  std::uint32_t primary_terms;
  bool unit_length;
  float sigma;
  std::uint32_t max_visits;
  std::uint32_t max_terms;
  std::uint32_t max_classes;
  std::uint32_t max_class_terms;
  float registration_reads;
  float match_power;
  float match_rarity;
  float match_recency;
  std::uint32_t match_terms;
  float lone_term_weight;
  float character_weight;

 private:
  static float real(const fp::Host& host, const char* name) {
    return static_cast<float>(host.number(name));
  }
};

}  // namespace interest
