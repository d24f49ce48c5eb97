#include "play/match/match.h"

#include <map>
#include <mutex>

#include "base/error.h"
#include "base/thread_pool.h"
#include "play/match/journal.h"
#include "play/match/referee.h"
#include "shogi/sfen.h"

namespace yagura::play {
namespace {

using OnGame = std::function<void(const GameResult&, const MatchStanding&)>;

void check(const MatchSettings& settings) {
  if (settings.games % 2 != 0) base::fail("the number of games must be even: each opening is played with both colours");
  for (const EngineSpec& engine : settings.engines) {
    const TimeControl& control = engine.control;
    if (control.has_clock() == (control.nodes > 0)) {
      base::fail("give each engine either --nodes or a clock (--time-ms, --byoyomi-ms, --increment-ms)");
    }
    if (control.byoyomi.count() > 0 && control.increment.count() > 0)
      base::fail("USI allows byoyomi or an increment, not both");
  }
  if (settings.sprt && settings.sprt->elo0 >= settings.sprt->elo1) base::fail("--sprt takes the lower Elo first");
}

class Match {
 public:
  Match(const MatchSettings& settings, const OnGame& on_game)
      : settings_(settings), on_game_(on_game), journal_(settings) {
    for (int i = 0; i < 2; ++i)
      standing_.names[i] = settings.engines[i].name.empty() ? settings.engines[i].command : settings.engines[i].name;
    for (const GameResult& result : journal_.earlier()) count(result);
  }

  // One table: a process of each engine, playing games until there are none left.
  void run_table() {
    try {
      std::optional<int> index = next_game();
      if (!index) return;
      std::array specs = settings_.engines;
      for (EngineSpec& spec : specs) spec.checks_values = journal_.earlier().empty();
      Engine first(specs[0], settings_.rules);
      Engine second(specs[1], settings_.rules);
      for (; index; index = next_game()) play(*index, first, second);
    } catch (...) {
      const std::lock_guard lock(mutex_);
      failed_ = true;
      throw;
    }
  }

  const MatchStanding& standing() const { return standing_; }

 private:
  std::optional<int> next_game() {
    const std::lock_guard lock(mutex_);
    while (played_.contains(next_)) ++next_;
    if (failed_ || next_ >= settings_.games || standing_.verdict != Sprt::Verdict::kUndecided) return std::nullopt;
    return next_++;
  }

  void play(int index, Engine& first, Engine& second) {
    const shogi::Color colour = index % 2 == 0 ? shogi::kBlack : shogi::kWhite;
    const shogi::Game opening = shogi::parse_usi_game(settings_.openings[index / 2 % settings_.openings.size()]);
    shogi::Record record = colour == shogi::kBlack ? referee_game(first, second, opening, settings_.rules)
                                                   : referee_game(second, first, opening, settings_.rules);
    std::array names{first.name(), second.name()};
    if (names[0] == names[1]) names = {names[0] + " (1)", names[1] + " (2)"};
    record.names[colour] = names[0];
    record.names[~colour] = names[1];
    const shogi::Result outcome = record.outcome.result;
    const Points points = outcome == shogi::Result::kDraw ? Points::kDraw
                          : outcome == win_for(colour)    ? Points::kWin
                                                          : Points::kLoss;
    const GameResult result{index, points, std::string(name_of(record.outcome.ending)), record.closing_comment,
                            static_cast<int>(record.moves.size())};

    const std::lock_guard lock(mutex_);
    standing_.names = names;
    journal_.add(result, record);
    count(result);
    on_game_(result, standing_);
  }

  void count(const GameResult& result) {
    played_[result.index] = result.points;
    standing_.score.add_game(result.points);
    if (!result.fault.empty()) ++standing_.faults[result.points == Points::kWin ? 1 : 0];
    const auto twin = played_.find(result.index ^ 1);
    if (twin == played_.end()) return;
    standing_.score.add_pair(result.points, twin->second);
    // The first verdict stands, whatever the games that were under way then add.
    if (settings_.sprt && standing_.verdict == Sprt::Verdict::kUndecided)
      standing_.verdict = settings_.sprt->verdict(standing_.score);
  }

  const MatchSettings& settings_;
  const OnGame& on_game_;
  std::mutex mutex_;  // Guards everything below.
  Journal journal_;
  MatchStanding standing_;
  std::map<int, Points> played_;
  int next_ = 0;
  bool failed_ = false;
};

}  // namespace

MatchStanding run_match(const MatchSettings& settings, const OnGame& on_game,
                        const std::function<void(const MatchStanding&)>& on_start) {
  check(settings);
  Match match(settings, on_game);
  if (on_start) on_start(match.standing());
  base::ThreadPool(settings.concurrency).for_each(settings.concurrency, [&](std::size_t, int) { match.run_table(); });
  return match.standing();
}

}  // namespace yagura::play
