#include "play/selfplay/selfplay.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/format.h"
#include "base/scramble.h"
#include "base/text.h"
#include "shogi/record_file.h"
#include "shogi/sfen.h"

namespace yagura::play {
namespace {

constexpr int kFewestPuctPlayouts = 200;
constexpr float kExploration = 1.5F;  // More than the engine's, so that a network gets to see moves that it doubts.
constexpr int kLongestGame = 512;     // That dlshogi's loader takes.

Style style_of(const SelfPlaySettings& settings) {
  Exploration exploration = settings.exploration;
  exploration.gumbel = settings.root == "auto" ? settings.playouts < kFewestPuctPlayouts : settings.root == "gumbel";
  return {.playouts = settings.playouts,
          .rules = {.temperature = static_cast<float>(settings.policy_temperature), .move_limit = settings.max_moves},
          .selection = {.root = {.init = kExploration, .fpu_reduction = 0}, .inner = {.init = kExploration}},
          .exploration = exploration};
}

void count(const PlayedGame& game, SelfPlayTally& tally) {
  ++tally.games;
  tally.positions += std::ranges::count_if(game.choices, [](const Choice& choice) { return !choice.policy.empty(); });
  ++tally.results[std::to_underlying(game.outcome.result)];
  tally.resigned += game.outcome.ending == shogi::Ending::kResignation ? 1 : 0;
}

}  // namespace

std::vector<Setting> settings_of(SelfPlaySettings& settings) {
  Exploration& explore = settings.exploration;
  return {
      {"games", &settings.games, "Self-play games", 1, 2e9},
      {"playouts", &settings.playouts, "Playouts a move", 2, 65535},
      {"root", &settings.root, "The search at the root: puct, gumbel, or auto for gumbel below 200 playouts"},
      {"gumbel-moves", &explore.gumbel_moves, "The moves that a Gumbel search starts with", 2, 593},
      {"noise", &explore.noise_share, "The share of Dirichlet noise in PUCT's root priors", 0, 1},
      {"noise-alpha", &explore.noise_alpha, "That noise's concentration", 0.001, 100},
      {"temperature", &explore.first_temperature, "The temperature of a game's first move", 0, 10},
      {"final-temperature", &explore.last_temperature, "The temperature that it falls to", 0, 10},
      {"temperature-plies", &explore.temperature_plies, "The plies that the fall takes", 0, kLongestGame},
      {"policy-temperature", &settings.policy_temperature, "Divides the network's logits", 0.1, 5},
      {"max-moves", &settings.max_moves, "The move number at which a game is drawn", 1, kLongestGame},
      {"mate-nodes", &settings.mate_nodes, "Nodes of mate search before each move", 0, 1e8},
      {"played-out", &settings.played_out, "The share of games in which nobody resigns", 0.01, 1},
      {"wrong-resignations", &settings.wrong_resignations, "The share of games that resigning may spoil", 0, 0.5},
      {"shard-games", &settings.shard_games, "Games a file", 1, 1e6},
      {"seed", &settings.seed, "Of all random choices (default: a new one)"},
  };
}

std::vector<Setting> settings_of(HallSize& size) {
  return {
      {"parallel", &size.games, "Games at a time (default: enough to fill the batches)", 0, 1e5},
      {"search-threads", &size.threads, "Threads that search (default: as the device needs)", 0, 256},
      {"search-batch", &size.batch, "Positions a batch of the search (default: as the device needs)", 0, 8192},
      {"cache-mb", &size.cache_megabytes, "Memory for a network's recent evaluations", 0, 65536},
  };
}

void check(SelfPlaySettings settings, std::span<const std::string> openings) {
  check_ranges(settings_of(settings));
  if (settings.root != "auto" && settings.root != "puct" && settings.root != "gumbel") {
    base::fail("--root {}: give auto, puct or gumbel", base::excerpt(settings.root));
  }
  for (const std::string& opening : openings) {
    try {
      to_hcp(shogi::parse_usi_game(opening).start());
    } catch (const base::Error& error) {
      base::fail("the opening '{}' cannot be used: {}", base::excerpt(opening), error.what());
    }
  }
}

SelfPlayTally self_play(runtime::Evaluator& evaluator, const SelfPlaySettings& settings, const SelfPlaySession& session,
                        Resignation& resignation) {
  check(settings, session.openings);
  std::random_device device;
  Random random(settings.seed != 0 ? settings.seed : base::scramble(device(), device()));
  ShardWriter shards(session.folder, settings.shard_games);
  SelfPlayTally tally{.resign_below = resignation.threshold(settings.wrong_resignations)};

  const auto fixture = [&](std::int64_t index) {
    Fixture next{.number = index, .seed = random()};
    const auto& openings = session.openings;
    if (!openings.empty()) next.opening = shogi::parse_usi_game(openings[random() % openings.size()]);
    if (!std::bernoulli_distribution(settings.played_out)(random)) next.resign_below = tally.resign_below;
    return next;
  };
  const auto finished = [&](const PlayedGame& game) {
    shards.write(to_hcpe3(game));
    if (!session.records.empty()) {
      write_record(session.records / base::format("{}-{:06}.csa", shards.name(), game.fixture.number), to_record(game));
    }
    if (game.fixture.resign_below == 0) {
      resignation.observe(game);
      tally.resign_below = resignation.threshold(settings.wrong_resignations);
    }
    count(game, tally);
  };
  const Player player{evaluator, style_of(settings)};
  tally.usage =
      play_games({&player, 1}, session.size, {settings.games, settings.mate_nodes, fixture, finished, session.steward});
  shards.seal();
  return tally;
}

}  // namespace yagura::play
