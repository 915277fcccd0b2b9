// The title and the running text of a page, without its markup and navigation.
#pragma once

#include <string>
#include <string_view>

namespace footpath::ingest {

struct PageText {
  std::string title;
  std::string text;
  std::string permalink;  // from front matter, if it names the page's path
  bool draft = false;
  std::string published;  // as the page spells them, or empty
  std::string expires;
};

// All take UTF-8, and throw an Error with Code::limit for markup that is too deep or too large.
// Front matter that cannot be read gives Code::bad_input.
PageText read_html(std::string_view html);
PageText read_xhtml(std::string_view xhtml);  // in which <script/> is a whole element
PageText read_markdown(std::string_view markdown);

}  // namespace footpath::ingest
