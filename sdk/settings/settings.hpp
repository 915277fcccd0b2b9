// Declared settings: a call's options, a plugin's settings and those stored in a database.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "settings/json.hpp"

namespace footpath {

// Validated values for a set of declarations. Immutable and cheap to copy.
class Settings {
 public:
  // The defaults. `declarations` is a JSON array in the form that plugin.h gives for
  // fp_plugin.settings; `noun` is what errors call one of them, such as "setting of pino".
  Settings(std::string_view declarations, std::string noun);

  // A copy with the changes in a JSON object; null restores a default. Text stands for any type,
  // as a command line gives it: "7", "true", "a,b" or "[...]" for a list, "a=1,b=2" or "{...}" for
  // a map. An unknown key is an error that suggests the nearest known one. A map that is
  // declared "by_entry" keeps its other entries, matched by folded_name(), and null removes one.
  // One that is also "dotted" gets each key with a dot in it as an entry.
  [[nodiscard]] Settings with(const Json& changes) const;
  [[nodiscard]] Settings with_text(std::string_view json) const;  // empty text changes nothing
  // For what was stored earlier: passes over keys that are no longer declared.
  [[nodiscard]] Settings with_stored(std::string_view json) const;

  [[nodiscard]] double number(std::string_view name) const;
  [[nodiscard]] std::int64_t integer(std::string_view name) const;
  [[nodiscard]] bool flag(std::string_view name) const;
  [[nodiscard]] const std::string& text(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> list(std::string_view name) const;
  // A map whose values are not text gives them as JSON.
  [[nodiscard]] std::map<std::string, std::string> map(std::string_view name) const;
  [[nodiscard]] bool takes(std::string_view name) const;  // as a key of with()
  [[nodiscard]] bool was_set(std::string_view name) const;
  [[nodiscard]] const Json& value(std::string_view name) const;

  [[nodiscard]] const Json& values() const;  // every setting
  [[nodiscard]] const Json& chosen() const;  // those that were set
  [[nodiscard]] const Json& declarations() const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

// A finite number that fills the whole text.
std::optional<double> parse_number(std::string_view text);

// Without case, spaces, "_" and "-": "Add to cart", "add_to_cart" and "addToCart" give the same.
std::string folded_name(std::string_view name);

// "; did you mean "x"?" if one of `known` is near, else "; the choices are ..." or "" for none.
std::string suggest(std::string_view unknown, std::span<const std::string> known);

}  // namespace footpath
