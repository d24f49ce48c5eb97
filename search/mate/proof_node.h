#pragma once

#include <cstdint>
#include <vector>

#include "search/mate/outlook.h"
#include "search/mate/proof_table.h"
#include "shogi/position.h"

namespace yagura::search {

// A visit ends when either number reaches its threshold.
struct Thresholds {
  std::uint32_t proof = Standing::kInfinite;
  std::uint32_t disproof = Standing::kInfinite;
};

// A position on the path of the proof search, and the arithmetic over its moves.
struct ProofNode {
  struct Child {
    ProofKey key;
    Standing standing;
    shogi::Move move;
    // Left out until the child before it has failed. Like moves, such as drops on one square, mostly share a fate:
    // counting them all would inflate the numbers, and the first one's proof shortens the others'.
    bool waiting = false;
    bool seen = false;
    bool old = false;  // Also met nearer the root, so perhaps part of a cycle.
  };

  // Fills `children` with the checks or the evasions; of their keys, only the hands.
  void generate();
  // The node's standing from its children's. Sets `best`, and what child_thresholds() needs.
  Standing combine();
  Thresholds child_thresholds(Thresholds own) const;
  // The standing if `move` mates at once.
  Standing mate_by(shogi::Move move) const;
  bool has_failed(const Child& child) const { return attacking ? child.standing.disproved() : child.standing.proved(); }

  shogi::Position position;
  ProofKey key;
  int plies_left = 0;
  bool attacking = true;
  std::vector<Child> children;
  Outlook outlook;        // For the children that the table does not know.
  Child* best = nullptr;  // To search next or, once the node is settled, the one that decides its length.

 private:
  Standing won_by(const Child& child) const;
  Standing lost();

  std::uint32_t runner_up_ = 0;
  std::uint32_t others_ = 0;  // What the children other than `best` add to the summed number.
};

}  // namespace yagura::search
