#include "connection.hpp"

#include <algorithm>
#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>

#include "guard.hpp"

namespace cli::http {
namespace {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;

// Bodies up to this size always find room, whatever others are sending.
constexpr std::size_t small_body_bytes = 64 << 10;
constexpr std::size_t max_large_body_bytes = 256 << 20;
// Parsing more would hold up the loop's other connections.
constexpr std::size_t quick_body_bytes = 256 << 10;

Refusal late_request() { return {408, "timeout", "the request was sent too slowly"}; }

}  // namespace

Connections::Place Connections::add(Connection* connection) {
  const std::scoped_lock lock(mutex_);
  ++metrics_.connections;
  return all_.insert(all_.end(), connection);
}

void Connections::remove(Place place) {
  const std::scoped_lock lock(mutex_);
  --metrics_.connections;
  all_.erase(place);
}

bool Connections::empty() {
  const std::scoped_lock lock(mutex_);
  return all_.empty();
}

bool Connections::make_room(std::size_t limit) {
  const std::scoped_lock lock(mutex_);
  if (all_.size() < limit) return true;
  const auto is_open = [](Connection* one) {
    const std::scoped_lock own_lock(one->phase_mutex_);
    return one->phase_ != Connection::Phase::dropped;
  };
  // One that was turned away is past the limit until it has gone.
  for (auto open = std::ranges::count_if(all_, is_open); std::cmp_greater_equal(open, limit);
       --open) {
    if (!drop_slowest()) return false;
  }
  return true;
}

bool Connections::drop_slowest() {
  using enum Connection::Phase;
  Connection* slowest = nullptr;
  std::unique_lock<std::mutex> slowest_lock;
  for (Connection* one : all_) {
    std::unique_lock own_lock(one->phase_mutex_);
    if (one->phase_ == dropped || one->phase_ == working) continue;
    if (slowest != nullptr && slowest->since_ <= one->since_) continue;
    slowest = one;
    slowest_lock = std::move(own_lock);
  }
  if (slowest == nullptr) return false;
  slowest->drop();
  ++metrics_.connections_dropped;
  return true;
}

void Connections::drop_overdue(Clock::time_point idle_since, Clock::time_point in_transfer) {
  using enum Connection::Phase;
  const std::scoped_lock lock(mutex_);
  for (Connection* one : all_) {
    const std::scoped_lock own_lock(one->phase_mutex_);
    ErrorCode ignored;
    // Its request may have come while its loop was answering another's.
    if (one->phase_ == idle && one->since_ < idle_since && one->socket_.available(ignored) == 0)
      one->drop();
    if (one->since_ >= in_transfer) continue;
    if (one->phase_ == receiving || one->phase_ == sending) ++metrics_.connections_dropped;
    if (one->phase_ == sending || one->phase_ == late) one->drop();
    if (one->phase_ != receiving) continue;
    // This ends its read, and it can still say why.
    one->phase_ = late;
    one->since_ = Clock::now();
    one->socket_.shutdown(Socket::shutdown_receive, ignored);
  }
}

Connection::Connection(Service& service, Socket socket)
    : service_(service), socket_(std::move(socket)), place_(service.connections.add(this)) {
  ErrorCode ignored;
  socket_.set_option(asio::ip::tcp::no_delay(true), ignored);
}

Connection::~Connection() {
  service_.large_body_bytes -= held_bytes_;
  service_.connections.remove(place_);
}

bool Connection::enter(Phase phase) {
  const std::scoped_lock lock(phase_mutex_);
  if (phase_ == Phase::dropped || (phase_ == Phase::late && phase != Phase::sending)) return false;
  if (std::exchange(phase_, phase) != phase) since_ = Clock::now();
  return true;
}

// Unlike closing, this is safe while another thread uses the socket. What is pending then fails.
void Connection::drop() {
  phase_ = Phase::dropped;
  ErrorCode ignored;
  socket_.shutdown(Socket::shutdown_both, ignored);
}

void Connection::read() {
  socket_.async_read_some(asio::buffer(incoming_),
                          [this, self = shared_from_this()](ErrorCode error, std::size_t size) {
                            if (!enter(Phase::receiving)) return refuse(late_request());
                            if (error) return;
                            reader_.add({incoming_.data(), size});
                            advance();
                          });
}

void Connection::advance() {
  using enum RequestReader::Step;
  try {
    auto step = reader_.next();
    if (step == head) {
      admit();
      if (reader_.request().expects_continue) {
        static constexpr std::string_view go_on = "HTTP/1.1 100 Continue\r\n\r\n";
        return asio::async_write(socket_, asio::buffer(go_on.data(), go_on.size()),
                                 [self = shared_from_this()](ErrorCode error, std::size_t) {
                                   if (!error) self->advance();
                                 });
      }
      step = reader_.next();
    }
    hold_body(reader_.body_bytes());
    step == whole ? dispatch() : read();
  } catch (const Refusal& refusal) {
    refuse(refusal);
  }
}

void Connection::admit() {
  const Request& request = reader_.request();
  const auto found = std::ranges::find(service_.routes, request.path, &Route::path);
  route_ = found == service_.routes.end() ? nullptr : &*found;
  check_sender(request, service_.options.token, route_ != nullptr && route_->is_public);
  if (route_ == nullptr)
    throw Refusal(404, "not_found", "there is no such path; GET /openapi.json lists them");
  if (route_->method == "GET") {
    if (request.method == "GET" || request.method == "HEAD") return;
    throw Refusal(405, "bad_request", "this path takes GET", "Allow: GET, HEAD\r\n");
  }
  if (request.method != "POST")
    throw Refusal(405, "bad_request", "this path takes POST", "Allow: POST\r\n");
  check_content_type(request);
  if (!request.query_string.empty())
    throw Refusal(400, "invalid_argument", "a POST takes its arguments in the body, not the URL");
}

void Connection::hold_body(std::size_t bytes) {
  if (bytes <= small_body_bytes) bytes = 0;
  const std::size_t before = std::exchange(held_bytes_, bytes);
  if (bytes == before) return;
  const std::size_t total = service_.large_body_bytes += bytes - before;
  if (bytes > before && total > max_large_body_bytes) {
    throw Refusal(503, "busy", "the server holds its limit of 256 MiB of bodies; try again",
                  "Retry-After: 1\r\n");
  }
}

void Connection::dispatch() {
  if (!enter(Phase::working)) throw late_request();
  const Request& request = reader_.request();
  const bool writes =
      route_->lane == Lane::write || (route_->writes != nullptr && route_->writes(request));
  if (!writes && route_->lane == Lane::query && request.body.size() <= quick_body_bytes)
    return answer();
  asio::post(writes ? service_.writes : service_.bulk,
             [self = shared_from_this()] { self->answer(); });
}

void Connection::answer() {
  Response response;
  try {
    response = route_->handle(reader_.request());
  } catch (const Refusal& refusal) {
    response = refusal.response();
  } catch (const std::exception& error) {
    response = Refusal(500, "internal", error.what()).response();
  }
  service_.metrics.count_request(route_->path, response.status, Clock::now() - since_);
  send(std::move(response), reader_.request().keep_alive && !service_.is_stopping);
}

void Connection::refuse(const Refusal& refusal) {
  if (!enter(Phase::sending)) return;
  Response response = refusal.response();
  service_.metrics.count_request(route_ == nullptr ? "other" : route_->path, response.status, {});
  send(std::move(response), false);
}

void Connection::send(Response response, bool keep_alive) {
  enter(Phase::sending);
  head_ = head_of(response, keep_alive);
  if (reader_.request().method != "HEAD") body_ = std::move(response.body);
  const std::array<asio::const_buffer, 2> parts{asio::buffer(head_), asio::buffer(body_)};
  asio::async_write(socket_, parts,
                    [this, keep_alive, self = shared_from_this()](ErrorCode error, std::size_t) {
                      if (error) return;
                      std::string().swap(body_);
                      keep_alive ? await_request() : end();
                    });
}

void Connection::await_request() {
  route_ = nullptr;
  if (enter(reader_.has_begun() ? Phase::receiving : Phase::idle)) advance();
}

void Connection::end() {
  const bool may_get_more = reader_.has_begun() || route_ == nullptr;
  reader_.clear();
  hold_body(0);
  ErrorCode ignored;
  socket_.shutdown(Socket::shutdown_send, ignored);
  if (may_get_more) linger();
}

// Closing with bytes unread would reset the connection, and the client could lose the response.
void Connection::linger() {
  socket_.async_read_some(asio::buffer(incoming_),
                          [this, self = shared_from_this()](ErrorCode error, std::size_t) {
                            if (!error && enter(Phase::sending)) linger();
                          });
}

}  // namespace cli::http
