// Finds the plugins that can be members, and fits them.
#pragma once

#include <footpath/member.hpp>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "ensemble.hpp"
#include "member_failure.hpp"

namespace footpath::blend {

// The recommenders that the setting "members" names or, if it names none, all that are installed
// but for the blend itself, those that segment users and those that are only a tail. In order of
// name, with what "member_settings" has for them.
std::vector<MemberSpec> find_members(const fp::Host& host, const fp::Job& job);

struct MemberFit {
  fp::Buffer model;
  std::vector<std::string> warnings;
};

// The list in a member's fp_plugin.settings.
nlohmann::json declared_settings(const fp::Host& host, const MemberSpec& spec);

// Only a final fit is served. The others take the settings' "trial" values.
enum class FitPurpose : std::uint8_t { kFinal, kTrial, kTuning };

// Fits members on one view.
class Fitter {
 public:
  Fitter(const fp::Host& host, const fp::View& view, bool joins_sessions);

  // The sessions that members are fitted on.
  fp::Sessions sequences() const { return (histories_ ? histories_->view() : view_).sessions(); }

  // Throws if the member fails, or the job is cancelled.
  MemberFit fit(const MemberSpec& spec, const fp::Job& job, FitPurpose purpose) const;

 private:
  fp::Host host_;
  fp::View view_;
  std::optional<fp::DerivedView> histories_;
};

}  // namespace footpath::blend
