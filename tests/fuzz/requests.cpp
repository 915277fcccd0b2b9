// The bytes of a connection to the server. How they are cut into packets must not matter.
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "../../cli/serve/http/guard.hpp"
#include "../../cli/serve/http/request_reader.hpp"

namespace {

using cli::http::Refusal;
using cli::http::RequestReader;

void inspect(const cli::http::Request& request) {
  try {
    cli::http::parse_query_string(request.query_string);
    cli::http::check_sender(request, request.authorization ? "a-token-for-these-tests" : "", false);
    cli::http::check_content_type(request);
  } catch (const Refusal& refusal) {
    cli::http::head_of(refusal.response(), false);
  }
}

std::vector<std::string> requests_in(std::string_view bytes, std::size_t packet) {
  std::vector<std::string> requests;
  RequestReader reader;
  try {
    for (std::size_t at = 0; at < bytes.size(); at += packet) {
      reader.add(bytes.substr(at, packet));
      for (auto step = reader.next(); step != RequestReader::Step::more; step = reader.next()) {
        const cli::http::Request& request = reader.request();
        if (step == RequestReader::Step::head) inspect(request);
        if (step == RequestReader::Step::whole)
          requests.push_back(request.method + ' ' + request.path + ' ' + request.body);
      }
    }
  } catch (const Refusal&) {
    // The connection ends here.
  }
  return requests;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (requests_in(bytes, size) != requests_in(bytes, 1 + (size % 7))) std::abort();
  return 0;
}
