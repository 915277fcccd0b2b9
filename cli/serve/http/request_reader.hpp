// Turns the bytes of one connection into requests. It does no input or output.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "message.hpp"

namespace cli::http {

class RequestReader {
 public:
  enum class Step : std::uint8_t {
    more,   // it needs more bytes
    head,   // request() has all but its body, so that it can be refused unread
    whole,  // request() is complete, until the next call
  };

  RequestReader();
  ~RequestReader();

  void add(std::string_view bytes) { unread_ += bytes; }

  // Throws a Refusal, after which nothing more can be read.
  Step next();

  // Frees what it holds.
  void clear();

  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] std::size_t body_bytes() const;
  // Whether any of a request has come, besides one that is whole.
  [[nodiscard]] bool has_begun() const;

 private:
  struct Parser;

  bool feed_parser();
  void read_head();

  std::string unread_;
  std::size_t parsed_ = 0;  // of unread_
  std::unique_ptr<Parser> parser_;
  Request request_;
};

}  // namespace cli::http
