#pragma once

// How strongly the engine plays. Below full strength, levels count playouts, so they are the same on any device.

#include <cstdint>
#include <random>
#include <span>

#include "search/options.h"
#include "search/report.h"

namespace yagura::apps {

struct Level {
  const char* english;
  const char* japanese;
  std::uint64_t playouts;  // 0 for as many as the time allows. With 1, the move is drawn from the network's priors.
  float sharpness;         // The power of the priors in that draw.
  int mate_plies;          // The longest mate that it sees at a glance.
  bool serious;            // It uses the mate solver, and resigns when hopeless. Otherwise the player gets to mate.
};

std::span<const Level> levels();

// For looking at a position, on the player's time or in analysis.
search::Options watching_options(const Level& level);
// For the engine's own move. Once it has seen a mate, no level forgets it.
search::Options playing_options(const Level& level, bool has_seen_mate);
// One of the report's lines, of which there must be one. A proven win is never passed over.
const search::Line& choose_line(const Level& level, const search::Report& report, std::mt19937& random);

}  // namespace yagura::apps
