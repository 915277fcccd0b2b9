// Reading a database's contents just as they are stored, to be moved into another.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "store/connection.hpp"
#include "store/import_writer.hpp"

namespace footpath::store {

// The published blocks, in the order in which they were stored, from a sequence number on.
void for_each_block(Connection& db, const std::function<void(const Block&)>& visit,
                    std::int64_t after = 0);

// The listed items. One that is declared counts as named.
void for_each_sighting(
    Connection& db, const std::function<void(std::string_view item, const ItemSighting&)>& visit);

std::vector<MissingPage> read_missing_pages(Connection& db);
std::vector<LedgerEntry> read_ledger(Connection& db);  // oldest first
std::int64_t count_stamps(Connection& db);             // those given to events without times

// Describes the last block up to a sequence number, which tells most databases apart.
std::string describe_last_block(Connection& db, std::int64_t through);

// Returns false if the database has another key, and has already named visitors by it.
bool adopt_visitor_key(Connection& db, Blob key);

}  // namespace footpath::store
