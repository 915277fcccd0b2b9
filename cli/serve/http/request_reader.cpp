#include "request_reader.hpp"

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

namespace cli::http {
namespace {

namespace beast = boost::beast;

Refusal long_head() {
  return {431, "limit", "the request's URL and header fields are past the limit of 32 KiB"};
}

Refusal long_body() {
  return {413, "limit", "the request's body is past the limit of 16 MiB; send it in parts"};
}

Refusal not_http(const std::string& cause) {
  return {400, "bad_request", "the request is not valid HTTP/1.1: " + cause};
}

// Assigning an empty request would keep the body's memory.
void forget(Request& request) {
  Request empty;
  std::swap(request, empty);
}

std::optional<std::string> only_field(const beast::http::fields& fields, const char* name) {
  const auto [first, end] = fields.equal_range(name);
  if (first == end) return std::nullopt;
  if (std::next(first) != end) throw not_http(std::string("it has two fields named ") + name);
  return std::string(first->value().data(), first->value().size());
}

}  // namespace

struct RequestReader::Parser : beast::http::request_parser<beast::http::string_body> {};

RequestReader::RequestReader() = default;
RequestReader::~RequestReader() = default;

RequestReader::Step RequestReader::next() {
  if (!parser_) {
    forget(request_);
    if (!has_begun()) return Step::more;
    parser_ = std::make_unique<Parser>();
    parser_->header_limit(max_head_bytes);
    parser_->body_limit(max_body_bytes);
  }
  while (!parser_->is_done()) {
    const bool had_head = parser_->is_header_done();
    if (!feed_parser()) return Step::more;
    if (!had_head && parser_->is_header_done()) {
      read_head();
      return Step::head;
    }
  }
  request_.body = std::move(parser_->get().body());
  parser_.reset();
  unread_.erase(0, std::exchange(parsed_, 0));
  return Step::whole;
}

void RequestReader::clear() {
  parser_.reset();
  unread_.clear();
  parsed_ = 0;
  forget(request_);
}

std::size_t RequestReader::body_bytes() const {
  return parser_ ? parser_->get().body().size() : request_.body.size();
}

bool RequestReader::has_begun() const { return parser_ || !unread_.empty(); }

// Returns whether it got any further.
bool RequestReader::feed_parser() {
  beast::error_code error = beast::http::error::need_more;
  if (parsed_ < unread_.size()) {
    // More at once could hold a field of 64 KiB, for which Beast throws.
    const auto rest = boost::asio::buffer(unread_) + parsed_;
    parsed_ += parser_->put(boost::asio::buffer(rest, max_head_bytes), error);
  }
  if (!error) return true;
  if (error == beast::http::error::header_limit) throw long_head();
  if (error == beast::http::error::body_limit) throw long_body();
  if (error != beast::http::error::need_more) throw not_http(error.message());
  unread_.erase(0, std::exchange(parsed_, 0));
  // Beast bounds neither a chunk's first line nor the fields that trail a body.
  if (unread_.size() >= max_head_bytes) throw long_head();
  return false;
}

void RequestReader::read_head() {
  const auto& head = parser_->get();
  // Beast 1.74 can miss this limit.
  if (parser_->content_length().value_or(0) > max_body_bytes) throw long_body();
  const std::string target(head.target().data(), head.target().size());
  const std::size_t mark = std::min(target.find('?'), target.size());
  request_ = {.method = std::string(head.method_string().data(), head.method_string().size()),
              .path = target.substr(0, mark),
              .query_string = target.substr(std::min(mark + 1, target.size())),
              .host = only_field(head, "Host"),
              .origin = only_field(head, "Origin"),
              .fetch_site = only_field(head, "Sec-Fetch-Site"),
              .authorization = only_field(head, "Authorization"),
              .content_type = only_field(head, "Content-Type"),
              .keep_alive = parser_->keep_alive(),
              .expects_continue = head.version() >= 11 && !parser_->is_done() &&
                                  beast::iequals(head["Expect"], "100-continue")};
  if (!request_.host && head.version() >= 11) throw not_http("it has no Host");
  // A proxy in front must not see the body end elsewhere.
  const auto framing = only_field(head, "Transfer-Encoding");
  if (framing && (!beast::iequals(*framing, "chunked") || head.count("Content-Length") > 0))
    throw not_http("its Transfer-Encoding must be chunked alone, with no Content-Length");
  const auto coding = only_field(head, "Content-Encoding");
  if (coding && !beast::iequals(*coding, "identity"))
    throw Refusal(415, "bad_request", "the body must not be compressed");
}

}  // namespace cli::http
