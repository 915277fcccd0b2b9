// HTML, XHTML and Markdown pages.
#include "ingest/pages/pages.hpp"

#include <cstdint>

#include "error/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace footpath;
  for (const auto read : {ingest::read_html, ingest::read_xhtml, ingest::read_markdown}) {
    try {
      read({reinterpret_cast<const char*>(data), size});
    } catch (const Error& error) {
      if (error.code() != Code::limit && error.code() != Code::bad_input) throw;
    }
  }
  return 0;
}
