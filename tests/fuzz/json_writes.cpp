// Events and items as JSON, as the server passes them to the C API.
#include <footpath.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string>

namespace {

class Database {
 public:
  Database() {
    if (mkdtemp(folder_.data()) == nullptr) std::abort();
    if (footpath_open((folder_ + "/site.db").c_str(), nullptr, &engine) != nullptr) std::abort();
  }
  ~Database() {
    footpath_close(engine);
    std::filesystem::remove_all(folder_);
  }

  footpath_engine* engine = nullptr;

 private:
  std::string folder_ = std::filesystem::temp_directory_path() / "footpath-fuzz-XXXXXX";
};

void require_clear_outcome(footpath_error* error) {
  if (footpath_error_code(error) == FOOTPATH_INTERNAL) std::abort();
  footpath_error_free(error);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Database database;
  const std::string json(reinterpret_cast<const char*>(data), size);
  require_clear_outcome(footpath_observe_json(database.engine, json.c_str(), nullptr, nullptr));
  require_clear_outcome(footpath_put_items_json(database.engine, json.c_str(), nullptr));
  return 0;
}
