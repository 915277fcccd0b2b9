// What a log's first lines show of its producer, where the names of its fields leave that open.
#pragma once

#include <cstdint>
#include <string_view>

#include "ingest/formats/row.hpp"

namespace footpath::ingest {

// A key such as "uri" holds nginx's decoded $uri in one log, and the URL as it was sent in another.
enum class PathForm : std::uint8_t { open, as_sent, decoded };

// What the path alone shows, beside the query that its line has.
PathForm form_of_path(std::string_view path, std::string_view query);

class LogHabits {
 public:
  static constexpr std::size_t sample_lines = 1000;

  // Returns whether more rows could tell more.
  bool note(const Row& row);

  // A line without one is then no answered request.
  [[nodiscard]] bool has_statuses() const { return has_statuses_; }
  // CloudFront percent-encodes its values once more, also in JSON and tables.
  [[nodiscard]] bool is_percent_escaped() const { return is_from_cloudfront_ && !has_spaces_; }
  [[nodiscard]] bool has_decoded_paths() const {
    return decoded_lead_ > 0 || (decoded_lead_ == 0 && has_queries_);
  }

 private:
  bool has_statuses_ = false;
  bool has_queries_ = false;
  bool is_from_cloudfront_ = false;
  bool has_spaces_ = false;  // in a user agent, so that some tool has undone the escapes
  int decoded_lead_ = 0;     // paths that look decoded, less those that look as sent
};

}  // namespace footpath::ingest
