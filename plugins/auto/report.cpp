#include "report.hpp"

#include <algorithm>
#include <cmath>
#include <footpath/json_writer.hpp>

namespace footpath::blend {
namespace {

void add_figure(fp::Json& json, const char* name, std::optional<double> figure, double steps) {
  if (figure) json.field(name, std::round(*figure * steps) / steps + 0.0);
}

}  // namespace

MemberReport& Report::member(const std::string& name) {
  const auto found = std::ranges::find(members, name, &MemberReport::name);
  return found != members.end() ? *found : members.emplace_back(MemberReport{name});
}

std::string Report::fail(const std::string& name, const std::string& failure) {
  member(name) = {name, "failed", failure};
  return name + " is left out of the blend: " + failure;
}

std::string Report::json() const {
  fp::Json json;
  json.begin_object().field("ranker", ranker).field("held_out_queries", queries);
  add_figure(json, "mrr", mrr, 1e4);
  add_figure(json, "fixed_blend_mrr", fixed_mrr, 1e4);
  json.key("members").begin_array();
  for (const MemberReport& member : members) {
    json.begin_object().field("name", member.name).field("role", member.role);
    add_figure(json, "mrr_alone", member.mrr_alone, 1e4);
    add_figure(json, "gain", member.gain, 1e4);
    add_figure(json, "work", member.work, 1);
    add_figure(json, "bytes_per_event", member.bytes_per_event, 10);
    add_figure(json, "content_weight", member.content_weight, 1e3);
    if (member.settings != "{}") json.key("settings").raw(member.settings);
    if (!member.failure.empty()) json.field("failure", member.failure);
    json.end_object();
  }
  return json.end_array().end_object().text();
}

}  // namespace footpath::blend
