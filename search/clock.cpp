#include "search/clock.h"

#include <algorithm>

namespace yagura::search {
namespace {

// The number of own moves over which to spread the main time. Byoyomi and increments let a player spend it sooner.
int horizon(const Clock& clock, int move_number, int move_limit) {
  const bool sudden_death = clock.byoyomi.count() <= 0 && clock.increment.count() <= 0;
  const int opening = std::max(0, 40 - move_number) / 2;
  const int moves = (sudden_death ? 40 : 18) + opening;
  if (move_limit < move_number) return moves;
  return std::min(moves, (move_limit - move_number) / 2 + 2);
}

bool is_close(const Race& race) {
  return race.first_visits * 2 < race.second_visits * 3 ||
         (race.second_value > race.first_value && race.first_visits < race.second_visits * 8);
}

}  // namespace

TimeBudget plan_time(const Clock& clock, const Margins& margins, int move_number, int move_limit) {
  constexpr Milliseconds kZero{0};
  const Milliseconds increment = std::max(clock.increment, kZero);
  const Milliseconds byoyomi = std::max(clock.byoyomi, kZero);
  const Milliseconds available = std::max(clock.remaining + increment, kZero) + byoyomi;
  const Milliseconds margin = std::min(byoyomi > kZero ? margins.byoyomi : margins.main_time, available * 3 / 4);
  const Milliseconds usable = available - margin;

  const Milliseconds renewed = std::min(increment + byoyomi, usable);  // What the next move gets anyway.
  const Milliseconds share = (usable - renewed) / horizon(clock, move_number, move_limit);
  const Milliseconds target = renewed + share;
  return {target, std::min(target * 3, std::max(target, renewed + (usable - renewed) / 3))};
}

bool time_is_up(const TimeBudget& budget, Milliseconds elapsed, const Race& race) {
  if (elapsed >= budget.most) return true;
  if (elapsed * 8 < budget.target) return false;  // The speed is not known yet.
  const Milliseconds end = is_close(race) ? budget.most : budget.target;
  const double playouts_left = static_cast<double>((end - elapsed).count()) * race.playouts_a_millisecond;
  return elapsed >= end || static_cast<double>(race.first_visits - race.second_visits) > playouts_left;
}

}  // namespace yagura::search
