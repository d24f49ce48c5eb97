#include "search/mate/proof_search.h"

#include <algorithm>

#include "base/scramble.h"
#include "search/mate/short_mate.h"

namespace yagura::search {

using namespace shogi;

ProofSearch::ProofSearch(std::size_t table_bytes) : table_(table_bytes), path_(MateSolver::kLongestMate + 1) {}

void ProofSearch::begin(const Position& root, std::span<const Position> history) {
  attacker_ = root.side_to_move();
  nodes_ = 0;

  // The attacker's hand stands for both only among problems with the same pieces in play.
  Hand pieces(root.hand(kBlack).bits() + root.hand(kWhite).bits());
  for (const Square square : root.occupied()) {
    if (const Kind kind = kind_of(root.piece_on(square)); kind != kKing) pieces.add(unpromoted(kind));
  }
  salt_ = base::scramble(pieces.bits(), attacker_);

  const auto exact = [&](const Position& position) {
    return base::scramble(position.board_key(), position.hand(attacker_).bits());
  };
  std::vector<std::uint64_t> played{exact(root)};
  for (const Position& position : history) played.push_back(exact(position));
  std::ranges::sort(played);
  forbidden_.clear();
  for (std::size_t i = 2; i < played.size(); ++i) {
    if (played[i] != played[i - 2]) continue;
    forbidden_.push_back(played[i]);
    salt_ = base::scramble(salt_, played[i]);
  }
}

// A forbidden position breaks the rule that a better hand is never worse, so then every hand gets a board of its own.
std::uint64_t ProofSearch::board_key(std::uint64_t board, Hand hand) const {
  return (forbidden_.empty() ? board : base::scramble(board, hand.bits())) ^ salt_;
}

ProofSearch::Answer ProofSearch::search(const Position& position, int plies, const MateLimits& limits) {
  limits_ = &limits;
  stopped_ = false;
  ProofNode& root = path_[0];
  root.position = position;
  root.attacking = position.side_to_move() == attacker_;
  root.plies_left = plies;
  const Hand hand = position.hand(attacker_);
  const std::uint64_t board = board_key(position.board_key(), hand);
  root.key = {board, hand, base::scramble(board, hand.bits())};
  root.best = nullptr;
  if (root.attacking) {
    if (const Move move = mate_in_one(position)) return {root.mate_by(move), move};
  }
  const Standing standing = visit(0, {}, true, false);
  return {standing, root.best == nullptr ? kNoMove : root.best->move};
}

bool ProofSearch::must_stop() {
  stopped_ = stopped_ || nodes_ >= limits_->nodes ||
             (limits_->stop != nullptr && limits_->stop->load(std::memory_order_relaxed)) ||
             (nodes_ % 128 == 1 && std::chrono::steady_clock::now() >= limits_->deadline);
  return stopped_;
}

void ProofSearch::look_up(int depth, ProofNode::Child& child) const {
  const ProofNode& node = path_[depth];
  const ProofKey& key = child.key;
  child.waiting = false;
  if (!forbidden_.empty() && std::ranges::binary_search(forbidden_, key.board ^ salt_)) {
    child.standing = Standing::no_mate(key.hand, Standing::kForever);
    return;
  }
  // The shortest mate never returns to a board with the same hand or a worse one.
  if (on_path_[key.board % on_path_.size()] != 0) {
    for (int earlier = depth - 1; earlier >= 0; earlier -= 2) {
      if (path_[earlier].key.board != key.board || !path_[earlier].key.hand.dominates(key.hand)) continue;
      child.standing = Standing::no_mate(key.hand, Standing::kForever, earlier);
      return;
    }
  }
  const ProofTable::Found found = table_.find(key, node.plies_left - 1);
  child.seen = found.seen;
  child.old = found.seen && found.depth <= depth;
  child.standing = found.seen || found.standing.settled() ? found.standing : node.outlook.after(child.move);
}

void ProofSearch::wake_successors(int depth, ProofNode::Child* child) {
  const ProofNode& node = path_[depth];
  for (; child != &node.children.back() && node.has_failed(*child) && child[1].waiting; ++child)
    look_up(depth, child[1]);
}

void ProofSearch::expand(int depth) {
  ProofNode& node = path_[depth];
  node.generate();
  for (ProofNode::Child& child : node.children) {
    child.key.board = board_key(node.position.board_key_after(child.move), child.key.hand);
    child.key.path = base::scramble(node.key.path, child.move.bits());
    if (!child.waiting) table_.prefetch(child.key.board);
  }
  node.outlook = Outlook(node.position, node.attacking, node.children.size());  // While the buckets are on their way.
  bool failed = false;
  for (ProofNode::Child& child : node.children) {
    if (!child.waiting || failed) look_up(depth, child);
    failed = !child.waiting && node.has_failed(child);
  }
}

// `insist` is Kishimoto's threshold control: around a cycle the numbers feed on themselves and pass any threshold
// with no work done, so below a child that may be in one, the search goes on until it reaches something new.
Standing ProofSearch::visit(int depth, Thresholds thresholds, bool seen, bool insist) {
  ProofNode& node = path_[depth];
  const std::uint64_t first_node = nodes_++;
  if (!seen) table_.prefetch_to_store(node.key.board);
  const auto finish = [&](Standing standing) {
    if (standing.repeats >= depth) standing.repeats = Standing::kForever;  // The cycles all close at or below here.
    table_.store(node.key, standing, depth, nodes_ - first_node);
    return standing;
  };
  if (node.attacking) {
    if (const Move move = seen ? kNoMove : mate_in_one(node.position)) return finish(node.mate_by(move));
    if (node.plies_left < 3) return finish(Standing::no_mate(node.key.hand, 1));
  }

  ++on_path_[node.key.board % on_path_.size()];
  expand(depth);
  Standing standing = node.combine();
  const auto is_old = [](const ProofNode::Child& child) { return child.old; };
  insist = seen && (insist || std::ranges::any_of(node.children, is_old));
  if (insist && !standing.settled()) {
    thresholds = {std::max(thresholds.proof, standing.proof + 1), std::max(thresholds.disproof, standing.disproof + 1)};
  }
  while (standing.proof < thresholds.proof && standing.disproof < thresholds.disproof && !must_stop()) {
    ProofNode::Child& child = *node.best;
    ProofNode& next = path_[depth + 1];
    next.position = node.position;
    next.position.play(child.move);
    next.key = child.key;
    next.plies_left = node.plies_left - 1;
    next.attacking = !node.attacking;
    child.standing = visit(depth + 1, node.child_thresholds(thresholds), child.seen, insist);
    child.seen = true;
    insist = false;
    wake_successors(depth, &child);
    standing = node.combine();
  }
  --on_path_[node.key.board % on_path_.size()];
  return finish(standing);
}

}  // namespace yagura::search
