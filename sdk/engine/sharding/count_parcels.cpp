#include "engine/sharding/count_parcels.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "error/error.hpp"

namespace footpath::engine {

std::string names_of(const Catalogue& catalogue, std::span<const ItemId> items) {
  std::string names;
  for (const ItemId id : items) append_name(names, catalogue[id].name);
  return names;
}

std::optional<Parcel> take_parcel_of(std::vector<Parcel>& parcels, std::string_view kind) {
  const auto found = std::ranges::find_if(parcels, [&](const Parcel& one) { return one.is(kind); });
  if (found == parcels.end()) return std::nullopt;
  Parcel taken = std::move(*found);
  parcels.erase(found);
  return taken;
}

std::vector<fp_bytes> sections_of(std::span<const Parcel> parcels, ShardSection section) {
  std::vector<fp_bytes> all;
  for (const Parcel& parcel : parcels) all.push_back(fp::to_raw(parcel.section(section)));
  return all;
}

const char* difference(const Json& one, const Json& other) {
  const auto differ = [&](const char* key) { return one.at(key) != other.at(key); };
  if (differ("plugin") || differ("fallback")) return "the plugins differ";
  if (differ("settings")) return "the model's settings differ";
  if (one.value("plan", Json()) != other.value("plan", Json())) return "the plans differ";
  if (differ("types")) return "the model's types differ";
  if (one.contains("rating_scale") && other.contains("rating_scale") && differ("rating_scale")) {
    return "the ratings seem to be on different scales, which the setting rating_scale can settle";
  }
  if (differ("rules")) return "the database's settings differ";
  return differ("shards") ? "the number of shards differs" : nullptr;
}

void require_of_shards(bool holds, std::string_view fault) {
  if (!holds) throw Error(Code::invalid_argument, std::string(fault));
}

const Json& fullest_header(std::span<const Parcel> parcels) {
  const auto rated = std::ranges::find_if(
      parcels, [](const Parcel& parcel) { return parcel.header.contains("rating_scale"); });
  return (rated == parcels.end() ? parcels.front() : *rated).header;
}

Json header_of_rules(const Rules& rules) {
  Json others = rules.stored.values();
  others.erase("rating_scale");
  Json header{{"rules", digest_of(to_text(others))}};
  if (const std::string& scale = rules.stored.text("rating_scale"); !scale.empty()) {
    header["rating_scale"] = scale;
  }
  return header;
}

void require_alike(std::span<const Parcel> parcels) {
  require_of_shards(!parcels.empty(), "there are no parcels to join");
  const Json& fullest = fullest_header(parcels);
  for (const Parcel& parcel : parcels) {
    if (const char* fault = difference(parcel.header, fullest)) {
      require_of_shards(false, fmt::format("the counts do not belong together: {}", fault));
    }
    require_of_shards(parcel.header.at("items") == parcels.front().header.at("items"),
                      "the counts are of different items; before counting, unpack every "
                      "database's \"items\" into all the others");
  }
}

void require_every_shard(std::span<const Parcel> parcels) {
  require_alike(parcels);
  for (std::size_t shard = 0; shard < parcels.size(); ++shard) {
    const Json& header = parcels[shard].header;
    if (header.at("shard") == shard && header.at("shards") == parcels.size()) continue;
    require_of_shards(false, fmt::format("give each of the {} shards once, in order",
                                         to_text(header.at("shards"))));
  }
}

const Parcel& require_pilots(const std::optional<Parcel>& parcel, std::string_view kind,
                             const Json& header) {
  if (!parcel || parcel->header.at("plugin") != header.at("plugin")) {
    throw Error(
        Code::invalid_argument,
        fmt::format(R"(the plugin {} needs its "{}"; pack a "pilot" from a sample of the users)",
                    to_text(header.at("plugin")), kind));
  }
  require_of_shards(parcel->header.at("items") == header.at("items"),
                    "the pilot is of other items; before it is packed, unpack every database's "
                    "\"items\" into the sample's, and the sample's into all the others");
  require_of_shards(parcel->header.at("plan") == header.value("plan", parcel->header.at("plan")),
                    "the counts follow another pilot's plan");
  return *parcel;
}

}  // namespace footpath::engine
