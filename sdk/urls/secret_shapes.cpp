#include "urls/secret_shapes.hpp"

#include <sodium.h>

#include <array>

#include "text/ascii.hpp"

namespace footpath::urls {
namespace {

constexpr bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_small_letter(char c) { return c >= 'a' && c <= 'z'; }

// Not the 2x.png of an image, nor the 1.0.0-rc.beta of a package.
bool is_mail_domain(std::string_view domain) {
  constexpr std::array<std::string_view, 16> file_types{"html", "htm", "php",  "pdf", "txt", "json",
                                                        "xml",  "js",  "css",  "png", "jpg", "jpeg",
                                                        "gif",  "svg", "webp", "avif"};
  const std::string_view first = take_until(domain, '.');
  if (first.empty() || domain.empty()) return false;
  if (is_digit(first.back()) && is_digit(domain[0]) && all_digits(first.substr(first[0] == 'v'))) {
    return false;
  }
  while (!domain.empty()) {
    std::string_view label = take_until(domain, '.');
    label = label.substr(0, label.find('-'));
    if (label.size() >= 2 && std::ranges::none_of(label, is_digit) &&
        std::ranges::count(file_types, lowered(label)) == 0) {
      return true;
    }
  }
  return false;
}

// How often letters and digits take turns, or a capital follows a small letter.
std::size_t changes_of_kind(std::string_view text) {
  std::size_t changes = 0;
  for (std::size_t at = 1; at < text.size(); ++at) {
    const char a = text[at - 1];
    const char b = text[at];
    changes += (is_letter(a) && is_digit(b)) || (is_digit(a) && is_letter(b)) ||
               (is_small_letter(a) && is_capital(b));
  }
  return changes;
}

bool is_pronounceable(std::string_view word) {
  constexpr std::size_t most_consonants = 5;
  std::size_t consonants = 0;
  for (const char c : word) {
    consonants = std::string_view("aeiouy").find(lower(c)) == npos ? consonants + 1 : 0;
    if (!is_letter(c) || consonants > most_consonants) return false;
  }
  return consonants < word.size();
}

// As iphone15 and 1password are. Hexadecimal digits spell no word.
bool is_numbered_word(std::string_view run) {
  const std::size_t first = run.find_first_not_of("0123456789");
  if (first > 1) return false;
  const std::size_t end = first == 0 ? run.find_last_not_of("0123456789") + 1 : run.size();
  const std::string_view word = run.substr(first, end - first);
  return run.size() - end <= 4 && word.size() >= 3 && word.size() <= 12 &&
         std::ranges::all_of(word, is_small_letter) && is_pronounceable(word) &&
         word.find_first_not_of("abcdef") != npos;
}

// A short code, or else a word or words in camel case, with one final digit at most.
bool is_wordlike(std::string_view run) {
  if (run.size() <= 4 || (run.size() == 5 && changes_of_kind(run) == 1)) return true;
  if (is_numbered_word(run)) return true;
  if (is_digit(run.back())) run.remove_suffix(1);
  while (!run.empty()) {
    const auto size = static_cast<std::size_t>(
        std::find_if(run.begin() + 1, run.end(), is_capital) - run.begin());
    if (size < 3 || size >= 18 || !is_pronounceable(run.substr(0, size))) return false;
    run.remove_prefix(size);
  }
  return true;
}

}  // namespace

bool holds_email_address(std::string_view text) {
  const auto in_name = [](char c) {
    return is_alphanumeric(c) || is_beyond_ascii(c) || c == '.' || c == '-' || c == '_';
  };
  for (std::size_t at = text.find('@'); at != npos; at = text.find('@', at + 1)) {
    std::size_t start = at;
    while (start > 0 && (in_name(text[start - 1]) || text[start - 1] == '+')) --start;
    // @name@example.org is a public handle.
    const bool is_handle =
        start > 0 && text[start - 1] == '@' && (start == 1 || !in_name(text[start - 2]));
    std::size_t end = at + 1;
    while (end < text.size() && in_name(text[end]) && text[end] != '_') ++end;
    if (start < at && !is_handle && is_mail_domain(text.substr(at + 1, end - at - 1))) return true;
  }
  return false;
}

bool holds_signed_json(std::string_view text) {
  constexpr std::size_t shortest = 12;
  for (std::size_t at = text.find("eyJ"); at != npos; at = text.find("eyJ", at)) {
    const std::size_t start = at;
    while (at < text.size() &&
           (is_alphanumeric(text[at]) || text[at] == '_' || text[at] == '-' || text[at] == '=')) {
      ++at;
    }
    if (at - start < shortest || (start > 0 && is_letter(text[start - 1]))) continue;
    const bool has_next_part = text.size() - at > 6 && (text[at] == '.' || text[at] == ':');
    if (has_next_part || text.substr(start, at - start).find("--") != npos) return true;
  }
  return false;
}

bool may_be_token(std::string_view text) {
  if (std::ranges::any_of(text, [](char c) { return is_beyond_ascii(c) || c == ' '; }))
    return false;
  if (text.size() >= 8 && std::ranges::any_of(text, is_capital) &&
      std::ranges::none_of(text, is_small_letter) && changes_of_kind(text) > 0) {
    return true;
  }
  // Hyphens can cut a long token into pieces that each pass for a word.
  if (text.size() >= 16 && std::ranges::count_if(text, is_capital) >= 4 &&
      std::ranges::any_of(text, is_small_letter) && changes_of_kind(text) > 0) {
    return true;
  }
  while (!text.empty()) {
    const auto size =
        static_cast<std::size_t>(std::ranges::find_if_not(text, is_alphanumeric) - text.begin());
    if (!is_wordlike(text.substr(0, size))) return true;
    text.remove_prefix(std::min(size + 1, text.size()));
  }
  return false;
}

bool looks_random(std::string_view text) {
  return text.size() >= 16 && changes_of_kind(text) >= 4 && may_be_token(text);
}

bool is_cookieless_session(std::string_view segment) {
  if (segment.size() < 6 || segment.front() != '(' || segment.back() != ')') return false;
  const std::string_view inside = segment.substr(1, segment.size() - 2);
  return (is_letter(inside[0]) && inside[1] == '(' && inside.back() == ')') ||
         (inside.size() == 24 && std::ranges::all_of(inside, is_alphanumeric));
}

bool is_base64_number(std::string_view text) {
  std::array<char, 20> digits{};
  std::size_t size = 0;
  return !text.empty() &&
         sodium_base642bin(reinterpret_cast<unsigned char*>(digits.data()), digits.size(),
                           text.data(), text.size(), nullptr, &size, nullptr,
                           sodium_base64_VARIANT_URLSAFE_NO_PADDING) == 0 &&
         all_digits({digits.data(), size});
}

}  // namespace footpath::urls
