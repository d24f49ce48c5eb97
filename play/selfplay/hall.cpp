#include "play/selfplay/hall.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <list>
#include <mutex>
#include <utility>

#include "base/error.h"
#include "base/thread_pool.h"

namespace yagura::play {
namespace {

constexpr int kFlights = 2;      // A thread gathers one while the network has the other.
constexpr int kGamesAPlace = 2;  // In a batch. Playouts that end in the cache or with a verdict leave theirs empty.
constexpr int kWidestStep = 8;   // Playouts of one game in a batch, when games are too few to fill it.
constexpr std::size_t kMateTableBytes = std::size_t{4} << 20;
// Enough for the most legal moves at every node. Only what the trees reach is ever touched.
constexpr std::size_t kBytesAPlayout = 1200;
constexpr std::size_t kBytesARoot = 48'000;

// No clock is running, so a CPU may have longer batches than in a search. Still longer ones would only put off the end
// of the first game.
int batch_size_for(runtime::Evaluator::Appetite appetite) {
  return std::max(appetite.batch_size, std::min(4 * appetite.batch_size, 64));
}

// What the threads share.
class Hall {
 public:
  Hall(std::span<const Player> all, HallSize wanted, const Programme& programme)
      : players(all), size(wanted), mate_nodes(programme.mate_nodes), programme_(programme) {
    const runtime::Evaluator::Appetite appetite = players[0].evaluator.appetite();
    if (size.batch == 0) size.batch = batch_size_for(appetite);
    if (size.threads == 0) size.threads = appetite.threads;
    if (size.games == 0) size.games = size.threads * kFlights * size.batch * kGamesAPlace;
    size.games = static_cast<int>(std::min<std::int64_t>(size.games, programme.games));
    size.threads = std::min(size.threads, size.games);
    for (const Player& player : players) {
      if (player.evaluator.policy_only()) base::fail("this network has no value head, so it cannot search");
      styles.push_back(player.style);
      const std::size_t bytes = static_cast<std::size_t>(size.cache_megabytes) << 20;
      caches.push_back(bytes > 0 ? std::make_unique<search::EvaluationCache>(bytes) : nullptr);
    }
  }

  std::optional<Fixture> next_fixture() {
    if (started_ == programme_.games) return std::nullopt;
    const std::lock_guard lock(mutex_);
    return started_ < programme_.games ? std::optional(programme_.fixture(started_++)) : std::nullopt;
  }
  void finish(const PlayedGame& game) {
    const std::lock_guard lock(mutex_);
    // What failed may be a write, and nothing must follow half a game.
    if (failed) return;
    try {
      programme_.finished(game);
    } catch (...) {
      failed = true;
      throw;
    }
  }
  bool closing() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (lock) {
      const auto& [stop, progress] = programme_.steward;
      if (progress) progress(static_cast<double>(moves) / game_length());
      if (stop && stop()) stopped_ = true;
    }
    return stopped_ || failed;
  }
  int game_length() const { return std::max(styles[0].rules.move_limit, 1); }

  std::span<const Player> players;
  HallSize size;
  int mate_nodes;
  std::vector<Style> styles;
  std::vector<std::unique_ptr<search::EvaluationCache>> caches;
  std::atomic<bool> failed = false;
  std::atomic<std::int64_t> moves = 0;  // A finished game counts as game_length().
  std::atomic<std::uint64_t> evaluations = 0;
  std::atomic<std::uint64_t> batch_room = 0;

 private:
  const Programme& programme_;
  std::mutex mutex_;  // Guards the calls of the programme.
  std::atomic<std::int64_t> started_ = 0;
  std::atomic<bool> stopped_ = false;
};

// Some games, and a batch for each player.
class Flight {
 public:
  Flight(Hall& hall, const Board::Kit& kit, int games) : hall_(hall), kit_(kit), games_(games) {
    for (std::size_t i = 0; i < hall.players.size(); ++i) {
      batches_.push_back(hall.players[i].evaluator.make_batch(hall.size.batch, runtime::Evaluator::kMostLegalMoves));
      playouts_.emplace_back(kit.arena, hall.caches[i].get());
    }
  }

  // Takes in the last batches and sends the next. Returns false once it has no game left.
  bool turn() {
    land();
    seat();
    if (boards_.empty()) return false;
    gather();
    for (std::size_t i = 0; i < batches_.size(); ++i) {
      if (batches_[i]->size() == 0) continue;
      batches_[i]->submit(hall_.styles[i].rules.temperature);
      hall_.evaluations += batches_[i]->size();
      hall_.batch_room += batches_[i]->capacity();
    }
    count_moves();
    while (kit_.arena.sweep(1 << 16)) {
    }
    return true;
  }

 private:
  void land() {
    for (std::size_t i = 0; i < batches_.size(); ++i) {
      if (batches_[i]->size() > 0) batches_[i]->wait();
      playouts_[i].apply(*batches_[i]);
      batches_[i]->clear();
      if (playouts_[i].ran_out()) base::fail("the search trees ran out of memory; play fewer games at a time");
    }
  }

  void seat() {
    while (std::ssize(boards_) < games_) {
      std::optional<Fixture> fixture = hall_.next_fixture();
      if (!fixture) return;
      boards_.emplace_back(kit_, std::move(*fixture));
    }
  }

  // The boards take turns, so those that find the batch full are first in the next.
  void gather() {
    const int places = hall_.size.batch * static_cast<int>(batches_.size());
    const int width = std::clamp(places / static_cast<int>(boards_.size()), 1, kWidestStep);
    for (std::size_t left = boards_.size(); left > 0 && serve(boards_.front(), width); --left) {
      if (boards_.front().is_over()) {
        hall_.finish(boards_.front().take_game());
        boards_.pop_front();
        ++finished_;
      } else {
        boards_.splice(boards_.end(), boards_, boards_.begin());
      }
    }
  }

  bool serve(Board& board, int width) {
    while (!board.is_over()) {
      runtime::Batch& batch = *batches_[board.player()];
      const int room = batch.capacity() - batch.size();
      if (room == 0) return false;
      if (board.step(playouts_[board.player()], batch, std::min(width, room))) break;
    }
    return true;
  }

  void count_moves() {
    std::int64_t moves = finished_ * hall_.game_length();
    for (const Board& board : boards_) moves += std::min(board.moves(), hall_.game_length() - 1);
    hall_.moves += moves - std::exchange(moves_, moves);
  }

  Hall& hall_;
  const Board::Kit& kit_;
  int games_;
  std::int64_t finished_ = 0;
  std::int64_t moves_ = 0;  // Its part of the hall's.
  std::list<Board> boards_;
  std::deque<search::Playouts> playouts_;
  std::vector<std::unique_ptr<runtime::Batch>> batches_;
};

int part_of(int whole, int parts, int index) { return (whole + parts - 1 - index) / parts; }

void play_share(Hall& hall, int games) try {
  const auto playouts = static_cast<std::size_t>(std::ranges::max(hall.styles, {}, &Style::playouts).playouts);
  // Twice over, since a move's tree is swept only after the next has begun.
  const std::size_t bytes = 2 * (static_cast<std::size_t>(games) + 8) * (kBytesARoot + playouts * kBytesAPlayout);
  search::Arena arena(std::min(bytes, search::Arena::kMostBytes));
  search::MateSolver solver(kMateTableBytes);
  const Board::Kit kit{hall.styles, arena, solver, hall.mate_nodes};
  std::deque<Flight> flights;
  for (int i = 0; i < kFlights; ++i) flights.emplace_back(hall, kit, part_of(games, kFlights, i));
  for (bool playing = true; playing && !hall.closing();) {
    playing = false;
    for (Flight& flight : flights) playing |= flight.turn();
  }
} catch (...) {
  hall.failed = true;
  throw;
}

}  // namespace

HallUsage play_games(std::span<const Player> players, const HallSize& size, const Programme& programme) {
  if (programme.games <= 0) return {};
  Hall hall(players, size, programme);
  base::ThreadPool(hall.size.threads).for_each(hall.size.threads, [&](std::size_t index, int /*thread*/) {
    play_share(hall, part_of(hall.size.games, hall.size.threads, static_cast<int>(index)));
  });
  return {hall.evaluations, hall.batch_room};
}

}  // namespace yagura::play
