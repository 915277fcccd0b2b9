// Compressed files and archives, known by their first bytes.
#pragma once

#include <functional>
#include <string>

#include "ingest/bytes/byte_stream.hpp"

namespace footpath::ingest {

// Undoes gzip, bzip2, xz or zstd; other bytes pass as they are. Reading throws, with `name`, if the
// data is cut short or fails its checksum.
ByteStream decompressed(const std::string& name, ByteStream bytes);

// Whether it is a zip or tar file. Throws for a spreadsheet, or another kind of archive.
bool is_archive(const std::string& name, ByteStream& bytes);

// A file as it is stored, before it is decompressed.
struct RawFile {
  ByteStream bytes;
  std::FILE* seekable = nullptr;  // what `bytes` reads from, unless that is a pipe
};

// Visits an archive's files, but not links or hidden ones. `bytes` lasts for the visit. Throws if
// any part of the archive is damaged or missing.
void for_each_member(const std::string& name, ByteStream archive, const RawFile& raw,
                     const std::function<void(const std::string& name, ByteStream bytes)>& visit);

}  // namespace footpath::ingest
