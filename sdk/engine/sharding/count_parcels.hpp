// The parcels in which counts travel, and whether some belong together.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/sharding/parcel.hpp"
#include "engine/site/catalogue.hpp"

namespace footpath::engine {

// A parcel of "counts" or of "pruned" rows has these sections. All but the first are empty outside
// shard 0. Its header has "shard", "sessions", "views", and the keys that require_alike compares.
// Until it is summed it also has an "origin": the state of the database that was counted, and
// the "earliest_ahead" of its Dataset, if there is one.
// Counts that follow a plan have its digest as "plan".
enum ShardSection : std::uint8_t { model_rows, fallback_rows, numbered_names, origin_item_ids };

// A "plan" and its "pilot" have one section each. Their headers have the "plugin", and the digests
// of the "plan" and the "items". The pilot's also has its "report", "warnings" and "views".

std::vector<fp_bytes> sections_of(std::span<const Parcel> parcels, ShardSection section);
// The section of names that numbers these items.
std::string names_of(const Catalogue& catalogue, std::span<const ItemId> items);
// Takes out the parcel of this kind, if there is one.
std::optional<Parcel> take_parcel_of(std::vector<Parcel>& parcels, std::string_view kind);

Json header_of_rules(const Rules& rules);
// A database without ratings has no scale, and goes with any other. This has one, if any has.
const Json& fullest_header(std::span<const Parcel> parcels);
// What keeps two headers' counts apart, items aside; null if nothing does.
const char* difference(const Json& one, const Json& other);

void require_of_shards(bool holds, std::string_view fault);
void require_alike(std::span<const Parcel> parcels);
void require_every_shard(std::span<const Parcel> parcels);
// Throws unless it is the plan or the pilot for counts with this header.
const Parcel& require_pilots(const std::optional<Parcel>& parcel, std::string_view kind,
                             const Json& header);

}  // namespace footpath::engine
