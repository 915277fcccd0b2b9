#include "engine/sharding/parcel.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <cstring>

#include "error/error.hpp"

namespace footpath::engine {
namespace {

// A parcel is its mark, then a field that holds the fields of its header and sections, then the
// checksum of that field. A field is a 64-bit length, and bytes padded to a multiple of 8.
constexpr std::string_view parcel_mark = "FPparce2";
constexpr std::size_t word_bytes = 8;

std::size_t padded_size(std::size_t size) { return size + (-size % word_bytes); }

void append_word(std::string& out, std::uint64_t word) {
  out.append(reinterpret_cast<const char*>(&word), sizeof word);
}

void append_field(std::string& out, std::string_view bytes) {
  append_word(out, bytes.size());
  out.append(bytes).resize(padded_size(out.size()));
}

std::uint64_t take_word(std::string_view& rest) {
  require_of_parcel(rest.size() >= word_bytes);
  std::uint64_t word = 0;
  std::memcpy(&word, rest.data(), sizeof word);
  rest.remove_prefix(sizeof word);
  return word;
}

std::string_view take_field(std::string_view& rest) {
  const std::uint64_t size = take_word(rest);
  require_of_parcel(size <= rest.size() && padded_size(size) <= rest.size());
  const std::string_view field = rest.substr(0, size);
  rest.remove_prefix(padded_size(size));
  return field;
}

Parcel take_parcel(std::string_view& rest) {
  if (!rest.starts_with(parcel_mark)) {
    if (rest.size() < word_bytes || !rest.starts_with(parcel_mark.substr(0, word_bytes - 1))) {
      throw Error(Code::damaged, "the bytes are not Footpath's parcels, or one was cut short");
    }
    throw Error(Code::too_new, "a parcel is from a later version; upgrade Footpath everywhere");
  }
  rest.remove_prefix(parcel_mark.size());
  std::string_view body = take_field(rest);
  require_of_parcel(take_word(rest) == digest_of(body));
  Parcel parcel{parse_json(take_field(body), "a parcel's header")};
  require_of_parcel(parcel.header.contains("kind"));
  while (!body.empty()) parcel.sections.push_back(text_blob(take_field(body)));
  return parcel;
}

}  // namespace

bool Parcel::is(std::string_view kind) const { return header.at("kind") == kind; }

store::Blob Parcel::section(std::size_t index) const {
  require_of_parcel(index < sections.size());
  return sections[index];
}

std::string make_parcel(const Json& header, std::initializer_list<store::Blob> sections) {
  const std::string text = to_text(header);
  std::size_t size = word_bytes + padded_size(text.size());
  for (const store::Blob section : sections) size += word_bytes + padded_size(section.size());
  std::string parcel(parcel_mark);
  parcel.reserve(size + (3 * word_bytes));
  append_word(parcel, size);
  append_field(parcel, text);
  for (const store::Blob section : sections) append_field(parcel, blob_text(section));
  append_word(parcel, digest_of(std::string_view(parcel).substr(2 * word_bytes)));
  return parcel;
}

Parcels::Parcels(store::Blob bytes, std::initializer_list<std::string_view> kinds) {
  if (reinterpret_cast<std::uintptr_t>(bytes.data()) % word_bytes != 0) {
    aligned_copy_.assign(bytes.begin(), bytes.end());
    bytes = aligned_copy_;
  }
  for (std::string_view rest = blob_text(bytes); !rest.empty();) {
    const Parcel& parcel = parcels_.emplace_back(take_parcel(rest));
    if (std::ranges::any_of(kinds, [&](std::string_view kind) { return parcel.is(kind); }))
      continue;
    throw Error(Code::invalid_argument,
                fmt::format(R"(this call takes parcels of "{}", and was given one of {})",
                            fmt::join(kinds, R"(" or ")"), to_text(parcel.header.at("kind"))));
  }
}

void require_of_parcel(bool sound) {
  if (!sound) throw Error(Code::damaged, "a parcel is damaged or cut short; make it again");
}

void append_name(std::string& section, std::string_view name) {
  section.append(name).push_back('\0');
}

std::vector<std::string_view> names_in(store::Blob section) {
  require_of_parcel(section.empty() || section.back() == 0);
  std::vector<std::string_view> names;
  for (std::string_view rest = blob_text(section); !rest.empty();) {
    rest.remove_prefix(names.emplace_back(rest.substr(0, rest.find('\0'))).size() + 1);
  }
  return names;
}

std::uint64_t digest_of(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace footpath::engine
