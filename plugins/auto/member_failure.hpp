// One member's failure must not fail the blend.
#pragma once

#include <footpath/failure.hpp>
#include <string>

namespace footpath::blend {

// A member refused a setting that the user gave it.
struct MemberSettingFailure : fp::Failure {
  explicit MemberSettingFailure(const std::string& message) : Failure(message, FP_BAD_SETTING) {}
};

// Runs `attempt`, and gives the message of its failure, or "". A cancellation goes through, and so
// does a user's mistake.
template <class Attempt>
std::string failure_of(const Attempt& attempt) {
  try {
    attempt();
  } catch (const MemberSettingFailure&) {
    throw;
  } catch (const fp::Failure& failure) {
    if (failure.status() == FP_CANCELLED) throw;
    return failure.what();
  }
  return "";
}

}  // namespace footpath::blend
