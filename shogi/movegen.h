#pragma once

// Every generator gives strictly legal moves: no king left in check, no pawn-drop mate.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "shogi/position.h"

namespace yagura::shogi {

// A game has at most 593. Without an enemy king in the way, there can be 531 drops on an empty board, and each spare
// piece adds at most its moves less the drops that it blocks: 28 + 17 + 3 * 4 + 3 * 3 + 2 for R, B, S, L and K.
constexpr int kMaxLegalMoves = 599;

class MoveList {
 public:
  // Not defaulted, so that `MoveList{}` too leaves the storage untouched.
  MoveList() {}  // NOLINT(modernize-use-equals-default)

  Move* begin() { return moves_; }
  Move* end() { return moves_ + size_; }
  const Move* begin() const { return moves_; }
  const Move* end() const { return moves_ + size_; }
  const Move* data() const { return moves_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Move& operator[](std::size_t index) { return moves_[index]; }
  Move operator[](std::size_t index) const { return moves_[index]; }
  bool contains(Move move) const { return std::find(begin(), end(), move) != end(); }

  void push_back(Move move) { moves_[size_++] = move; }
  // Ends the list at a pointer into it, as after std::remove_if.
  void set_end(const Move* end) { size_ = static_cast<std::size_t>(end - moves_); }

 private:
  std::size_t size_ = 0;
  Move moves_[kMaxLegalMoves + 15];  // Moves are written a vector at a time, and may overshoot.
};

// In check, these are the evasions.
MoveList legal_moves(const Position& position);
// The same, less those for which Position::is_useless_non_promotion holds. It is empty only if legal_moves() is.
MoveList useful_moves(const Position& position);
// The legal moves that give check, non-promotions included. The mover may be in check.
MoveList checking_moves(const Position& position);

// Much faster than generating them.
bool has_legal_move(const Position& position);
inline bool is_checkmate(const Position& position) { return position.in_check() && !has_legal_move(position); }

// The number of legal move sequences of that length.
std::uint64_t perft(const Position& position, int depth);

}  // namespace yagura::shogi
