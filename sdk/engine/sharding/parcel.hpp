// The envelope in which data and counts travel between processes: a JSON header and sections of
// bytes, with a length and a checksum. Parcels can be laid end to end.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "settings/json.hpp"
#include "store/connection.hpp"

namespace footpath::engine {

using ParcelSink = std::function<void(std::string_view parcel)>;

struct Parcel {
  Json header;                        // its "kind" says what the sections are
  std::vector<store::Blob> sections;  // each aligned to 8 bytes

  [[nodiscard]] bool is(std::string_view kind) const;
  [[nodiscard]] store::Blob section(std::size_t index) const;
};

std::string make_parcel(const Json& header, std::initializer_list<store::Blob> sections);

// They point into `bytes`, which must outlive them.
class Parcels {
 public:
  // Throws unless each is sound, and of one of the kinds.
  Parcels(store::Blob bytes, std::initializer_list<std::string_view> kinds);

  [[nodiscard]] std::span<const Parcel> all() const { return parcels_; }

 private:
  std::vector<std::uint8_t> aligned_copy_;
  std::vector<Parcel> parcels_;
};

// Throws if a parcel does not hold what it says.
void require_of_parcel(bool sound);

// A section of text holds each name with a zero byte after it.
void append_name(std::string& section, std::string_view name);
std::vector<std::string_view> names_in(store::Blob section);

inline store::Blob text_blob(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}
inline std::string_view blob_text(store::Blob blob) {
  return {reinterpret_cast<const char*>(blob.data()), blob.size()};
}

// The same on every machine.
std::uint64_t digest_of(std::string_view bytes);

}  // namespace footpath::engine
