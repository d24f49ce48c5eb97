#include "play/selfplay/duel.h"

#include <numeric>
#include <optional>

#include "apps/cli/match_json.h"
#include "apps/cli/openings.h"
#include "apps/cli/setting_options.h"
#include "base/error.h"
#include "base/format.h"
#include "base/interrupt.h"
#include "base/progress.h"
#include "play/selfplay/selfplay.h"
#include "runtime/open.h"

namespace yagura::apps::duel_command {
namespace {

struct Request {
  std::string first;
  std::string second;
  int games = 400;
  std::vector<int> playouts{800};
  base::Path openings;
  play::Duel duel;
  runtime::DeviceOptions device;
  bool json = false;
};

void run(const Request& request) {
  if (request.games % 2 != 0) base::fail("--games must be even, since each opening is played from both sides");
  if (request.playouts.size() > 2) base::fail("give --playouts one number for both networks, or one for each");
  play::Duel duel = request.duel;
  duel.playouts = {request.playouts.front(), request.playouts.back()};
  std::vector<std::string> openings;
  if (!request.openings.empty()) openings = read_openings(request.openings, duel.max_moves, duel.seed);
  duel.openings = openings;

  const auto first = runtime::open_evaluator(request.first, request.device);
  const auto second = runtime::open_evaluator(request.second, request.device);
  const base::InterruptGuard interrupt;
  base::Progress progress("duel", request.games, "games");
  progress.log(base::format("{}\nagainst {}", first->description(), second->description()));
  std::vector<int> games(request.games);
  std::ranges::iota(games, 0);
  std::vector<std::optional<play::Points>> points(games.size());
  std::vector<play::Points> pairs;
  const auto finished = [&](int game, play::Points result) {
    points[game] = result;
    if (const auto other = points[game ^ 1]) pairs.append_range(std::array{*other, result});
  };
  play_duel(*first, *second, duel, games, finished,
            {[&] { return interrupt.requested(); }, [&](double done) { progress.update(done); }});
  progress.clear();
  const play::Score score = play::score_of(pairs);
  base::print("{}\n", request.json ? to_json(score).dump() : score.summary());
  if (pairs.size() < games.size()) base::fail("stopped; the score is that of the finished pairs");
}

}  // namespace

void add(Command root) {
  Command command = root.subcommand("duel", "Play two networks against each other, many games at once",
                                    "yagura duel new.safetensors old.onnx --openings openings.sfen");
  Request& request = command.runs(run);
  command.option("first", request.first, "A .safetensors or .onnx file, or \"\" for the built-in network").required();
  command.option("second", request.second, "Its opponent").required();
  command.option("--games", request.games, "An even number").range(2, 1e6);
  command.option("--playouts", request.playouts, "A move: for both, or for each as in 1600,800").range(2, 65535);
  command.option("--openings", request.openings,
                 "A .sfen or .sfen.xz file, or other game records (default: four random moves)");
  command.option("--max-moves", request.duel.max_moves, "The move number at which a game is drawn").range(1, 10000);
  command.option("--seed", request.duel.seed, "Picks the openings");
  add_settings(command, settings_of(request.duel.size));
  command.device_options(request.device);
  command.json_flag(request.json);
}

}  // namespace yagura::apps::duel_command
