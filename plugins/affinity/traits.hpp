// A trait is what items can share: a category, a value of an attribute, or a range of a number.
#pragma once

#include <cstdint>
#include <footpath/data.hpp>
#include <footpath/model_bytes.hpp>
#include <map>
#include <string>
#include <vector>

namespace affinity {

enum class Kind : std::uint8_t { kCategory, kValue, kRange, kCount };

struct Attribute {
  std::string name;
  Kind kind;
  // How far people keep to one trait of it: 0 by chance, 1 always.
  float loyalty = kUnknownLoyalty;
  std::vector<double> edges;  // between a number's ranges; with none, each range doubles

  static constexpr float kUnknownLoyalty = 0.3F;
};

struct Trait {
  std::uint32_t attribute;
  std::string value;  // a range has its number
};

// Numbers attributes and traits as it meets them.
class Traits {
 public:
  Traits() = default;
  // Parts each numeric attribute into ranges with about as many items each.
  explicit Traits(const fp::View& view);
  explicit Traits(fp::ModelReader& reader);
  void write(fp::ModelWriter& writer) const;

  // In ascending order.
  std::vector<std::uint32_t> of(const fp_item& item);

  std::uint32_t size() const { return static_cast<std::uint32_t>(traits_.size()); }
  const Trait& operator[](std::uint32_t trait) const { return traits_[trait]; }
  const Attribute& attribute_of(std::uint32_t trait) const {
    return attributes_[traits_[trait].attribute];
  }
  std::vector<Attribute>& attributes() { return attributes_; }

 private:
  std::uint32_t attribute_number(const std::string& name, Kind kind);
  std::uint32_t trait_number(std::uint32_t attribute, const std::string& value);

  std::vector<Attribute> attributes_;
  std::vector<Trait> traits_;
  std::map<std::pair<std::string, Kind>, std::uint32_t> attribute_numbers_;
  std::map<std::pair<std::uint32_t, std::string>, std::uint32_t> trait_numbers_;
};

}  // namespace affinity
