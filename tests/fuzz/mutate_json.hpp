// A mutator that mostly keeps JSON valid, so that inputs get past the syntax. It grafts values and
// keys from the input before, so the seeds are its vocabulary.
#pragma once

#include <algorithm>
#include <cstdint>
#include <footpath/random.hpp>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace footpath::fuzz {

struct JsonPlace {
  std::string key;  // empty for an element of a list
  nlohmann::json* value;
};

inline JsonPlace any_place(nlohmann::json& root, fp::Random& random) {
  std::vector<JsonPlace> places{{"", &root}};
  for (std::size_t at = 0; at < places.size(); ++at) {
    nlohmann::json& parent = *places[at].value;
    if (!parent.is_structured()) continue;
    for (auto child = parent.begin(); child != parent.end(); ++child) {
      places.push_back({parent.is_object() ? child.key() : "", &*child});
    }
  }
  return places[random.below(places.size())];
}

inline void mutate_value(nlohmann::json& value, const JsonPlace& graft, fp::Random& random) {
  static nlohmann::json edges = nlohmann::json::parse(R"([
    null, true, false, "", "\u0000", [], {}, 0, -0.0, 1, -1, 0.5, 1e-320, 1e-40, 3e38, 1e308, -1e308,
    10000, 2147483648, 4294967295, 1e11, 253402300799, 9223372036854775807, -9223372036854775808,
    18446744073709551615])");
  const std::size_t choice = random.below(8);
  if (choice == 0) {
    value = edges[random.below(edges.size())];
  } else if (choice <= 2) {
    value = *graft.value;
  } else if (choice == 3 && value.is_structured() && !value.empty()) {
    value.erase(std::next(value.begin(), static_cast<std::ptrdiff_t>(random.below(value.size()))));
  } else if (value.is_object()) {
    value[graft.key] = *graft.value;
  } else if (value.is_array()) {
    value.push_back(*graft.value);
  } else if (value.is_string()) {
    auto& text = value.get_ref<std::string&>();
    const std::size_t size = text.size();
    text.resize(size + 16);
    text.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(text.data()), size, text.size()));
  } else if (value.is_number()) {
    value = random.below(12);
  } else {
    value = value != true;
  }
}

}  // namespace footpath::fuzz

// NOLINTNEXTLINE(misc-definitions-in-headers): a harness is one file
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  using namespace footpath::fuzz;
  static nlohmann::json donor;
  fp::Random random(seed);
  nlohmann::json root = nlohmann::json::parse(data, data + size, nullptr, false);
  if (root.is_discarded() || random.below(16) == 0) return LLVMFuzzerMutate(data, size, room);
  const JsonPlace graft = any_place(donor, random);
  mutate_value(*any_place(root, random).value, graft, random);
  const std::string text = root.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  if (random.below(8) == 0) donor = std::move(root);
  if (text.size() > room) return LLVMFuzzerMutate(data, size, room);
  std::ranges::copy(text, data);
  return text.size();
}
