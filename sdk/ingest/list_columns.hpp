// Which of an import's choices of columns hold for a list of items or users.
#pragma once

#include "ingest/bytes/source.hpp"
#include "ingest/detection/vocabulary.hpp"
#include "ingest/ingest.hpp"
#include "ingest/report.hpp"

namespace footpath::ingest {

// The list's own option, over as much of `columns` as can be meant for it.
ColumnChoices choices_for_list(const Source& source, Content content, const ImportJob& job,
                               FileReport& report);

}  // namespace footpath::ingest
