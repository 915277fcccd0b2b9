// From the rows of an event file to events.
#pragma once

#include <string>
#include <string_view>

#include "ingest/detection/detect.hpp"
#include "ingest/events/harvest.hpp"
#include "ingest/formats/row.hpp"
#include "urls/secrets.hpp"

namespace footpath::ingest {

// Why this cannot be a text, or an id; else null.
const char* text_problem(std::string_view text);
const char* id_problem(std::string_view id);

// Whether the row's Field::value is read, which it is as the rating of an event of that type.
bool has_rated_value(const Row& row);

// Why a row is malformed, or null. The event's text lies in the row, or in `page`.
const char* read_event(const Row& row, const Habits& habits, const urls::SecretFilter& secrets,
                       std::string& buffer, std::string& page, FoundEvent& event);

// Adds the row to the harvest, once for each item of its basket. Returns why it is malformed, or
// null.
const char* take_event(const Row& row, const Habits& habits, const urls::SecretFilter& secrets,
                       std::string& buffer, Harvest& harvest);

}  // namespace footpath::ingest
