#pragma once

#include <chrono>
#include <cstdint>

namespace yagura::search {

using Milliseconds = std::chrono::milliseconds;
using Instant = std::chrono::steady_clock::time_point;

inline Instant now() { return std::chrono::steady_clock::now(); }

// The mover's clock. All three parts may be spent on this move.
struct Clock {
  Milliseconds remaining{0};  // Without this move's increment, so it may be negative.
  Milliseconds increment{0};
  Milliseconds byoyomi{0};
};

// Time held back for the way to the referee. A margin takes at most three quarters of what is left.
struct Margins {
  Milliseconds byoyomi{50};
  Milliseconds main_time{1000};  // Where there is no byoyomi.
};

struct TimeBudget {
  Milliseconds target{0};  // For an ordinary move.
  Milliseconds most{0};    // Never passed.
};

// `move_number` is that of the move to be chosen, and `move_limit` the game's last, or 0.
TimeBudget plan_time(const Clock& clock, const Margins& margins, int move_number, int move_limit);

// How the two most visited moves stand.
struct Race {
  std::uint64_t first_visits = 0;
  std::uint64_t second_visits = 0;
  float first_value = 0;
  float second_value = 0;
  double playouts_a_millisecond = 0;
};

// Ends a move early when the leader cannot be caught, and lets it run over its target while the race is close.
bool time_is_up(const TimeBudget& budget, Milliseconds elapsed, const Race& race);

}  // namespace yagura::search
