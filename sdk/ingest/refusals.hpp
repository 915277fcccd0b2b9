// Why a file cannot be read as it is, with the options under which it can.
#pragma once

#include <span>
#include <string_view>

#include "error/error.hpp"
#include "ingest/bytes/source.hpp"
#include "ingest/columns_read.hpp"
#include "ingest/formats/formats.hpp"
#include "ingest/report.hpp"

namespace footpath::ingest {

// Throws if a column is chosen for what is not a field. One command may read several kinds of file
// with the same choices, so a field of any kind will do.
void check_columns(const ColumnChoices& columns);

// Whether it is a field's name in any kind of file. Any other key can only leave a column out.
bool is_field_key(std::string_view key);

// The option that makes these choices, as it is typed in a shell.
std::string flag_with(Content content, ColumnChoices choices);

// What the file's columns seem to be, even if no format reads it. None if it seems to have none.
std::vector<SeenColumn> apparent_columns(const Source& source, const Vocabulary& vocabulary);

// For a file that no format for these contents reads.
Error unreadable(const Source& source, std::span<const Content> contents,
                 const ColumnChoices& choices);

// For a column that was chosen, and that the file lacks.
Error absent_column(const Source& source, const Format& format, std::string_view name);

// Throws if a file of events without times has times in a column that is not read.
void require_no_other_times(const Source& source, const Format& format, ColumnChoices choices);

// Throws if all of an analytics export was skipped for naming no item. Among other files that is
// only a warning, since a quiet day may have none.
void require_some_item(FileReport& report, const Source& source, const Format& format,
                       const ImportJob& job);

}  // namespace footpath::ingest
