#include <algorithm>

#include "text/ascii.hpp"
#include "text/terms.hpp"
#include "text/words.hpp"

namespace footpath::text {
namespace {

std::string_view path_of_url(std::string_view url) {
  if (url.starts_with("http://") || url.starts_with("https://")) {
    url.remove_prefix(std::min(url.find_first_of("/?#", url.find("//") + 2), url.size()));
  }
  return url.starts_with('/') ? url.substr(0, url.find('?')) : std::string_view{};
}

// A file's type, and the name of a folder's own page, say nothing of the subject.
std::string_view without_file_words(std::string_view path) {
  constexpr std::size_t longest_extension = 5;
  const std::size_t name = path.rfind('/') + 1;
  const std::size_t dot = path.rfind('.');
  if (dot != std::string_view::npos && dot > name && path.size() - dot - 1 <= longest_extension &&
      path.find_first_not_of("0123456789", dot + 1) != std::string_view::npos) {
    path = path.substr(0, dot);
  }
  const std::string_view stem = path.substr(name);
  return stem == "index" || stem == "default" ? path.substr(0, name) : path;
}

}  // namespace

std::string path_words(std::string_view item) {
  const std::string_view path = path_of_url(item);
  if (path.empty()) return {};
  std::string decoded;
  append_percent_decoded(decoded, without_file_words(path));
  std::string words;
  for_each_word(decoded, [&](std::string_view word) {
    if (!words.empty()) words += ' ';
    words += word;
  });
  return words;
}

}  // namespace footpath::text
