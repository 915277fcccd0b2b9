// How the members' answers are combined. It outlives the members' models: an update keeps it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <footpath/member.hpp>
#include <footpath/model_bytes.hpp>
#include <string>
#include <vector>

namespace footpath::blend {

// Sets of members are bits of a 32-bit word, and one bit stands for the user's own views.
inline constexpr std::size_t kMostMembers = 31;
inline constexpr std::uint32_t kOwnViews = 1U << kMostMembers;

// A member that only ranks has two signals: one from an item's place, and its score.
inline constexpr std::uint32_t kRankedSignalCount = 2;

inline std::uint32_t signal_count_of(const fp_plugin& plugin) {
  const bool gives_signals = fp::find_offer<fp_signals>(plugin, FP_SIGNALS) != nullptr;
  return gives_signals ? FP_SIGNAL_COUNT : kRankedSignalCount;
}

struct MemberSpec {
  std::string name;
  // 0 for a member in reserve, which is asked only when the others leave a list short.
  std::uint32_t signal_count = 0;
  float weight = 0;                              // in the fixed blend, which picks the candidates
  std::array<float, FP_SIGNAL_COUNT> typical{};  // the usual size of each signal's best value
  std::string settings = "{}";  // a JSON object: the user's, and those that were tuned
  float content_weight = 0.5F;  // of its votes, if it takes new items
  float content_spread = 0;     // the usual one of its scores for such items, or 0 if unknown
};

inline fp::Member open_member(const fp::Host& host, const MemberSpec& spec) {
  return {host, spec.name.c_str(), spec.settings.c_str()};
}

struct Ensemble {
  std::vector<MemberSpec> members;
  std::uint32_t candidates = 0;  // how many unseen items the ranker scores
  float repeat_weight = 0;       // of the user's own views, in the fixed blend
  bool joins_sessions = false;   // members are fitted on whole histories, not single sessions
  bool has_reorders = false;     // people often want again what they had in an earlier session
  bool has_tail = true;          // and associations, as those of release 1.0 do not
  bool has_encoder = false;
  std::vector<float> ranker;  // each network's parameters; empty if the fixed blend ranks

  static Ensemble read(fp::ModelReader& reader);
  void write(fp::ModelWriter& writer) const;
};

// A row of features starts with these, and goes on with each member's columns.
inline constexpr std::size_t kOwnFeatureCount = 41;
// Then come the encoder's, if there is one.
inline constexpr std::size_t kEncoderFeatureCount = 2;
// With reorders, it ends with these.
inline constexpr std::size_t kHabitFeatureCount = 15;

// Each signal against the query's best, each against its usual size, and the best of signal 0.
constexpr std::size_t column_count(const MemberSpec& spec) {
  return spec.signal_count == 0 ? 0 : 2 * std::size_t{spec.signal_count} + 1;
}

std::size_t first_column(const Ensemble& ensemble, std::size_t member);
std::size_t first_habit_column(const Ensemble& ensemble);
std::size_t feature_count(const Ensemble& ensemble);

}  // namespace footpath::blend
