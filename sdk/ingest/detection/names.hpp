// The names that columns, JSON keys and nginx variables go by, as data.
#pragma once

#include <span>
#include <string_view>

#include "ingest/formats/row.hpp"

namespace footpath::ingest {

struct FieldNames {
  Field field;
  std::string_view key;    // in the option "columns"
  std::string_view names;  // the best first
};

std::span<const FieldNames> log_field_names();

}  // namespace footpath::ingest
