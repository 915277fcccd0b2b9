#include "ensemble.hpp"

#include <algorithm>

#include "network.hpp"

namespace footpath::blend {
namespace {

constexpr std::uint32_t kJoinsSessions = 1;
constexpr std::uint32_t kHasReorders = 2;
constexpr std::uint32_t kHasTail = 4;
constexpr std::uint32_t kHasEncoder = 8;

}  // namespace

Ensemble Ensemble::read(fp::ModelReader& reader) {
  Ensemble ensemble;
  const auto count = reader.value<std::uint64_t>();
  fp::require(count <= kMostMembers);
  ensemble.members.resize(count);
  for (MemberSpec& spec : ensemble.members) {
    spec.name = reader.text();
    spec.signal_count = reader.value<std::uint32_t>();
    spec.weight = reader.value<float>();
    std::ranges::copy(reader.array<float>(FP_SIGNAL_COUNT), spec.typical.begin());
    fp::require(spec.signal_count <= FP_SIGNAL_COUNT && spec.weight >= 0 && spec.weight <= 1 &&
                std::ranges::min(spec.typical) >= 0);
  }
  ensemble.candidates = reader.value<std::uint32_t>();
  ensemble.repeat_weight = reader.value<float>();
  const auto flags = reader.value<std::uint32_t>();
  ensemble.joins_sessions = (flags & kJoinsSessions) != 0;
  ensemble.has_reorders = (flags & kHasReorders) != 0;
  ensemble.has_tail = (flags & kHasTail) != 0;
  ensemble.has_encoder = (flags & kHasEncoder) != 0;
  for (MemberSpec& spec : ensemble.members) {
    if (!ensemble.has_tail) break;
    spec.settings = reader.text();
    spec.content_weight = reader.value<float>();
    spec.content_spread = reader.value<float>();
    fp::require(spec.content_weight > 0 && spec.content_weight <= 2 && spec.content_spread >= 0);
  }
  const auto ranker = reader.array<float>();
  fp::require(ensemble.candidates <= 10'000 && ensemble.repeat_weight >= 0 &&
              ensemble.repeat_weight <= 1000);
  fp::require(ranker.size() % layers_for(feature_count(ensemble)).back().end() == 0,
              "the ranker does not fit the members");
  ensemble.ranker.assign(ranker.begin(), ranker.end());
  return ensemble;
}

void Ensemble::write(fp::ModelWriter& writer) const {
  writer.value<std::uint64_t>(members.size());
  for (const MemberSpec& spec : members) {
    writer.text(spec.name);
    writer.value(spec.signal_count);
    writer.value(spec.weight);
    writer.array(spec.typical);
  }
  writer.value(candidates);
  writer.value(repeat_weight);
  writer.value<std::uint32_t>((joins_sessions ? kJoinsSessions : 0) |
                              (has_reorders ? kHasReorders : 0) | kHasTail |
                              (has_encoder ? kHasEncoder : 0));
  for (const MemberSpec& spec : members) {
    writer.text(spec.settings);
    writer.value(spec.content_weight);
    writer.value(spec.content_spread);
  }
  writer.array(ranker);
}

std::size_t first_column(const Ensemble& ensemble, std::size_t member) {
  std::size_t column = kOwnFeatureCount;
  for (std::size_t at = 0; at < member; ++at) column += column_count(ensemble.members[at]);
  return column;
}

std::size_t first_habit_column(const Ensemble& ensemble) {
  return first_column(ensemble, ensemble.members.size()) +
         (ensemble.has_encoder ? kEncoderFeatureCount : 0);
}

std::size_t feature_count(const Ensemble& ensemble) {
  const std::size_t habits = ensemble.has_reorders ? kHabitFeatureCount : 0;
  return round_up(first_habit_column(ensemble) + habits, kColumnStep);
}

}  // namespace footpath::blend
