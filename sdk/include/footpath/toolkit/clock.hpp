// "Now" for a stream of events. It is the time of the newest, so that a replay of old data behaves
// as it did then; but one wrong clock cannot move it far, since a leap needs a witness.
#pragma once

#include <footpath/plugin.h>

#include <algorithm>
#include <cstdint>

namespace fp {

// Its bytes may be stored as they are.
class Clock {
 public:
  // Times this near are taken to agree.
  static constexpr std::int64_t kTolerance = 300'000;

  // 0 until an event has a time.
  std::int64_t now() const { return now_; }

  // `visitor` tells people apart, and is not 0. An event is punctual if it agreed with the wall
  // clock when it was stored.
  void note(std::int64_t time, std::uint64_t visitor, bool is_punctual = false) {
    if (time < FP_FIRST_TIME) return;
    if (witnesses_ == 0) return begin_at(time, visitor);
    // The wall clock is a witness, but not to a leap out of a replay of old data.
    const bool is_witnessed = is_punctual && time - now_ < kWeek;
    if (is_witnessed && time < now_ - kTolerance) now_ = time;
    if (time < now_ - kMonth) {
      // Older logs may be added at any time. They overrule only a time that one event gave.
      if (witnesses_ == 1 && ++dissenters_ == kManyDissenters) begin_at(time, visitor);
      return;
    }
    dissenters_ = 0;
    if (visitor != last_visitor_) {
      has_crowd_ = 1;
      anchor_ = now_;
    }
    if (is_leap(time) && leaper_ != 0 && leaper_ != visitor) {
      advance(std::min(time, leap_));
      anchor_ = now_;
    }
    if (is_leap(time) && !is_witnessed) {
      leap_ = time;
      leaper_ = visitor;
      return;
    }
    leaper_ = 0;
    if (visitor != last_visitor_ && time - now_ <= reach()) learn_gap(time - now_);
    last_visitor_ = visitor;
    advance(time);
  }

  void forget_visitors() { leaper_ = last_visitor_ = 0; }

  bool is_sound() const {
    const auto is_time = [](std::int64_t time) {
      return time >= FP_FIRST_TIME && time <= -FP_FIRST_TIME;
    };
    return is_time(now_) && is_time(anchor_) && is_time(leap_) && is_time(usual_gap_);
  }

 private:
  static constexpr std::int64_t kGapsInLeap = 16;
  static constexpr std::int64_t kWeek = 7 * 86'400'000LL;
  static constexpr std::int64_t kMonth = 30 * 86'400'000LL;
  static constexpr std::uint16_t kManyDissenters = 32;

  void begin_at(std::int64_t time, std::uint64_t visitor) {
    *this = {};
    now_ = anchor_ = time;
    last_visitor_ = visitor;
    witnesses_ = 1;
  }

  std::int64_t reach() const { return std::max(kTolerance, kGapsInLeap * usual_gap_); }

  // While there has been only one visitor, no one could second them.
  bool is_leap(std::int64_t time) const {
    return has_crowd_ != 0 && time > now_ && time - anchor_ > reach();
  }

  // One long pause must not make the next leap an ordinary step.
  void learn_gap(std::int64_t gap) {
    usual_gap_ += (std::clamp<std::int64_t>(gap, 0, reach()) - usual_gap_) / kGapsInLeap;
  }

  void advance(std::int64_t time) {
    if (time - now_ > reach()) learn_gap(time - now_);
    witnesses_ = time - now_ > kMonth ? 1 : 2;
    now_ = std::max(now_, time);
  }

  std::int64_t now_ = 0;
  std::int64_t anchor_ = 0;  // where `last_visitor_` found it, so that they cannot creep ahead
  std::int64_t usual_gap_ = 0;
  std::int64_t leap_ = 0;  // the time that `leaper_` alone has reached
  std::uint64_t leaper_ = 0;
  std::uint64_t last_visitor_ = 0;
  std::uint32_t has_crowd_ = 0;
  std::uint16_t witnesses_ = 0;  // none, one or more
  std::uint16_t dissenters_ = 0;
};

}  // namespace fp
