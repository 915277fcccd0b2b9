// Makes \n end each record of a text that marks its records another way.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace footpath::ingest {

// It changes bytes in place, so that offsets hold.
class LineEnds {
 public:
  LineEnds() = default;
  explicit LineEnds(std::string_view start);

  // Takes the text in order, from its beginning.
  void mend(std::span<char> text);

 private:
  enum class Style : std::uint8_t {
    usual,
    bare_returns,  // as spreadsheets on a Mac may write
    json_objects,  // in an array, or indented over many lines
  };

  void mend_json(char& c);

  Style style_ = Style::usual;
  std::uint64_t depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
  bool object_ended_ = false;
};

}  // namespace footpath::ingest
