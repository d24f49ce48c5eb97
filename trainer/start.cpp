#include "trainer/start.h"

#include "base/error.h"
#include "base/scramble.h"
#include "runtime/calibration.h"
#include "trainer/loader.h"
#include "trainer/schedule.h"

namespace yagura::trainer {
namespace {

constexpr int kPositionsForStatistics = 512;
constexpr double kRateWithoutNorms = 0.01;

// A run may be resumed from another working directory.
std::vector<std::string> absolute(std::vector<std::string> paths) {
  for (std::string& path : paths) path = std::filesystem::absolute(path).string();
  return paths;
}

// The command line checks each option as it is typed, but settings also come from checkpoints and from other code.
void check(const Settings& settings) {
  const auto require = [](bool holds, const char* rule) {
    if (!holds) base::fail("{}", rule);
  };
  require(!settings.data.empty(),
          "name the files to train on, as in `train data/train.hcpe --test data/test.hcpe`, or a run to --resume");
  require(settings.epochs > 0 && settings.epochs <= 1e6, "the epochs must be above 0, and at most a million");
  require(settings.batch >= 1, "the batch must have a position");
  for (const double share : {settings.warmup, settings.average, settings.momentum}) {
    require(share >= 0 && share <= 1, "the warm-up, the average and the momentum must be from 0 to 1");
  }
  require(settings.accumulate <= settings.batch, "a step cannot have more parts than positions");
  require(settings.optimizer == "sgd" || settings.optimizer == "muon", "the optimizer must be sgd or muon");
  require(settings.value_loss == "cross-entropy" || settings.value_loss == "squared-error",
          "the value loss must be cross-entropy or squared-error");
}

Start open_data(Checkpoint checkpoint) {
  Settings& settings = checkpoint.run.settings;
  check(settings);
  const weights::Family family = weights::parse_architecture(settings.net).family;
  Dataset data({settings.data.begin(), settings.data.end()}, settings.targets, family);
  Dataset test({settings.test.begin(), settings.test.end()}, settings.targets, family);
  if (data.size() == 0) base::fail("there are no positions to train on in {}", settings.data.at(0));
  settings.data = absolute(settings.data);
  settings.test = absolute(settings.test);
  return {std::move(checkpoint), std::move(data), std::move(test)};
}

std::uint64_t fingerprint_of(const base::Path& path) { return base::fingerprint(base::MappedFile(path).bytes()); }

Start resume(const Settings& given, Checkpoint saved, const WasTyped& was_typed) {
  Settings& stored = saved.run.settings;
  stored.lr = peak_rate_of(stored);
  if (const std::string conflict = find_conflict(given, stored, was_typed); !conflict.empty()) {
    base::fail("this run was started with {}; to train its network differently, start a new run with --init", conflict);
  }
  if (!given.init.empty() && given.init != stored.init) {
    const std::uint64_t fingerprint = saved.run.init_fingerprint;
    if (stored.init.empty() || (fingerprint != 0 && fingerprint != fingerprint_of(given.init))) {
      base::fail("this run was not started from {}; leave --init out, or choose another folder", given.init);
    }
  }
  stored.targets.own_games = given.targets.own_games;
  if (!given.data.empty()) stored.data = given.data;
  if (!given.test.empty()) stored.test = given.test;
  for (const std::vector<std::string>* paths : {&stored.data, &stored.test}) {
    for (const std::string& path : *paths) {
      if (std::filesystem::exists(path)) continue;
      base::fail("{} is not there; name the run's {} where it is now", path,
                 paths == &stored.data ? "data" : "--test data");
    }
  }
  const bool revised = saved.run.revision > 0;
  const std::string scale = stored.targets.eval_scale;
  if (!revised && scale == "auto") stored.targets.eval_scale = "format";
  Start start = open_data(std::move(saved));
  start.checkpoint.run.settings.targets.eval_scale = scale;
  start.resumed = true;
  if (start.data.fingerprint(revised) != start.checkpoint.run.data_fingerprint) {
    base::fail("this run was started on other training data; to go on with new data, start a new run with --init");
  }
  return start;
}

Start begin(Settings settings) {
  weights::Network network = find_network(settings);
  settings.net = network.architecture.name();
  if (settings.lr == 0 && network.architecture.family == weights::Family::kPolicy13) settings.lr = kRateWithoutNorms;
  settings.lr = peak_rate_of(settings);
  const std::uint64_t init = settings.init.empty() ? 0 : fingerprint_of(settings.init);
  Start start = open_data({{.settings = std::move(settings), .revision = 1, .init_fingerprint = init}});
  if (network.norms_folded) {
    runtime::restore_statistics(network, shuffled_batch(start.data, 0, true, 0, kPositionsForStatistics).views);
  }
  start.checkpoint.run.data_fingerprint = start.data.fingerprint();
  start.checkpoint.learner.weights = std::move(network.tensors);
  return start;
}

}  // namespace

weights::Network find_network(Settings settings) {
  if (settings.init.empty() && settings.net.empty()) settings.net = "resnet10x128";
  weights::Network network = settings.init.empty()
                                 ? weights::initial_network(weights::parse_architecture(settings.net), settings.seed)
                                 : weights::load(settings.init);
  if (!settings.net.empty() && weights::parse_architecture(settings.net) != network.architecture) {
    base::fail("{} is a {}, not a {}; leave --net out", settings.init, network.architecture.name(), settings.net);
  }
  return network;
}

Start find_start(const Settings& settings, std::optional<Checkpoint> saved, const WasTyped& was_typed) {
  Settings given = settings;
  if (!given.net.empty()) given.net = weights::parse_architecture(given.net).name();
  return saved ? resume(given, std::move(*saved), was_typed) : begin(std::move(given));
}

}  // namespace yagura::trainer
