#include "play/match/match.h"

#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "apps/cli/command.h"
#include "apps/cli/match_json.h"
#include "apps/cli/openings.h"
#include "base/error.h"
#include "base/format.h"
#include "base/progress.h"

namespace yagura::apps::match_command {
namespace {

using std::chrono::milliseconds;

struct Settings {
  play::MatchSettings match;
  std::vector<std::string> options;
  std::vector<int> time_ms, increment_ms, byoyomi_ms, nodes, sprt;
  base::Path openings;
  std::uint64_t seed = 1;
  int margin_ms = static_cast<int>(match.rules.margin.count());
  int timeout_ms = static_cast<int>(match.rules.patience.count());
  bool json = false;
};

// An option's value for one engine: the user gives one for both, or one for each.
int share(const std::vector<int>& values, int engine) {
  if (values.size() > 2) base::fail("a limit takes one value for both engines, or two with a comma between them");
  return values.empty() ? 0 : engine == 0 ? values.front() : values.back();
}

play::MatchSettings match_of(const Settings& settings) {
  play::MatchSettings match = settings.match;
  match.rules.margin = milliseconds(settings.margin_ms);
  match.rules.patience = milliseconds(settings.timeout_ms);
  for (int i = 0; i < 2; ++i) {
    play::EngineSpec& engine = match.engines[i];
    engine.options.insert(engine.options.begin(), settings.options.begin(), settings.options.end());
    engine.control = {milliseconds(share(settings.time_ms, i)), milliseconds(share(settings.increment_ms, i)),
                      milliseconds(share(settings.byoyomi_ms, i)),
                      static_cast<std::uint64_t>(share(settings.nodes, i))};
  }
  if (!settings.sprt.empty()) {
    if (settings.sprt.size() != 2) base::fail("--sprt takes two Elo differences, such as 0,10");
    match.sprt = play::Sprt{static_cast<double>(settings.sprt[0]), static_cast<double>(settings.sprt[1])};
  }
  if (!settings.openings.empty())
    match.openings = read_openings(settings.openings, match.rules.move_limit, settings.seed);
  return match;
}

std::string_view name_of(play::Sprt::Verdict verdict) {
  constexpr std::string_view kNames[] = {"undecided", "H0", "H1"};
  return kNames[std::to_underlying(verdict)];
}

void print_json(const play::MatchSettings& match, const play::MatchStanding& standing) {
  const play::Score& score = standing.score;
  nlohmann::ordered_json json{{"engines", standing.names}};
  json.update(to_json(score));
  json["faults"] = standing.faults;
  if (match.sprt) {
    json["llr"] = match.sprt->log_likelihood_ratio(score);
    json["sprt"] = name_of(standing.verdict);
  }
  base::print("{}\n", json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

void print_text(const play::MatchSettings& match, const play::MatchStanding& standing) {
  const auto& pairs = standing.score.pairs;
  base::print("{} against {}: {}\n", standing.names[0], standing.names[1], standing.score.summary());
  base::print("pairs scoring 0 to 2: {} {} {} {} {}\n", pairs[0], pairs[1], pairs[2], pairs[3], pairs[4]);
  base::print("lost by a crash, on time or by a foul: {} and {}\n", standing.faults[0], standing.faults[1]);
  if (const auto& sprt = match.sprt) {
    base::print("SPRT of H0 {} against H1 {}: LLR {:.2f} in ({:.2f}, {:.2f}), {}\n", sprt->elo0, sprt->elo1,
                sprt->log_likelihood_ratio(standing.score), sprt->lower_bound(), sprt->upper_bound(),
                name_of(standing.verdict));
  }
}

void run(const Settings& settings) {
  const play::MatchSettings match = match_of(settings);
  base::Progress progress("match", match.games, "games");
  if (std::set(match.openings.begin(), match.openings.end()).size() * 2 < static_cast<std::size_t>(match.games)) {
    progress.log("warning: openings will repeat, and repeated games make the interval too narrow; see --openings");
  }
  const auto show = [&](const play::MatchStanding& now) {
    progress.update(now.score.game_count(), now.score.summary());
  };
  const auto on_game = [&](const play::GameResult& game, const play::MatchStanding& now) {
    if (!game.fault.empty()) progress.log(base::format("game {}: {}", game.index + 1, game.fault));
    show(now);
  };
  const play::MatchStanding standing = play::run_match(match, on_game, show);
  progress.clear();
  settings.json ? print_json(match, standing) : print_text(match, standing);
}

}  // namespace

void add(Command root) {
  Command command =
      root.subcommand("match", "Play two USI engines against each other",
                      "yagura match ./new ./old --byoyomi-ms 200 --openings start.sfen --games 200 -o runs/new");
  Settings& settings = command.runs(run);
  play::MatchSettings& match = settings.match;
  for (int i = 0; i < 2; ++i) {
    play::EngineSpec& engine = match.engines[i];
    const auto numbered = [i](base::Pattern<int> text) { return base::format(text, i + 1); };
    command.option(numbered("engine{}"), engine.command, "A program, with any arguments inside the same quotes")
        .required();
    command.option(numbered("--option{}"), engine.options, numbered("NAME=VALUE for engine {}"));
    command.option(numbered("--name{}"), engine.name, numbered("What to call engine {} (default: its own name)"));
    command.option(numbered("--dir{}"), engine.folder, numbered("The working folder of engine {}"));
  }
  command.option("--option", settings.options, "NAME=VALUE for both engines");
  command.option("--time-ms", settings.time_ms, "Main time. Each limit takes N for both engines, or N,M").range(0, 2e9);
  command.option("--byoyomi-ms", settings.byoyomi_ms, "Time for each move after the main time").range(0, 2e9);
  command.option("--increment-ms", settings.increment_ms, "Time added for each move").range(0, 2e9);
  command.option("--nodes", settings.nodes, "Nodes a move, in place of a clock").range(0, 2e9);
  command.option("--games", match.games, "The most games to play").range(2, 1e7);
  command.option("--openings", settings.openings,
                 "A .sfen or .sfen.xz file, or other game records (default: the start position)");
  command.option("--seed", settings.seed, "Decides the order of the openings");
  command.option("--concurrency", match.concurrency, "Games at a time").range(1, 256);
  command.option("--max-moves", match.rules.move_limit, "The move number at which a game is drawn")
      .range(1, shogi::kMaxGameMoves);
  command.flag("--ponder", match.rules.ponder, "Let the engines think on each other's time");
  command.option("--margin-ms", settings.margin_ms, "How late a move may be").range(0, 2e9);
  command.option("--timeout-ms", settings.timeout_ms, "The longest wait for start-up, or for a move by nodes")
      .range(1, 2e9);
  command.option("--sprt", settings.sprt, "ELO0,ELO1: stop once one of the two is accepted").range(-1000, 1000);
  command.option("-o,--output", match.folder, "A folder for the results and the records");
  command.flag("--resume", match.resume, "Continue the match in that folder");
  command.json_flag(settings.json);
}

}  // namespace yagura::apps::match_command
