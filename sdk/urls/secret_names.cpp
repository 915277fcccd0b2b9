#include "urls/secret_names.hpp"

#include <tsl/robin_map.h>

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "text/ascii.hpp"

namespace footpath::urls {
namespace {

constexpr std::array<std::pair<SecretIf, std::string_view>, 5> parameter_names{{
    {SecretIf::always,
     "pass pw otp totp passcode passphrase csrf xsrf bearer authorization cfid oscsid zenid "
     "sessionkey "
     "sesskey sessionstate authcode authorizationcode oobcode devicecode usercode resetcode "
     "resetkey activationcode activationkey verificationcode verifycode confirmationcode "
     "confirmcode invitecode invitationcode accesscode codeverifier codechallenge clientassertion "
     "relaystate loginhint rlkey resourcekey licensekey consumerkey subscriptionkey "
     "moderationhash newpass oldpass currentpass confirmpass userpass adminpass loginpass dbpass "
     "newpw oldpw userpw"},
    {SecretIf::signed_url,
     "expires expiry exp policy keypairid keyname googleaccessid urlprefix timestamp se si sip sp "
     "spr sr srt ss st sv sdd ske skoid sks skt sktid skv"},
    {SecretIf::token,
     "sid sess session auth tok invite invitation reset verify confirm confirmation activate "
     "activation unsubscribe magic"},
    {SecretIf::random, "key code ticket state"},
    {SecretIf::signing_in, "hash pin login scope authuser prompt iss"},
}};

constexpr std::array<std::string_view, 27> secret_endings{
    "token",  "password",    "passwd",     "pwd",         "secret",    "sessionid",
    "sessid", "apikey",      "accesskey",  "accesskeyid", "secretkey", "privatekey",
    "jwt",    "nonce",       "credential", "credentials", "authkey",   "psw",
    "pswd",   "passw",       "tokenhash",  "tokenid",     "tokenkey",  "tokenvalue",
    "appkey", "sessioncode", "sessionhash"};

constexpr std::array<std::string_view, 8> secret_beginnings{
    "password", "aspsessionid", "xamz", "xgoog", "oauth", "samlre", "samlart", "cfchl"};

constexpr std::array<std::pair<TokenCue, std::string_view>, 3> cue_words{{
    {TokenCue::strong,
     "reset password passwords verify verification confirm confirmation activate activation invite "
     "unsubscribe optout recover magiclink magic-link magic_link"},
    {TokenCue::weak,
     "invites invitation invitations recovery resets confirmations activations verifications token "
     "session sessionid auth oauth oauth2 oidc sso login signin callback unlock validate secret "
     "apikey magic"},
    // These only join the others, as in accept-invite and verifyEmail.
    {TokenCue::none, "accept account change email forgot link new set user signup access"},
}};

struct CueWord {
  std::string_view text;
  TokenCue cue;
};

// Every segment of every page is looked up, so the words are filed by their first two letters.
const std::vector<CueWord>& cue_words_like(std::string_view text) {
  constexpr auto place = [](std::string_view word) {
    return (static_cast<std::size_t>(word[0] & 31) * 32) + static_cast<std::size_t>(word[1] & 31);
  };
  static const auto table = [&] {
    std::vector<std::vector<CueWord>> filed(32 * 32);
    for (auto [cue, words] : cue_words) {
      while (!words.empty()) {
        const std::string_view word = take_until(words, ' ');
        filed[place(word)].push_back({word, cue});
      }
    }
    return filed;
  }();
  return table[place(text)];
}

}  // namespace

bool names_signature(std::string_view name) {
  constexpr std::string_view ending = "signature";
  if (name.size() >= ending.size())
    return same_letters(name.substr(name.size() - ending.size()), ending);
  return same_letters(name, "sig") || same_letters(name, "hmac") || name == "hdnts" ||
         name == "hdnea";
}

FOOTPATH_PER_LINE SecretIf secret_condition(std::string_view name) {
  static const auto known = [] {
    tsl::robin_map<std::string_view, SecretIf> all;
    for (auto [condition, names] : parameter_names) {
      while (!names.empty()) all.emplace(take_until(names, ' '), condition);
    }
    return all;
  }();
  // Of user[password][], the last name counts.
  while (!name.empty() && !is_letter(name.back())) name.remove_suffix(1);
  if (name.size() < 2) return SecretIf::unknown;
  std::string plain;
  append_plain_name(plain, name.substr(name.find_last_of("[.") + 1));
  if (const auto found = known.find(plain); found != known.end()) return found->second;
  plain.clear();
  append_plain_name(plain, name);
  const bool is_secret =
      names_signature(plain) ||
      std::ranges::any_of(secret_endings, [&](auto end) { return plain.ends_with(end); }) ||
      std::ranges::any_of(secret_beginnings, [&](auto start) { return plain.starts_with(start); });
  return is_secret ? SecretIf::always : SecretIf::unknown;
}

FOOTPATH_PER_LINE TokenCue token_cue(std::string_view segment) {
  TokenCue cue = TokenCue::none;
  while (segment.size() >= 3 && segment[0] != '.') {
    CueWord longest{};
    for (const CueWord& word : cue_words_like(segment)) {
      if (word.text.size() > longest.text.size() &&
          same_letters(segment.substr(0, word.text.size()), word.text)) {
        longest = word;
      }
    }
    if (longest.text.empty()) return TokenCue::none;
    cue = std::max(cue, longest.cue);
    segment.remove_prefix(longest.text.size());
    if (segment.starts_with('-') || segment.starts_with('_')) segment.remove_prefix(1);
  }
  return segment.empty() || segment[0] == '.' ? cue : TokenCue::none;
}

bool is_content_folder(std::string_view segment) {
  constexpr std::array<std::string_view, 19> names{
      "doc",  "docs",   "help",    "support",  "blog",     "wiki", "kb",
      "tag",  "tags",   "product", "products", "category", "news", "articles",
      "blob", "guides", "manual",  "tree",     "reference"};
  return std::ranges::any_of(names, [&](auto name) { return same_letters(segment, name); });
}

}  // namespace footpath::urls
