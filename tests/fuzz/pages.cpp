// HTML, XHTML and Markdown pages.
#include "ingest/pages/pages.hpp"

#include <cstdint>

#include "error/error.hpp"
#include "error/limits.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace footpath;
  const std::string_view page(reinterpret_cast<const char*>(data), size);
  if (!is_text(page)) return -1;  // the importer converts a page first
  for (const auto read : {ingest::read_html, ingest::read_xhtml, ingest::read_markdown}) {
    try {
      read(page);
    } catch (const Error& error) {
      if (error.code() != Code::limit && error.code() != Code::bad_input) throw;
    }
  }
  return 0;
}
