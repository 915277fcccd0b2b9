// Lines in the layout that a server's format string gives.
#include "ingest/formats/formats.hpp"
#include "ingest/formats/log_layout.hpp"
#include "ingest/ingest.hpp"
#include "ingest/values/numbers.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

class FormatStringParser final : public LineParser {
 public:
  FormatStringParser(LogLayout layout, std::string_view cookie)
      : layout_(std::move(layout)),
        cookie_name_(cookie),
        has_bare_path_(std::ranges::any_of(layout_.values, [](const LayoutValue& value) {
          return value.field == Field::path && value.followed_by.starts_with(' ');
        })) {}

  Parsed parse(std::string_view line, Row& row) override {
    // A decoded path may hold spaces. Without quotes, only the values after it show where it ends.
    constexpr int max_spaces = 32;
    for (int spaces = 0; has_bare_path_ && spaces <= max_spaces; ++spaces) {
      if (read(line, spaces, row) && values_fit(row)) return Parsed::row;
    }
    return read(line, 0, row) ? Parsed::row : Parsed::malformed;
  }

 private:
  bool read(std::string_view line, int spaces_in_path, Row& row) {
    if (!line.starts_with(layout_.start)) return false;
    line.remove_prefix(layout_.start.size());
    row.clear();
    row.escapes = layout_.escapes;
    row.path_is_decoded = true;
    for (const LayoutValue& value : layout_.values) {
      const std::size_t size = value.field == Field::path ? path_size(line, value, spaces_in_path)
                                                          : value_size(line, value);
      if (size > line.size()) return false;
      std::string_view text = line.substr(0, size);
      line.remove_prefix(size + value.followed_by.size());
      if (value.is_one_cookie) text = cookie_.assign(cookie_name_).append("=").append(text);
      if (value.field == Field::address && text.find(' ') < text.find(',')) return false;
      if (value.is_protocol) protocol_ = text;
      if (value.holds_query) row.set(Field::query, take_query(text));
      row.set(value.field, text);
      piece(value.piece) = trimmed(text);
    }
    if (!piece(TimePiece::year).empty()) row.set(Field::time, joined_time());
    return true;
  }

  [[nodiscard]] bool values_fit(const Row& row) const {
    return (!row.has(Field::status) || parse_status(row[Field::status])) &&
           (protocol_.empty() || protocol_.starts_with("HTTP/"));
  }

  // Takes the query off a decoded path, which may have question marks of its own.
  std::string_view take_query(std::string_view& url) const {
    const std::size_t start = url.find_first_not_of('?', url.find('?'));
    if (layout_.empty_is_dash && url.ends_with('-') && start >= url.size() - 1) {
      url.remove_suffix(1);
      return {};
    }
    if (start != npos) {
      const std::string_view query = url.substr(start - 1);
      url = url.substr(0, start - 1);
      return query;
    }
    // Apache writes ? for an empty query too. That is the likelier after a folder or a file's name.
    if (!layout_.is_nginx && url.ends_with('?') &&
        (url.ends_with("/?") || url.find('.', url.rfind('/')) != npos)) {
      url.remove_suffix(1);
    }
    return {};
  }

  [[nodiscard]] std::size_t path_size(std::string_view rest, const LayoutValue& value,
                                      int spaces) const {
    const std::string& border = value.followed_by;
    if (border == "?") {
      const std::size_t query = rest.find_first_not_of('?', rest.find('?'));
      return query == npos ? rest.rfind('?') : query - 1;
    }
    if (!border.starts_with(' ')) return value_size(rest, value);
    std::size_t at = rest.find(border);
    for (; spaces > 0 && at != npos; --spaces) at = rest.find(border, at + 1);
    return at;
  }

  // npos if what must follow the value is not there.
  [[nodiscard]] std::size_t value_size(std::string_view rest, const LayoutValue& value) const {
    const std::string& border = value.followed_by;
    if (border.empty()) {
      if (value.min_size > 0) return value.min_size;
      if (&value != &layout_.values.back()) return rest.find('/');  // a host, and then its URL
      const bool is_word = value.field == Field::status || value.field == Field::bytes;
      return is_word ? std::min(rest.size(), rest.find(' ')) : rest.size();
    }
    if (border[0] == '"' && layout_.escapes != Escapes::none) {
      std::size_t at = closing_quote(rest, 0);
      while (at != npos && !rest.substr(at).starts_with(border)) at = closing_quote(rest, at + 1);
      return at;
    }
    if (border == ":" && value.field == Field::address) {
      return rest.substr(0, rest.find_first_of(" \t|\"")).rfind(':');
    }
    std::size_t from = value.min_size;
    if (border[0] == ' ' && value.field == Field::request) {
      // The protocol shows where a request without quotes ends.
      const std::size_t protocol = rest.find(" HTTP/");
      if (protocol != npos) from = protocol + 1;
    }
    std::size_t at = rest.find(border, from);
    // X-Forwarded-For and nginx's upstream values are lists: "a, b".
    while (border[0] == ' ' && at != npos && at > 0 && rest[at - 1] == ',')
      at = rest.find(border, at + 1);
    return at;
  }

  std::string_view& piece(TimePiece which) { return pieces_.at(static_cast<std::size_t>(which)); }

  std::string_view joined_time() {
    using enum TimePiece;
    time_ = piece(year).size() != 2 ? "" : piece(year) < "69" ? "20" : "19";
    time_ += piece(year);
    for (const auto& [separator, which] : {std::pair{'-', month},
                                           {'-', day},
                                           {' ', hour},
                                           {':', minute},
                                           {':', second},
                                           {'.', fraction},
                                           {' ', half},
                                           {' ', zone}}) {
      if (!piece(which).empty()) time_.append(1, separator).append(piece(which));
    }
    return time_;
  }

  LogLayout layout_;
  std::string cookie_name_;
  bool has_bare_path_;
  std::string_view protocol_;
  std::string cookie_;
  std::string time_;
  std::array<std::string_view, static_cast<std::size_t>(TimePiece::none) + 1> pieces_;
};

}  // namespace

std::unique_ptr<LineParser> format_string_parser(std::string_view format, std::string_view cookie) {
  return std::make_unique<FormatStringParser>(parse_log_layout(format, cookie), cookie);
}

void check_log_format(const Settings& stored) {
  const std::string& format = stored.text("log_format");
  if (is_format_string(format)) format_string_parser(format, stored.text("visitor_cookie"));
}

}  // namespace footpath::ingest
