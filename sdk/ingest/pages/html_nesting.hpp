// Which elements of a page are open, as HTML implies and ignores end tags. No tree is built, and a
// tag costs the same at any depth.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace footpath::ingest {

class OpenElements {
 public:
  // Counted from 1. 0 stands for the document, and so for no element.
  using Depth = std::size_t;

  struct Marks {
    bool hidden = false;
    bool left_out = false;
  };

  // Names are in small letters. Closes what a start tag of this name ends, and returns whether the
  // tag then opens an element.
  bool make_way_for(const std::string& name);
  // Throws an Error with Code::limit past the greatest depth.
  void open(const std::string& name, Marks marks);
  void close(const std::string& name);

  [[nodiscard]] Depth depth() const { return stack_.size() - 1; }
  [[nodiscard]] Depth innermost(const std::string& name) const;
  [[nodiscard]] Depth innermost_left_out() const { return stack_.back().left_out; }
  [[nodiscard]] bool is_hidden() const { return stack_.back().hidden; }
  [[nodiscard]] bool is_foreign() const { return stack_.back().foreign; }  // SVG or MathML

 private:
  struct Element {
    std::string family;
    // The innermost of each kind, at or around this element.
    Depth previous = 0;  // of its family, around it
    Depth block = 0;
    Depth scope = 0;  // a cell or the like, which keeps end tags from what is around it
    Depth left_out = 0;
    bool hidden = false;
    bool foreign = false;
  };

  void close_inside(Depth depth);
  void close_within(const std::string& name, Depth bound);
  [[nodiscard]] Depth innermost_table() const;

  std::vector<Element> stack_{1};
  std::unordered_map<std::string, Depth> innermost_;  // by family
};

}  // namespace footpath::ingest
