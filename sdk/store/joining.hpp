// Keeps a log that is read every second from leaving a listed import, a source and a ledger entry
// each time.
#pragma once

#include <cstdint>

#include "store/connection.hpp"

namespace footpath::store {

// Call it in the transaction that publishes an import of events alone. If all that it brought
// continues one earlier source, it becomes part of that source and its import. Returns the import
// that now holds its events, or 0 if it brought none and is dropped.
std::int64_t join_earlier_import(Connection& db, std::int64_t import);

}  // namespace footpath::store
