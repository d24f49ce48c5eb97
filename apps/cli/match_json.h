#pragma once

#include <nlohmann/json.hpp>

#include "play/match/score.h"

namespace yagura::apps {

// What `match` and `duel` both print.
inline nlohmann::ordered_json to_json(const play::Score& score) {
  const play::Elo elo = score.elo();
  return {{"games", score.game_count()}, {"wins", score.wins()}, {"draws", score.draws()}, {"losses", score.losses()},
          {"pairs", score.pairs},        {"elo", elo.value},     {"elo_low", elo.low},     {"elo_high", elo.high}};
}

}  // namespace yagura::apps
