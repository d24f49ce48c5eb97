#pragma once

#include <cstdint>
#include <string_view>

#include "base/file.h"
#include "shogi/hcpe3.h"

namespace yagura::trainer {

// Tells a file of whole games from one that was shuffled, sampled or merged, where each reads as many games.
class GameOrder {
 public:
  // True if it takes up the game before after a gap, as where a converter left out moves for their evals.
  bool add(const shogi::Hcpe3Game& game);
  // Throws a base::Error that ends in `consequence` unless the games seem whole.
  void require(const base::Path& input, std::string_view consequence) const;

 private:
  std::uint64_t gaps_ = 0;  // The short ones.
  std::uint64_t games_ = 0;
  std::uint64_t moves_ = 0;
  std::uint64_t moves_alone_ = 0;
  shogi::Hcp last_start_{};
  shogi::Position last_end_;
  shogi::Result last_result_ = shogi::Result::kUnknown;
};

}  // namespace yagura::trainer
