// Which column of a file became which field, and which were not read.
#pragma once

#include <string>
#include <vector>

#include "ingest/bytes/source.hpp"
#include "ingest/formats/formats.hpp"
#include "ingest/report.hpp"

namespace footpath::ingest {

struct SeenColumn {
  std::string name;           // as the file spells it, or its number
  std::string example;        // the beginning of its first value
  Field field = Field::none;  // that some row took from it
};

// Those of the file's first rows, in order. None for a log whose fields have no names.
std::vector<SeenColumn> first_columns(const Source& source, const Format& format);

// Fills in the report's `columns` and `passed_over`. `is_kept` tells of a name whether it is
// read although it is no field.
void note_columns(FileReport& report, const Source& source, const Format& format,
                  const std::function<bool(std::string_view)>& is_kept = {});

}  // namespace footpath::ingest
