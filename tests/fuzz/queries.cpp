// JSON queries, through the C API, to a small trained database.
#include <footpath.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace {

void require_success(footpath_error* error) {
  if (error == nullptr) return;
  std::fprintf(stderr, "%s\n", footpath_error_message(error));
  std::abort();
}

// Users u0 to u19 read items a to l, which are in the categories news and sport. Most
// have attributes.
class Site {
 public:
  Site() {
    if (mkdtemp(folder_.data()) == nullptr) std::abort();
    require_success(footpath_open((folder_ + "/site.db").c_str(), nullptr, &engine_));
    constexpr int item_count = 12;
    const auto item_name = [](int number) { return std::string(1, 'a' + number % item_count); };
    for (int number = 0; number < item_count; ++number) {
      const std::string name = item_name(number);
      const char* category = number % 2 == 0 ? "news" : "sport";
      const std::array<const char*, 3> attributes{
          R"({"price": 5, "brand": "acme", "stock": true, "tags": ["x", "y"]})",
          R"({"price": 7.5, "brand": 3, "tags": []})", nullptr};
      const footpath_item item{.size = sizeof item,
                               .item = name.c_str(),
                               .title = number % 3 == 0 ? "solar power" : "wind and water power",
                               .categories = &category,
                               .category_count = 1,
                               .attributes = attributes[number % 3]};
      require_success(footpath_put_items(engine_, &item, 1));
    }
    for (int number = 0; number < 100; ++number) {
      const std::string user = "u" + std::to_string(number / 5);
      const std::string item = item_name(number / 5 + number % 5);
      const footpath_event event{.size = sizeof event,
                                 .user = user.c_str(),
                                 .item = item.c_str(),
                                 .time = 1'700'000'000'000 + number * 60'000};
      require_success(footpath_observe(engine_, &event, 1));
    }
    const footpath_event dislike{
        .size = sizeof dislike, .user = "u2", .item = "c", .type = "dislike"};
    require_success(footpath_observe(engine_, &dislike, 1));
    for (const char* options : {"{}", R"({"model": "pino"})", R"({"model": "interest"})"}) {
      char* report = nullptr;
      require_success(footpath_train(engine_, options, nullptr, nullptr, &report));
      footpath_free(report);
    }
  }
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;
  ~Site() {
    footpath_close(engine_);
    std::filesystem::remove_all(folder_);
  }

  [[nodiscard]] footpath_engine* engine() const { return engine_; }

 private:
  std::string folder_ = (std::filesystem::temp_directory_path() / "footpath-XXXXXX").string();
  footpath_engine* engine_ = nullptr;
};

}  // namespace

// Any query gets an answer in JSON, or an error that blames the query.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Site site;
  const std::string query(reinterpret_cast<const char*>(data), size);
  char* answer = nullptr;
  footpath_error* error = footpath_recommend_json(site.engine(), query.c_str(), nullptr, &answer);
  if (error == nullptr) {
    if (!nlohmann::json::accept(answer)) std::abort();
    footpath_free(answer);
    return 0;
  }
  const std::int32_t code = footpath_error_code(error);
  if (code != FOOTPATH_INVALID_ARGUMENT && code != FOOTPATH_NOT_FOUND && code != FOOTPATH_LIMIT) {
    require_success(error);
  }
  footpath_error_free(error);
  return 0;
}
