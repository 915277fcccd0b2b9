// The names of parameters and folders that announce a secret.
#pragma once

#include <cstdint>
#include <string_view>

namespace footpath::urls {

// What else it takes for a parameter of some name to be a secret.
enum class SecretIf : std::uint8_t {
  unknown,
  always,
  signed_url,  // a signature beside it
  token,       // a value that may be a token, or a page for signing in
  random,      // a random value, or such a page
  signing_in,  // such a page
};

// In any letter case, and with any punctuation: user[password], X-Amz-Signature.
SecretIf secret_condition(std::string_view name);

bool names_signature(std::string_view name);

// How strongly a path's segment suggests that a token follows.
enum class TokenCue : std::uint8_t { none, weak, strong };

TokenCue token_cue(std::string_view segment);

// As in /docs/password/reset, which is about a reset and does none.
bool is_content_folder(std::string_view segment);

}  // namespace footpath::urls
