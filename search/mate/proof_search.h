#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "search/mate/proof_node.h"
#include "search/mate/solver.h"

namespace yagura::search {

// df-pn: answers "is there a mate within so many plies?" for a position with either side to move.
class ProofSearch {
 public:
  struct Answer {
    Standing standing;
    // The quickest mating check or the longest defence if proved; the defence that escapes if disproved.
    shogi::Move move = shogi::kNoMove;
  };

  explicit ProofSearch(std::size_t table_bytes);

  void clear() { table_.clear(); }
  // Starts work on a problem in which the mover attacks, and counts nodes from 0.
  void begin(const shogi::Position& root, std::span<const shogi::Position> history);
  // For the root or a position that follows from it. `plies` is odd if the attacker moves, and even otherwise. It
  // gives up, unsettled, when nodes() reaches `limits.nodes`, at the deadline or on the stop flag.
  Answer search(const shogi::Position& position, int plies, const MateLimits& limits);
  std::uint64_t nodes() const { return nodes_; }

 private:
  Standing visit(int depth, Thresholds thresholds, bool seen, bool insist);
  void look_up(int depth, ProofNode::Child& child) const;
  void expand(int depth);
  void wake_successors(int depth, ProofNode::Child* child);
  std::uint64_t board_key(std::uint64_t board, shogi::Hand hand) const;
  bool must_stop();

  ProofTable table_;
  std::vector<ProofNode> path_;
  std::array<std::uint16_t, 4096> on_path_{};  // How many boards of the path have these low bits.
  shogi::Color attacker_ = shogi::kBlack;
  std::uint64_t salt_ = 0;                // Keeps problems apart that share boards but not answers.
  std::vector<std::uint64_t> forbidden_;  // Positions whose next occurrence ends the game, sorted.
  const MateLimits* limits_ = nullptr;
  std::uint64_t nodes_ = 0;
  bool stopped_ = false;
};

}  // namespace yagura::search
