// The first line is an Apache or nginx format string, and the rest is a log to read with it.
#include <nlohmann/json.hpp>

#include "fuzz/import_bytes.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace footpath;
  static const Settings stored = fuzz::default_stored();
  std::string_view log(reinterpret_cast<const char*>(data), size);
  const std::string_view format = footpath::take_until(log, '\n');
  if (!is_text(format)) return -1;
  fuzz::import_bytes(log, ingest::Content::log,
                     stored.with({{"log_format", format}, {"visitor_cookie", "id"}}));
  return 0;
}
