#include "ingest/events/event_rows.hpp"

#include <cmath>
#include <limits>

#include "error/limits.hpp"
#include "ingest/values/numbers.hpp"
#include "sessions/event_types.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

constexpr const char* not_utf8 = "it is not UTF-8 text; see the option encoding (--encoding)";
constexpr const char* no_item = "it has no item";

std::string_view unless_blank(std::string_view id) {
  return trimmed(id).empty() ? id.substr(0, 0) : id;
}

bool is_url(std::string_view id) { return id.starts_with('/') || id.find("://") != npos; }

// A column of numbers, and what becomes of its cells.
struct NumberField {
  Field field;
  float store::Event::* place;
  float zero;  // what is stored for a 0
  double largest;
  const char* unreadable;
  const char* too_large;

  const char* read(const Row& row, DecimalMark mark, store::Event& event) const {
    const std::string_view text = trimmed(row[field]);
    if (is_missing(text)) return nullptr;
    const auto number = parse_amount(text, mark);
    if (!number) return unreadable;
    if (std::abs(*number) > largest) return too_large;
    event.*place = static_cast<float>(*number) == 0 ? zero : static_cast<float>(*number);
    return nullptr;
  }
};

constexpr NumberField weight_field{Field::weight,
                                   &store::Event::weight,
                                   store::zero_weight,
                                   max_weight,
                                   "its weight is not a number, or could be two, as 1,234 could",
                                   "its weight is beyond a million"};
constexpr NumberField rating_field{
    Field::rating,
    &store::Event::rating,
    store::zero_rating,
    max_weight,
    "its rating is not a number, or could be two, as 1,234 could (--columns rating= leaves it out)",
    "its rating is beyond a million (--columns rating= leaves it out)"};
constexpr NumberField rated_value_field{
    Field::value,
    &store::Event::rating,
    store::zero_rating,
    max_weight,
    "its rating is not a number, or could be two, as 1,234 could (--columns value= leaves it out)",
    "its rating is beyond a million (--columns value= leaves it out)"};
constexpr NumberField quantity_field{
    Field::quantity,
    &store::Event::quantity,
    0,
    std::numeric_limits<float>::max(),
    "its quantity is not a number, or could be two, as 1,234 could (--columns quantity= leaves it "
    "out)",
    "its quantity is too large (--columns quantity= leaves it out)"};

// Shows `read` the row as it is for each item, up to the first problem. Objects that turn out to
// name no item are one only if all do.
template <class Read>
const char* for_each_in_basket(const Row& row, const Read& read) {
  Row blank = row;
  blank.basket.clear();
  for (const auto& [field, value] : row.basket) blank.set(field, "");
  Row one = blank;
  const char* outcome = no_item;
  for (const auto& [field, value] : row.basket) {
    one.set(field, value);
    if (field != Field::none) continue;
    const char* problem = read(one);
    if (problem != nullptr && problem != no_item) return problem;
    if (problem == nullptr) outcome = nullptr;
    one = blank;
  }
  return outcome;
}

}  // namespace

const char* text_problem(std::string_view text) {
  if (is_text(text)) return nullptr;
  return text.find('\0') != npos ? "it holds a zero byte, as UTF-16 does (--encoding)" : not_utf8;
}

const char* id_problem(std::string_view id) {
  if (id.size() > max_id_bytes) return "an id or a search is longer than 8 KiB";
  return text_problem(id);
}

// Under another type it may be a price, or the share of a film that was watched.
bool has_rated_value(const Row& row) {
  return row.has(Field::value) && is_missing(trimmed(row[Field::rating])) &&
         sessions::main_name(row[Field::type]) == "rating";
}

const char* read_event(const Row& row, const Habits& habits, const urls::SecretFilter& secrets,
                       std::string& buffer, std::string& page, FoundEvent& event) {
  static_assert(max_search_bytes == max_id_bytes);
  event = {.user = unless_blank(row[Field::user]),
           .item = unless_blank(row[Field::item]),
           .type = trimmed(row[Field::type]),
           .from_log = row[Field::log] == "true",
           .request = row[Field::request]};
  if (event.user.empty()) event.user = unless_blank(row[Field::anonymous]);
  if (habits.layout.is_placeholder(event.item)) event.item = "";
  if (row[Field::inferred] != "true" || event.user.empty())
    event.session = unless_blank(row[Field::session]);
  // Beside an item, a column of text is more likely a review than a search.
  const bool is_search = event.item.empty() || event.type == "search";
  event.text = unless_blank(row[is_search ? Field::text : Field::query]);
  if (event.item.empty() && event.text.empty()) return no_item;
  if (event.user.empty() && event.session.empty()) return "it has neither user nor session";
  if (event.item.empty() && event.type.empty()) event.type = "search";

  const std::string_view time = row.time_text(buffer);
  event.timed = row[Field::untimed] != "true" && (habits.timed || !is_missing(time)) &&
                !habits.layout.is_placeholder(time);
  if (event.timed) {
    const auto instant = habits.times.read(time);
    if (!instant) return time.empty() ? "it has no time" : "its time cannot be read";
    event.values.time = *instant;
  }
  for (const auto& [number, is_read] : {std::pair{&weight_field, true},
                                        {&rating_field, habits.reads_ratings},
                                        {&quantity_field, habits.reads_quantities}}) {
    if (!is_read || !row.has(number->field)) continue;
    if (const char* problem = number->read(row, habits.decimal_mark, event.values)) return problem;
  }
  if (has_rated_value(row)) {
    if (const char* problem = rated_value_field.read(row, habits.decimal_mark, event.values))
      return problem;
  }
  if (event.type.empty() && event.values.quantity != 0)
    event.type = event.values.quantity > 0 ? "purchase" : "return";
  // An order line for none of the item.
  if (event.type.empty() && habits.reads_quantities && !is_missing(trimmed(row[Field::quantity])) &&
      event.values.weight == 0 && event.values.rating == 0) {
    event.values.weight = store::zero_weight;
  }
  for (const std::string_view id :
       {event.user, event.session, event.item, event.type, event.text}) {
    if (const char* problem = id_problem(id)) return problem;
  }
  if (event.from_log || (habits.items_are_urls && is_url(event.item))) {
    page = secrets.url_without(event.item);
    event.item = page.empty() && !event.item.empty() ? std::string_view("/") : page;
  }
  if (const std::string_view from = row[Field::referrer]; !from.empty()) {
    event.values.referrer =
        store::page_mark(event.from_log ? secrets.url_without(from) : std::string(from));
  }
  event.values.bytes = parse_size(row[Field::bytes]);
  return nullptr;
}

const char* take_event(const Row& row, const Habits& habits, const urls::SecretFilter& secrets,
                       std::string& buffer, Harvest& harvest) {
  std::string page;
  FoundEvent event;
  const char* problem = nullptr;
  if (row.basket.empty()) {
    problem = read_event(row, habits, secrets, buffer, page, event);
    if (problem == nullptr) harvest.add(event);
  } else {
    // A line is taken whole or not at all, so that it can be mended and read again.
    problem = for_each_in_basket(
        row, [&](const Row& one) { return read_event(one, habits, secrets, buffer, page, event); });
    if (problem == nullptr) {
      for_each_in_basket(row, [&](const Row& one) {
        const char* lack = read_event(one, habits, secrets, buffer, page, event);
        if (lack == nullptr) harvest.add(event);
        return lack;
      });
    }
  }
  if (problem == not_utf8) ++harvest.tally.not_utf8;
  if (problem != no_item || !habits.layout.has_other_events) return problem;
  harvest.tally.skip(Skip::no_item);
  return nullptr;
}

}  // namespace footpath::ingest
