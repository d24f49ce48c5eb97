#include <fmt/core.h>

#include "apps/cli/command.h"
#include "base/progress.h"
#include "runtime/open.h"
#include "runtime/score.h"

namespace yagura::apps {
namespace {

struct Settings {
  base::Path data;
  std::string model;
  runtime::DeviceOptions device;
  bool json = false;
};

void run(const Settings& settings) {
  const shogi::HcpeFile data(settings.data);
  const auto evaluator = runtime::open_evaluator(settings.model, settings.device);
  base::Progress progress("test", data.size(), "positions");
  progress.log(evaluator->description());
  const runtime::Score score = runtime::score(*evaluator, data, [&](std::size_t done) { progress.update(done); });
  progress.clear();
  if (settings.json) {
    fmt::print(R"({{"positions":{},"policy_accuracy":{},"value_accuracy":{},"policy_loss":{},"value_loss":{}}})"
               "\n",
               score.positions, score.policy_accuracy, score.value_accuracy, score.policy_loss, score.value_loss);
    return;
  }
  fmt::print("{} positions\npolicy  accuracy {:.1f}%  loss {:.4f}\n", score.positions, 100 * score.policy_accuracy,
             score.policy_loss);
  if (evaluator->policy_only()) return;
  fmt::print("value   accuracy {:.1f}%  loss {:.4f}\n", 100 * score.value_accuracy, score.value_loss);
}

}  // namespace

void add_test(Command root) {
  Command command = root.subcommand("test", "Score a network on the moves and results of a data file",
                                    "yagura test data/test.hcpe --model run/model.safetensors");
  Settings& settings = command.runs(run);
  command.option("data", settings.data, "An hcpe file").required();
  command.model_option(settings.model);
  command.device_options(settings.device);
  command.json_flag(settings.json);
}

}  // namespace yagura::apps
