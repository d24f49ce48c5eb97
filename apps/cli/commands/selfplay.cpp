#include "play/selfplay/selfplay.h"

#include <chrono>

#include "apps/cli/openings.h"
#include "apps/cli/setting_options.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/progress.h"
#include "runtime/open.h"

namespace yagura::apps::selfplay_command {
namespace {

struct Request {
  play::SelfPlaySettings settings;
  play::SelfPlaySession session;
  base::Path openings;
  std::string model;
  runtime::DeviceOptions device;
  bool json = false;
};

void print(const play::SelfPlayTally& tally, double seconds, bool json) {
  constexpr const char* kJson =
      R"({{"games":{},"positions":{},"black_wins":{},"white_wins":{},"draws":{},"resigned":{},"resign_below":{:.4f},)"
      R"("evaluations_per_second":{:.0f},"batch_fill":{:.3f}}})"
      "\n";
  constexpr const char* kText =
      "{} games, {} positions: Black won {}, White won {}, {} drawn\n"
      "{} resigned, lately below a win rate of {:.4f}\n"
      "{:.0f} evaluations a second, in batches {:.3f} full\n";
  const auto evaluations = static_cast<double>(tally.usage.evaluations);
  print_result(json, kJson, kText, tally.games, tally.positions, tally.results[1], tally.results[2], tally.results[0],
               tally.resigned, tally.resign_below, evaluations / seconds,
               evaluations / std::max(static_cast<double>(tally.usage.batch_room), 1.0));
}

void run(const Request& request) {
  const play::SelfPlaySettings& settings = request.settings;
  std::vector<std::string> openings;
  if (!request.openings.empty()) openings = read_openings(request.openings, settings.max_moves, 0);
  const auto evaluator = runtime::open_evaluator(request.model, request.device);
  const base::InterruptGuard interrupt;
  base::Progress progress("self-play", settings.games, "games");
  progress.log(evaluator->description());

  play::SelfPlaySession session = request.session;
  session.openings = openings;
  session.steward = {[&] { return interrupt.requested(); }, [&](double games) { progress.update(games); }};
  play::recover_shards(session.folder, [&](std::string_view line) { progress.log(line); });
  play::Resignation resignation;
  const auto start = std::chrono::steady_clock::now();
  const play::SelfPlayTally tally = play::self_play(*evaluator, settings, session, resignation);
  progress.clear();
  print(tally, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(), request.json);
  if (tally.games == 0) base::fail("stopped before any game had finished");
  if (tally.games < settings.games) base::fail("stopped; the finished games are in {}", session.folder.string());
}

}  // namespace

void add(Command root) {
  Command command = root.subcommand("selfplay", "Play training games of a network against itself",
                                    "yagura selfplay --model run/model.safetensors --games 10000 -o games");
  Request& request = command.runs(run);
  command.option("-o,--output", request.session.folder, "The folder that the hcpe3 shards are added to").required();
  command.option("--records", request.session.records, "Also save each game as a CSA file in this folder");
  command.option("--openings", request.openings, "Start from these: a .sfen or .sfen.xz file, or other game records");
  add_settings(command, settings_of(request.settings));
  add_settings(command, settings_of(request.session.size));
  command.model_option(request.model);
  command.device_options(request.device);
  command.json_flag(request.json);
}

}  // namespace yagura::apps::selfplay_command
