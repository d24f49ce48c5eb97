#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "shogi/position.h"

namespace yagura::shogi {

// The most moves that any reader accepts in one game. The longest real games have under 2,000.
constexpr int kMaxGameMoves = 10'000;

enum class Ending : std::uint8_t {
  kNone,  // Still going, or the record does not say.
  kResignation,
  kMate,  // No legal move, in check or not.
  kRepetition,
  kPerpetualCheck,
  kDeclaration,
  kMoveLimit,
  kImpasse,  // Jishogi, agreed as a draw.
  kDraw,     // For any other reason.
  kTimeUp,
  kIllegalMove,  // Any foul, a false declaration included.
  kForfeit,      // A player did not come, or lost the connection.
  kAborted,
  kNoMate,      // A mate problem without a solution.
  kSealedMove,  // Adjourned.
};
// "resignation", "perpetual check" and so on.
std::string_view name_of(Ending ending);
// "draw", "black", "white" or "unknown".
std::string_view name_of(Result result);

struct Outcome {
  Ending ending = Ending::kNone;
  Result result = Result::kUnknown;

  bool is_over() const { return ending != Ending::kNone; }
  bool operator==(const Outcome&) const = default;
};

// Whether the mover may declare a win by the CSA's 27-point rule.
bool can_declare_win(const Position& position);

// A start position and the moves played from it.
class Game {
 public:
  explicit Game(const Position& start = Position()) : positions_{start} {}

  const Position& start() const { return positions_.front(); }
  const Position& position() const { return positions_.back(); }
  std::span<const Move> moves() const { return moves_; }
  // Element i is the position before move i, and the last is position(). play() invalidates references to them.
  std::span<const Position> positions() const { return positions_; }

  // Throws a base::Error with the cause if the move is illegal. It does not ask whether the game is over.
  void play(Move move);
  // There must be a move to take back.
  void undo();

  // What the rules say of the present position: fourfold repetition or perpetual check; else a draw if move number
  // `max_moves` has been played, even with mate, as on floodgate (0 is no limit); else mate. Declaring is up to the
  // player: see can_declare_win().
  Outcome outcome(int max_moves = 0) const;

 private:
  Outcome repetition() const;

  std::vector<Position> positions_;
  std::vector<Move> moves_;
};

}  // namespace yagura::shogi
