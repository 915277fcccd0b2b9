#include <nlohmann/json.hpp>
#include <string>

#include "classes.hpp"

namespace interest {
namespace {

std::string words_of_class(const std::string& name, const nlohmann::json& value) {
  if (value.is_string()) return value.get<std::string>();
  std::string words;
  for (const nlohmann::json& word : value) {
    if (!word.is_string()) {
      fp::bad_setting("the class \"" + name + "\" must be a text or a list of words");
    }
    words += word.get<std::string>() + '\n';
  }
  return words;
}

}  // namespace

bool take_supplied_classes(const fp::Host& host, const fp::Job& job, const Analyzer& analyzer,
                           Vocabulary& vocabulary) {
  const auto classes = nlohmann::json::parse(host.text("classes"));
  for (const auto& entry : classes.items()) {
    const std::string& name = entry.key();
    if (name.empty() || name.find('\0') != std::string::npos) {
      fp::bad_setting("a class needs a name, with no zero byte in it");
    }
    const std::uint32_t index = vocabulary.add_class(name, ClassSource::kSupplied);
    const auto place = [&](std::string_view stem, std::string_view word) {
      const std::uint32_t term = vocabulary.add(stem, word);
      const std::uint32_t earlier = vocabulary[term].term_class;
      if (earlier == kOtherClass) {
        vocabulary.set_class(term, index);
      } else if (earlier != index) {
        job.warn("\"" + std::string(word) + "\" of the class \"" + name + "\" is also in \"" +
                 vocabulary.class_name(earlier) + "\", where it stays");
      }
    };
    analyzer.terms(words_of_class(name, entry.value()).c_str(), place);
  }
  return !classes.empty();
}

}  // namespace interest
