#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace yagura::play {

// What a game gave the first player, in half points.
enum class Points : std::uint8_t { kLoss, kDraw, kWin };

// A rating difference with its 95% interval. A clean sweep makes the value and one bound infinite.
struct Elo {
  double value = 0;
  double low = 0;
  double high = 0;
};

// The first player's results. The two games of an opening are correlated, so the statistics treat the pair as the
// unit, with five outcomes.
struct Score {
  std::array<int, 3> games{};  // By Points.
  std::array<int, 5> pairs{};  // By the pair's half points.

  void add_game(Points points) { ++games[static_cast<int>(points)]; }
  // Call once both games have been added.
  void add_pair(Points a, Points b) { ++pairs[static_cast<int>(a) + static_cast<int>(b)]; }

  int wins() const { return games[2]; }
  int draws() const { return games[1]; }
  int losses() const { return games[0]; }
  int game_count() const { return wins() + draws() + losses(); }

  // Over the finished pairs.
  Elo elo() const;
  // "+12 =3 -5, Elo +127.0 (+10.2 to +260.9)"
  std::string summary() const;
};

// A sequential probability ratio test of "the first player is `elo1` stronger" against "it is `elo0` stronger".
struct Sprt {
  enum class Verdict : std::uint8_t { kUndecided, kAcceptElo0, kAcceptElo1 };

  double elo0 = 0;
  double elo1 = 5;
  double alpha = 0.05;  // The chance of accepting elo1 when elo0 is true.
  double beta = 0.05;   // And the reverse.

  double log_likelihood_ratio(const Score& score) const;
  double lower_bound() const;
  double upper_bound() const;
  Verdict verdict(const Score& score) const;
};

}  // namespace yagura::play
