#include "urls/secrets.hpp"

#include <array>
#include <functional>

#include "text/ascii.hpp"
#include "urls/parameters.hpp"
#include "urls/secret_names.hpp"
#include "urls/secret_shapes.hpp"
#include "urls/url.hpp"

namespace footpath::urls {
namespace {

// Of URLs in URLs, and of layers of percent-encoding. It keeps the work in step with the length.
constexpr int max_url_nesting = 4;

std::string_view fully_decoded(std::string_view text, std::string& buffer) {
  for (int layer = 0; layer < max_url_nesting && text.find('%') != npos; ++layer) {
    std::string decoded;
    append_percent_decoded(decoded, text);
    if (decoded.size() == text.size()) break;
    text = buffer = std::move(decoded);
  }
  return text;
}

bool is_secret_anywhere(std::string_view decoded) {
  return holds_email_address(decoded) || holds_signed_json(decoded);
}

// Follows a path segment by segment, and knows how strongly it has announced a token.
class CueTracker {
 public:
  // Whether the segment is a cue itself.
  bool pass(std::string_view segment) {
    // /reset/USER/TIME/TOKEN is the longest way from a cue to its token.
    constexpr int reach = 3;
    const TokenCue own = token_cue(segment);
    if (own == TokenCue::none) {
      in_content_ = in_content_ || is_content_folder(segment);
      if (++distance_ >= reach) cue_ = TokenCue::none;
      return false;
    }
    cue_ = in_content_ ? TokenCue::weak : std::max(cue_, own);
    distance_ = 0;
    return true;
  }

  [[nodiscard]] TokenCue cue() const { return cue_; }
  [[nodiscard]] bool signs_in() const { return cue_ != TokenCue::none && !in_content_; }

 private:
  TokenCue cue_ = TokenCue::none;
  int distance_ = 0;
  bool in_content_ = false;
};

bool is_lowercase_name(std::string_view segment) {
  return std::ranges::all_of(segment, [](char c) { return c == lower(c) && !is_digit(c); }) &&
         !may_be_token(segment);
}

}  // namespace

struct SecretFilter::Context {
  int depth = 0;
  bool signs_in = false;       // the page is one for signing in, or the query is OAuth's
  bool expects_token = false;  // under any name
  bool is_signed = false;
};

FOOTPATH_PER_LINE bool SecretFilter::may_be_in_path(std::string_view path) {
  static constexpr auto marks = [] {
    std::array<bool, 256> table{};
    // J is the rarest letter of the eyJ that encoded JSON begins with.
    for (const char c : std::string_view("/@;&?#(%=J")) table[static_cast<std::uint8_t>(c)] = true;
    return table;
  }();
  for (std::size_t at = 0, start = 0; at < path.size(); ++at) {
    if (!marks[static_cast<std::uint8_t>(path[at])]) continue;
    if (path[at] != '/' || token_cue(path.substr(start, at - start)) != TokenCue::none) return true;
    start = at + 1;
  }
  return false;
}

bool SecretFilter::is_kept(std::string_view path) const {
  return std::ranges::any_of(kept_paths_, [&](std::string_view prefix) {
    return same_letters(split_url(path).path.substr(0, prefix.size()), prefix);
  });
}

bool SecretFilter::is_secret(std::string_view name, std::string_view value,
                             const Context& context) const {
  if (std::ranges::count(kept_, name) > 0) return false;
  std::string name_buffer;
  std::string value_buffer;
  name = fully_decoded(name, name_buffer);
  value = fully_decoded(value, value_buffer);
  if (is_secret_anywhere(name) || is_secret_anywhere(value)) return true;
  // A token may stand alone, and a whole query may have been encoded once too often.
  if (value.empty() && name.find('=') != npos) value = std::exchange(name, {});
  if (context.expects_token && may_be_token(value.empty() ? name : value)) return true;

  switch (secret_condition(name)) {
    case SecretIf::always:
      return true;
    case SecretIf::signed_url:
      if (context.is_signed) return true;
      break;
    case SecretIf::token:
      // sid=12345 is more often a story than a session.
      if (may_be_token(value) && (!all_digits(value) || value.size() >= 12)) return true;
      [[fallthrough]];
    case SecretIf::random:
      if (looks_random(value)) return true;
      [[fallthrough]];
    case SecretIf::signing_in:
      if (context.signs_in) return true;
      break;
    case SecretIf::unknown:
      // vBulletin's session, and nginx's secure link.
      if ((name == "s" && value.size() == 32 && looks_random(value) &&
           value.find_first_of("+-") == npos) ||
          (name == "md5" && context.is_signed)) {
        return true;
      }
  }
  if (std::ranges::none_of(value, [](char c) { return c == '/' || c == '?' || c == '='; }))
    return false;
  return context.depth >= max_url_nesting ||
         url_without(value, context.depth + 1).size() != value.size();
}

std::string SecretFilter::parameters_without(std::string_view parameters,
                                             const Context& context) const {
  std::string kept;
  kept.reserve(parameters.size());
  append_parameters_except(kept, parameters, [&](const Parameter& parameter) {
    return is_secret(parameter.name, parameter.value, context);
  });
  return kept;
}

std::string SecretFilter::path_without(std::string_view path, int depth) const {
  const bool is_absolute = path.starts_with('/');
  const bool has_cues = !is_kept(path);
  std::vector<std::string> kept;
  std::size_t after_cue = 0;
  CueTracker cues;
  bool token_found = false;
  bool drop_rest = false;
  std::string buffer;
  for (bool more = true; more;) {
    more = path.find('/') != npos;
    const std::string_view segment = take_until(path, '/');
    // Parameters follow a semicolon, or are a query that lost its ? or had it encoded.
    const std::size_t mark = std::min(segment.find_first_of(";&?#"), segment.size());
    std::string_view name = segment.substr(0, mark);
    std::string parameters;
    if (mark < segment.size()) {
      const std::string_view given = segment.substr(mark + 1);
      parameters = parameters_without(given, {.depth = depth, .signs_in = cues.signs_in()});
      if (!parameters.empty() || given.empty()) parameters.insert(0, 1, segment[mark]);
    }
    // The user and password of a URL that is, or is inside, this path.
    if (kept.size() >= 2 && kept.back().empty() && name.find('@') != npos && name[0] != '@') {
      name.remove_prefix(name.rfind('@') + 1);
    }
    const std::string_view decoded = fully_decoded(name, buffer);
    const TokenCue cue = cues.cue();
    const bool is_cue = has_cues && cues.pass(decoded);
    const bool is_token = (cue == TokenCue::strong && may_be_token(decoded)) ||
                          (cue == TokenCue::weak && looks_random(decoded));
    drop_rest =
        drop_rest || (cue == TokenCue::strong && path.size() > 1 && is_base64_number(decoded));
    if (is_cue && !is_token) after_cue = kept.size() + 1;
    if (is_token && !std::exchange(token_found, true)) {
      // What stands between a cue and its token names the user.
      const auto first =
          kept.begin() + static_cast<std::ptrdiff_t>(std::min(after_cue, kept.size()));
      kept.erase(std::remove_if(first, kept.end(), std::not_fn(is_lowercase_name)), kept.end());
    }
    const std::size_t equals = decoded.find('=');
    const bool is_dropped =
        is_token || (drop_rest && !decoded.empty()) ||
        (token_found && !is_lowercase_name(decoded)) || is_secret_anywhere(decoded) ||
        is_cookieless_session(decoded) ||
        (equals != npos &&
         is_secret(decoded.substr(0, equals), decoded.substr(equals + 1), {.depth = depth}));
    if (!is_dropped) kept.push_back(std::string(name) + parameters);
  }
  if (kept.size() == 1 && kept[0].empty() && is_absolute) return "/";
  std::string joined;
  for (const std::string& segment : kept) joined.append(segment).push_back('/');
  if (!joined.empty()) joined.pop_back();
  return joined;
}

std::string SecretFilter::query_without(std::string_view path, std::string_view query,
                                        int depth) const {
  CueTracker cues;
  if (is_kept(path)) path = {};
  while (!path.empty()) {
    const std::string_view segment = take_until(path, '/');
    if (!segment.empty()) cues.pass(segment.substr(0, segment.find_first_of(";&?#")));
  }
  Context context{
      .depth = depth, .signs_in = cues.signs_in(), .expects_token = cues.cue() == TokenCue::strong};
  bool has_code = false;
  bool has_state = false;
  bool has_token = false;
  bool has_digest = false;
  bool expires = false;
  for (std::string_view rest = query; !rest.empty();) {
    const Parameter parameter = take_parameter(rest);
    const bool is_code = same_letters(parameter.name, "code");
    const bool is_state = same_letters(parameter.name, "state");
    has_code |= is_code;
    has_state |= is_state;
    // ?state=CA&code=94110 is a place.
    has_token |=
        (is_code || is_state) && !all_digits(parameter.value) && may_be_token(parameter.value);
    has_digest |= parameter.name == "md5" || parameter.name == "token";
    expires |= same_letters(parameter.name, "expires");
    context.is_signed |= names_signature(parameter.name);
  }
  context.signs_in |= has_code && has_state && has_token;
  context.is_signed |= has_digest && expires;
  return parameters_without(query, context);
}

std::string SecretFilter::url_without(std::string_view url, int depth) const {
  if (const std::string_view origin = depth == 0 && !own_hosts_.empty() ? origin_of(url) : "";
      !origin.empty() && own_hosts_.contains(origin.substr(origin_scheme.size()))) {
    return std::string(origin) + url_without(url.substr(origin.size()));
  }
  const std::size_t hash = url.find('#');
  std::string_view query = url.substr(0, hash);
  const bool has_query = query.find('?') != npos;
  const std::string_view path = take_until(query, '?');
  std::string kept = may_be_in_path(path) ? path_without(path, depth) : std::string(path);
  if (has_query) {
    const std::string rest = query_without(path, query, depth);
    if (!rest.empty() || query.empty()) kept.append("?").append(rest);
  }
  if (hash != npos) {
    // OAuth puts tokens into the fragment, and some sites their whole path.
    const std::string_view fragment = url.substr(hash + 1);
    const std::string rest = depth < max_url_nesting ? url_without(fragment, depth + 1) : "";
    if (!rest.empty() || fragment.empty()) kept.append("#").append(rest);
  }
  return kept;
}

std::string SecretFilter::line_without(std::string_view line) const {
  constexpr std::size_t enough = 1024;
  std::string kept;
  while (!line.empty() && kept.size() < enough) {
    const std::string_view word = line.substr(0, line.find_first_of(" \t\",|"));
    if (word.find_first_of("/?=") == npos) {
      kept += word;
    } else {
      kept += url_without(word);
    }
    kept += line.substr(word.size(), 1);
    line.remove_prefix(std::min(line.size(), word.size() + 1));
  }
  return kept;
}

}  // namespace footpath::urls
