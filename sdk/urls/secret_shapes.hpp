// What tells a secret from a name by its characters alone. All take decoded text.
#pragma once

#include <string_view>

namespace footpath::urls {

bool holds_email_address(std::string_view text);

// A JSON Web Token, or JSON that Rails, Django or Flask has signed.
bool holds_signed_json(std::string_view text);

// Not made of words and small numbers, as "step-2" and "FAQ" are. The id of a product passes too,
// so this needs other evidence.
bool may_be_token(std::string_view text);

// A token that is long and jumbled as well. So is a UUID or a commit's hash.
bool looks_random(std::string_view text);

// ASP.NET's session in the path: (S(lit3py55t21z5v55vlm25s55)), or the id alone in brackets.
bool is_cookieless_session(std::string_view segment);

// How Django's links name a user: MQ is 1.
bool is_base64_number(std::string_view text);

}  // namespace footpath::urls
