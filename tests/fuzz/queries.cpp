// JSON queries to a small trained database. Each gets an answer in JSON, or an error that blames
// it.
#include "fuzz/database.hpp"
#include "fuzz/mutate_json.hpp"

namespace {

using namespace footpath::fuzz;

Database& shop() {
  static Database database;
  return database;
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  succeeds(shop().open());
  fill_shop(shop());
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static_cast<void>(shop().recommend({reinterpret_cast<const char*>(data), size}));
  return 0;
}
