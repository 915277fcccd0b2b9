#include <array>

#include "ingest/detection/names.hpp"

namespace footpath::ingest {
namespace {

// Among others: nginx's variables, W3C's fields, and the keys of Caddy, Traefik, Cloudflare, Google
// Cloud and the Elastic Common Schema.
constexpr std::array<FieldNames, 18> log_names{{
    {Field::address, "address",
     "request.client_ip request.remote_ip request.remote_addr ClientHost ClientAddr remote_addr "
     "c-ip client_ip remote_ip remote_host remote_address ip_address ip address client "
     "httpRequest.remoteIp source.ip client.address source.address"},
    {Field::forwarded_for, "forwarded_for",
     "http_x_forwarded_for X-Forwarded-For request_X-Forwarded-For request.headers.X-Forwarded-For "
     "cs(X-Forwarded-For) forwarded_for proxy_add_x_forwarded_for http_cf_connecting_ip "
     "http_x_real_ip"},
    {Field::user, "user", "remote_user cs-username ClientUsername user_id username user"},
    {Field::cookie, "cookie",
     "http_cookie cs(Cookie) request.headers.Cookie request_Cookie cookie"},
    {Field::time, "time",
     "StartUTC time_iso8601 time_local msec ts timestamp time datetime EdgeStartTimestamp "
     "start_time timestamp(ms) EdgeEndTimestamp StartLocal"},
    {Field::date, "date", "date"},
    {Field::host, "host",
     "x-host-header RequestHost RequestAddr ClientRequestHost url.domain host "
     "http_host cs-host vhost server_name destination.domain"},
    {Field::request, "request", "request request_line"},
    {Field::method, "method",
     "request_method cs-method ClientRequestMethod method http_method verb "
     "httpRequest.requestMethod http.request.method"},
    {Field::url, "url",
     "request_uri RequestPath cs-uri ClientRequestURI request_url url httpRequest.requestUrl "
     "url.original url.full ClientRequestPath"},
    {Field::path, "path", "cs-uri-stem uri document_uri url.path path"},
    {Field::query, "query", "cs-uri-query query_string args url.query query"},
    {Field::status, "status",
     "DownstreamStatus sc-status EdgeResponseStatus status status_code response_status "
     "response_code http_status response httpRequest.status http.response.status_code"},
    {Field::bytes, "bytes",
     "body_bytes_sent DownstreamContentSize sc-bytes EdgeResponseBytes bytes_sent bytes size "
     "httpRequest.responseSize http.response.body.bytes http.response.bytes"},
    {Field::agent, "agent",
     "http_user_agent request.headers.User-Agent request_User-Agent cs(User-Agent) "
     "ClientRequestUserAgent user_agent agent ua httpRequest.userAgent user_agent.original"},
    {Field::referrer, "referrer",
     "http_referer request.headers.Referer request_Referer cs(Referer) cs(Referrer) "
     "ClientRequestReferer http_referrer referer referrer httpRequest.referer "
     "http.request.referrer"},
    {Field::edge, "",
     "x-edge-location x-edge-request-id x-edge-result-type x-edge-response-result-type "
     "x-edge-detailed-result-type DistributionId"},
    {Field::log, "", "log message _raw result._raw textPayload content line"},
}};

}  // namespace

std::span<const FieldNames> log_field_names() { return log_names; }

}  // namespace footpath::ingest
