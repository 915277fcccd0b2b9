#include "members.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

namespace footpath::blend {
namespace {

// Each user's sessions as one. Where most sessions hold a view or two, as with purchases or
// ratings, the steps between sessions are most of what there is to count.
fp::SessionBuilder joined_by_user(const fp::View& view) {
  const fp::Sessions sessions = view.sessions();
  std::vector<std::uint32_t> next_of_user(sessions.size(), FP_NONE);
  std::vector<std::uint32_t> first(view.user_count(), FP_NONE);
  for (std::uint32_t session = sessions.size(); session-- > 0;) {
    const std::uint32_t user = sessions[session].user();
    if (user != FP_NONE) next_of_user[session] = std::exchange(first[user], session);
  }
  fp::SessionBuilder joined;
  joined.reserve(view.user_count(), sessions.event_count());
  for (const fp::Session session : sessions) {
    if (session.user() != FP_NONE && first[session.user()] != session.index()) continue;
    for (std::uint32_t at = session.index(); at != FP_NONE; at = next_of_user[at]) {
      joined.add(sessions[at], 0, sessions[at].size());
    }
    joined.end_session(session.user());
  }
  return joined;
}

// By member. The host spells each entry as "rules.decay": 0.3.
nlohmann::json given_settings(const fp::Host& host) {
  const nlohmann::json entries = nlohmann::json::parse(host.text("member_settings"));
  nlohmann::json given = nlohmann::json::object();
  for (const auto& entry : entries.items()) {
    const std::size_t dot = entry.key().find('.');
    if (dot == std::string::npos) {
      fp::bad_setting("the member setting \"" + entry.key() +
                      "\" must name a member and its setting, as rules.decay does");
    }
    given[entry.key().substr(0, dot)][entry.key().substr(dot + 1)] = entry.value();
  }
  return given;
}

void give_settings(const fp::Host& host, std::vector<MemberSpec>& members) {
  const nlohmann::json given = given_settings(host);
  for (const auto& entry : given.items()) {
    const auto spec = std::ranges::find(members, entry.key(), &MemberSpec::name);
    if (spec == members.end()) {
      std::string names;
      for (const MemberSpec& member : members) names += (names.empty() ? "" : ", ") + member.name;
      fp::bad_setting("there are settings for \"" + entry.key() +
                      "\", which is not a member; the members are " + names);
    }
    spec->settings = entry.value().dump();
    open_member(host, *spec);  // refuses a wrong one before any work is done
  }
}

// A declaration may have a "trial" value, which skips work that only a served model repays.
MemberSpec for_trial(const fp::Host& host, MemberSpec spec) {
  nlohmann::json settings = nlohmann::json::parse(spec.settings);
  for (const nlohmann::json& one : declared_settings(host, spec)) {
    if (one.contains("trial")) settings[one.at("name").get<std::string>()] = one.at("trial");
  }
  spec.settings = settings.dump();
  return spec;
}

const char* verb_for(FitPurpose purpose) {
  if (purpose == FitPurpose::kFinal) return "fitting";
  return purpose == FitPurpose::kTrial ? "trying" : "tuning";
}

}  // namespace

nlohmann::json declared_settings(const fp::Host& host, const MemberSpec& spec) {
  const char* declared = open_member(host, spec).host()->plugin->settings;
  return nlohmann::json::parse(declared == nullptr ? "[]" : declared);
}

std::vector<MemberSpec> find_members(const fp::Host& host, const fp::Job& job) {
  std::vector<std::string> wanted = nlohmann::json::parse(host.text("members"));
  const bool takes_any = wanted.empty();
  std::vector<MemberSpec> members;
  for (std::uint32_t index = 0; const fp_plugin* plugin = host.installed(index); ++index) {
    const std::string name = plugin->name;
    if (name == host.raw()->plugin->name ||
        fp::find_offer<fp_recommender>(*plugin, FP_RECOMMENDER) == nullptr) {
      continue;
    }
    const bool segments = fp::find_offer<fp_clusterer>(*plugin, FP_CLUSTERER) != nullptr;
    // What these know is in their tails, and the blend has a tail of its own.
    const auto* tail = fp::find_offer<fp_tail>(*plugin, FP_TAIL);
    const bool is_all_tail = tail != nullptr && (tail->flags & FP_TAIL_STANDS_ALONE) != 0 &&
                             fp::find_offer<fp_updater>(*plugin, FP_UPDATER) == nullptr;
    if (takes_any ? segments || is_all_tail : std::erase(wanted, name) == 0) continue;
    if (members.size() == kMostMembers) {
      job.warn(name + " is not tried: a blend has at most " + std::to_string(kMostMembers) +
               " members, which the setting \"members\" can choose");
      continue;
    }
    members.push_back({name, signal_count_of(*plugin)});
  }
  if (!wanted.empty()) {
    fp::bad_setting("the setting \"members\" names \"" + wanted.front() +
                    "\", which is not another installed recommender");
  }
  if (members.empty()) throw fp::Failure("no other recommender is installed to blend");
  give_settings(host, members);
  return members;
}

Fitter::Fitter(const fp::Host& host, const fp::View& view, bool joins_sessions)
    : host_(host), view_(view) {
  if (joins_sessions) histories_.emplace(view, joined_by_user(view));
}

MemberFit Fitter::fit(const MemberSpec& spec, const fp::Job& job, FitPurpose purpose) const {
  const std::string stage = verb_for(purpose) + (" " + spec.name);
  const fp_job& outer = *job.raw();
  MemberFit fitted;
  fp::JobRecorder renamed(
      {.should_stop =
           [&](const char*, std::uint64_t done, std::uint64_t total) {
             return outer.progress(outer.context, stage.c_str(), done, total) != 0;
           },
       .warn = [&](const char* message) { fitted.warnings.emplace_back(message); }});
  job.progress(stage.c_str(), 0, 0);
  const bool is_final = purpose == FitPurpose::kFinal;
  const fp::Member member = open_member(host_, is_final ? spec : for_trial(host_, spec));
  try {
    fitted.model = member.fit(view_for(member), fp::Job(renamed.raw()), /*keep_state=*/false).model;
  } catch (const fp::Failure& failure) {
    // It is the user's mistake only if they gave this member a setting.
    if (failure.status() != FP_BAD_SETTING || !given_settings(host_).contains(spec.name)) throw;
    throw MemberSettingFailure(spec.name + ": " + failure.what());
  }
  return fitted;
}

}  // namespace footpath::blend
