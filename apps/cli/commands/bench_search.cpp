#include <fmt/core.h>

#include <algorithm>

#include "apps/cli/command.h"
#include "runtime/open.h"
#include "search/benchmark.h"
#include "shogi/sfen.h"

namespace yagura::apps {
namespace {

struct Settings {
  std::string model = "synthetic";
  runtime::DeviceOptions device;
  std::string sfen;
  std::int64_t playouts = 500'000;
  int search_threads = 1;
  int batch = 0;
  int leaf_mate = search::TreeRules().leaf_mate_plies;
  bool json = false;
};

void print(std::string_view name, const search::Measurement& result, bool json) {
  const search::Report& report = result.report;
  const auto playouts = static_cast<double>(report.playouts);
  const double seconds = static_cast<double>(std::max<std::int64_t>(report.elapsed.count(), 1)) / 1000;
  const double a_processor_second = playouts / std::max(result.processor_seconds, 1e-6);
  const double evaluations = static_cast<double>(report.evaluations) / seconds;
  if (json) {
    fmt::print(R"({{"position":"{}","playouts":{},"playouts_per_cpu_second":{:.0f},"playouts_per_second":{:.0f},)"
               R"("evaluations_per_second":{:.0f},"collisions":{},"bytes_per_node":{:.0f},"signature":"{:08x}"}})"
               "\n",
               name, report.playouts, a_processor_second, playouts / seconds, evaluations, report.collisions,
               result.resident_bytes_a_playout, result.signature);
  } else {
    fmt::print("{:<10}{:>10}{:>12.0f}{:>12.0f}{:>12.0f}{:>12}{:>12.0f}   {:08x}\n", name, report.playouts,
               a_processor_second, playouts / seconds, evaluations, report.collisions, result.resident_bytes_a_playout,
               result.signature);
  }
}

void run(const Settings& settings) {
  const search::BenchPosition given{"given", settings.sfen};
  const auto positions = settings.sfen.empty() ? search::bench_positions() : std::span(&given, 1);
  const auto evaluator = runtime::open_evaluator(settings.model, settings.device);
  const search::Options options{.resources = {.threads = settings.search_threads, .batch_size = settings.batch},
                                .rules = {.leaf_mate_plies = settings.leaf_mate}};
  fmt::print(stderr, "{}\n", evaluator->description());
  if (!settings.json) {
    fmt::print("position    playouts  a CPU sec.    a second  evals/sec.  collisions  bytes/node  signature\n");
  }
  for (const search::BenchPosition& position : positions) {
    const shogi::Game game = shogi::parse_usi_game(position.sfen);
    print(position.name, search::measure_search(*evaluator, options, game, settings.playouts), settings.json);
  }
}

}  // namespace

void add_bench_search(Command root) {
  Command command = root.group("bench").subcommand("search", "Time the search and weigh its tree",
                                                   "yagura bench search --playouts 1000000");
  Settings& settings = command.runs(run);
  command.option("--model", settings.model,
                 "A .safetensors or .onnx file, \"\" for the built-in network, or synthetic");
  command.option("--sfen", settings.sfen, "One position instead of the standard five");
  command.option("--playouts", settings.playouts, "For each position").range(1, 1e11);
  command.option("--search-threads", settings.search_threads, "0 is the device's choice; 1 gives a fixed signature")
      .range(0, 256);
  command.option("--batch", settings.batch, "0 is the device's choice").range(0, 4096);
  command.option("--leaf-mate", settings.leaf_mate, "The longest mate looked for at each leaf").range(0, 5);
  command.device_options(settings.device);
  command.json_flag(settings.json);
}

}  // namespace yagura::apps
