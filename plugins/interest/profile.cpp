#include "profile.hpp"

#include <algorithm>
#include <cstring>
#include <string>

namespace interest {
namespace {

// A registration is read on every query, so only its start counts.
constexpr std::size_t kRegistrationBytes = 8 << 10;

// The lower layer's terms under each class.
std::vector<Vector> terms_by_class(const Vector& terms, const Lexicon& lexicon) {
  std::vector<Vector> classes(lexicon.vocabulary().class_count());
  for (std::size_t at = 0; at < terms.size(); ++at) {
    classes[lexicon[terms.columns[at]].term_class].add(terms.columns[at], terms.values[at]);
  }
  return classes;
}

}  // namespace

Profile::Profile(const Catalogue& catalogue)
    : catalogue_(catalogue),
      lexicon_(catalogue.analyzer, catalogue.vocabulary),
      history_(catalogue.settings, lexicon_) {}

Profile::Profile(const Catalogue& catalogue, const fp::Query& query, std::uint32_t session_end)
    : Profile(catalogue) {
  mute(query);
  if (query.wants_similar()) {
    add_session(query.live());
    return;
  }
  history_.read(query.profile());
  const std::uint32_t first = query.profile().empty() ? 0 : query.profiled_visits();
  for (std::uint32_t session = first; session < session_end; ++session) {
    add_session(query.visits()[session]);
  }
  set_registration(query.registration());
}

void Profile::set_registration(const char* text) {
  if (*text == '\0' || catalogue_.settings.registration_reads == 0) return;
  registration_ =
      lexicon_.count_terms({std::string(text, strnlen(text, kRegistrationBytes)).c_str()});
  weigh_search(registration_, lexicon_, catalogue_.settings);
}

void Profile::add_session(const fp::Session& session, std::size_t max_events) {
  std::vector<Vector> searches;
  for (const char* text :
       session.searches().last(std::min(max_events, session.searches().size()))) {
    Vector& search = searches.emplace_back(lexicon_.count_terms({text}));
    weigh_search(search, lexicon_, catalogue_.settings);
  }
  fp::Scores sums(lexicon_.size());
  std::size_t reads = 0;
  float total_weight = 0;
  const auto add = [&](Row terms, float weight) {
    if (terms.empty()) return;
    sums.add(terms, weight);
    total_weight += weight;
    ++reads;
  };
  const fp::Items items = session.last(max_events);
  const auto weights = session.weights().last(items.size());
  for (std::size_t at = 0; at < items.size(); ++at) {
    add(catalogue_.documents[items[at]], weights[at]);
  }
  for (const Vector& search : searches) add(search.row(), 1);
  Vector mean = collect(sums);
  for (float& value : mean.values) value /= total_weight;
  history_.append(std::move(mean), reads);
}

Vector Profile::lower_layer(float recency) const {
  const Settings& settings = catalogue_.settings;
  // The registration is the row before the first session, until rule 2 would drop it.
  const bool registered = !registration_.empty() && history_.size() < settings.max_visits;
  const auto row_count = static_cast<float>(history_.size() + (registered ? 1 : 0));
  const float total = row_count * (row_count + 1) / 2;
  fp::Scores interests(lexicon_.size());
  float t = 0;
  const auto next_weight = [&] { return raised(++t / total, recency); };
  if (registered) {
    const float fading = settings.registration_reads /
                         (settings.registration_reads + static_cast<float>(history_.reads()));
    interests.add(registration_.row(), fading * next_weight());
  }
  for (std::size_t session = 0; session < history_.size(); ++session) {
    interests.add(history_[session], next_weight());
  }
  return collect(interests);
}

Layers Profile::layers(float recency) const {
  const Settings& settings = catalogue_.settings;
  Layers layers{lower_layer(recency), {}};
  layers.terms.filter([&](std::uint32_t term, float interest) {
    return std::isfinite(interest) && !is_muted_term(term) &&
           !is_muted_class(lexicon_[term].term_class);
  });
  const std::uint32_t class_count = catalogue_.vocabulary.class_count();
  fp::Scores sums(class_count);
  std::vector<std::uint32_t> sizes(class_count);
  for (std::size_t at = 0; at < layers.terms.size(); ++at) {
    const std::uint32_t index = lexicon_[layers.terms.columns[at]].term_class;
    sums.add(index, layers.terms.values[at]);
    ++sizes[index];
  }
  layers.classes = collect(sums);
  keep_heaviest(layers.classes, settings.max_classes);  // rule 5

  // Rule 6: a term stays if it ranks above its class's floor, which in a dropped class none does.
  std::vector<fp::Ranked> floors(class_count, {0, INFINITY});
  for (const std::uint32_t index : layers.classes.columns) {
    floors[index] = {};
    if (sizes[index] <= settings.max_class_terms) continue;
    Vector own = layers.terms;
    own.filter([&](std::uint32_t term, float) { return lexicon_[term].term_class == index; });
    floors[index] = heaviest(own.row(), settings.max_class_terms + 1).back();
  }
  layers.terms.filter([&](std::uint32_t term, float interest) {
    return fp::Ranked(term, interest) > floors[lexicon_[term].term_class];
  });
  return layers;
}

void Profile::describe(fp::Json& json) const {
  const Layers both = layers();
  const std::vector<Vector> terms = terms_by_class(both.terms, lexicon_);
  json.begin_object().key("classes").begin_array();
  for (const fp::Ranked ranked : heaviest(both.classes.row(), SIZE_MAX)) {
    json.begin_object().field("name", catalogue_.vocabulary.class_name(ranked.item()));
    json.field("interest", ranked.score()).key("terms").begin_array();
    for (const fp::Ranked term : heaviest(terms[ranked.item()].row(), SIZE_MAX)) {
      json.begin_object().field("term", lexicon_[term.item()].word);
      json.field("interest", term.score()).end_object();
    }
    json.end_array().end_object();
  }
  json.end_array().end_object();
}

void Profile::mute(const fp::Query& query) {
  for (const char* text : query.muted_terms()) {
    if (const std::uint32_t shown = catalogue_.vocabulary.find_word(text); shown != FP_NONE) {
      muted_terms_.push_back(shown);
      continue;
    }
    const Vector terms = lexicon_.count_terms({text});
    muted_terms_.insert(muted_terms_.end(), terms.columns.begin(), terms.columns.end());
  }
  for (const char* name : query.muted_classes()) muted_classes_.push_back(class_called(name));
  std::sort(muted_terms_.begin(), muted_terms_.end());
  std::sort(muted_classes_.begin(), muted_classes_.end());
}

// A refit renames learned classes. An old name then means the class that holds most of its words.
std::uint32_t Profile::class_called(const char* name) {
  const Vocabulary& vocabulary = catalogue_.vocabulary;
  const std::uint32_t exact = vocabulary.find_class(name);
  if (exact != FP_NONE || !vocabulary.classes_are_learned()) return exact;
  Vector words = lexicon_.count_terms({name});
  // The leading word settles a tie.
  const std::string_view whole = name;
  const std::uint32_t leading = lexicon_.term_of(whole.substr(0, whole.find(',')));
  words.add(leading, 0.5F);
  const std::uint32_t successor = vocabulary.main_class(words.row());
  return successor == kOtherClass ? FP_NONE : successor;
}

bool Profile::is_muted_term(std::uint32_t term) const {
  return std::binary_search(muted_terms_.begin(), muted_terms_.end(), term);
}

bool Profile::is_muted_class(std::uint32_t index) const {
  return std::binary_search(muted_classes_.begin(), muted_classes_.end(), index);
}

bool Profile::is_muted_item(Row document) const {
  const auto muted = [&](std::uint32_t term) { return is_muted_term(term); };
  return (!muted_terms_.empty() &&
          std::any_of(document.columns.begin(), document.columns.end(), muted)) ||
         (!muted_classes_.empty() && is_muted_class(catalogue_.vocabulary.main_class(document)));
}

}  // namespace interest
