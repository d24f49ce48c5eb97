#include "trainer/rollout/train.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/progress.h"
#include "base/usage.h"
#include "search/rollout.h"
#include "shogi/movegen.h"
#include "trainer/data/formats.h"
#include "trainer/run_folder.h"
#include "trainer/shuffle.h"
#include "weights/rollout.h"

namespace yagura::trainer {
namespace {

using search::MoveFeatures;
using search::RolloutPolicy;

constexpr double kUsualRate = 0.15;
constexpr std::size_t kTimedRollouts = 2000;

struct Sample {
  shogi::Hcp position;
  shogi::Move last;
  shogi::Move move;
};

std::vector<Sample> read_samples(const std::vector<std::string>& paths) {
  std::vector<Sample> samples;
  shogi::Hcpe3Game game;
  for (const std::string& path : paths) {
    for (DataReader reader(path); !reader.next(game).empty();) {
      for_each_position(game, [&](const shogi::Position& position, const shogi::Hcpe3Move& move) {
        if (!move.move) return;
        samples.push_back(
            {to_hcp(position), &move == game.moves.data() ? shogi::kNoMove : (&move - 1)->move, move.move});
      });
    }
  }
  return samples;
}

// Softmax regression by AdaGrad, which suits features that differ so much in how often they occur.
class Regression {
 public:
  const std::vector<float>& weights() const { return weights_; }

  // The probability of the move played: 0 for a needless non-promotion, which rollouts never consider.
  float predict(const Sample& sample) {
    const shogi::Position position = unpack(sample.position);
    const MoveFeatures features(position, sample.last);
    moves_.clear();
    for (const shogi::Move move : useful_moves(position)) {
      Option& option = moves_.emplace_back(Option{features.of(move), 0, move == sample.move});
      for (const int index : option.features) option.share += weights_[index];
    }
    const float top = best().share;
    float total = 0;
    for (Option& option : moves_) total += option.share = std::exp(option.share - top);
    for (Option& option : moves_) option.share /= total;
    const auto played = std::ranges::find_if(moves_, &Option::played);
    return played != moves_.end() ? std::max(played->share, 1e-30F) : 0;
  }

  // These two follow predict().
  bool was_right() const { return best().played; }
  void learn(float rate) {
    constexpr float kNegligible = 1e-3F;
    for (const Option& option : moves_) {
      const float error = (option.played ? 1.0F : 0.0F) - option.share;
      if (std::abs(error) < kNegligible) continue;
      for (const int index : option.features) {
        squares_[index] += error * error;
        weights_[index] = std::clamp(weights_[index] + rate * error / std::sqrt(squares_[index]),
                                     -RolloutPolicy::kLargestWeight, RolloutPolicy::kLargestWeight);
      }
    }
  }

 private:
  struct Option {
    MoveFeatures::Indices features;
    float share;
    bool played;
  };

  const Option& best() const { return *std::ranges::max_element(moves_, {}, &Option::share); }

  std::vector<float> weights_ = std::vector<float>(MoveFeatures::count());
  std::vector<float> squares_ = std::vector<float>(MoveFeatures::count(), 1);
  std::vector<Option> moves_;
};

void check(const Settings& settings, const Session& session) {
  const Settings plain{.net = settings.net, .epochs = settings.epochs, .lr = settings.lr, .seed = settings.seed};
  if (!find_conflict(settings, plain).empty() || !settings.init.empty() || session.resume) {
    base::fail("of the training options, --net rollout takes only --test, --epochs, --lr and --seed");
  }
  if (settings.data.empty())
    base::fail("name the files to train on, as in `train data/train.hcpe --test data/test.hcpe`");
}

void fit(Regression& regression, const std::vector<Sample>& samples, const Settings& settings, const Session& session) {
  constexpr std::uint64_t kStride = 4096;
  const std::uint64_t size = samples.size();
  const auto steps = static_cast<std::uint64_t>(std::ceil(settings.epochs * static_cast<double>(size)));
  const auto rate = static_cast<float>(settings.lr > 0 ? settings.lr : kUsualRate);
  base::Progress progress("training", steps, "positions");
  for (std::uint64_t step = 0; step < steps; ++step) {
    const Sample& sample = samples[permute(scramble(settings.seed, step / size), size, step % size)];
    if (regression.predict(sample) > 0) regression.learn(rate);
    if (step % kStride != 0) continue;
    if (session.stop && session.stop()) base::fail("stopped; nothing was written");
    if (!session.quiet) progress.update(step);
  }
}

void score(Regression& regression, const std::vector<Sample>& samples, RolloutOutcome& outcome) {
  double right = 0, loss = 0, possible = 0;
  for (const Sample& sample : samples) {
    const float share = regression.predict(sample);
    if (share == 0) continue;
    ++possible;
    right += regression.was_right() ? 1 : 0;
    loss -= std::log(share);
  }
  outcome.tested = samples.size();
  outcome.policy_accuracy = right / static_cast<double>(samples.size());
  outcome.policy_loss = loss / std::max(possible, 1.0);
}

void time_rollouts(const RolloutPolicy& policy, const std::vector<Sample>& samples, RolloutOutcome& outcome) {
  const std::size_t count = std::min(samples.size(), kTimedRollouts);
  const double start = base::processor_seconds();
  double plies = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Sample& sample = samples[i * samples.size() / count];
    plies += policy.play_out(unpack(sample.position), sample.last, 0, scramble(0, i)).plies;
  }
  outcome.rollouts_a_second = static_cast<double>(count) / std::max(base::processor_seconds() - start, 1e-6);
  outcome.plies_a_rollout = plies / static_cast<double>(count);
}

}  // namespace

RolloutOutcome train_rollout(const Settings& settings, const Session& session) {
  check(settings, session);
  RunFolder folder(session.folder);
  folder.require_unused();
  const std::vector<Sample> samples = read_samples(settings.data);
  const std::vector<Sample> test = read_samples(settings.test);
  if (samples.empty()) base::fail("there are no positions to train on in {}", settings.data[0]);
  if (test.empty() && !settings.test.empty()) base::fail("there are no moves to test on in {}", settings.test[0]);
  folder.lock(false);
  Regression regression;
  fit(regression, samples, settings, session);
  weights::save_rollout(regression.weights(), folder.model());

  const auto following =
      std::ranges::count_if(samples, [](const Sample& sample) { return sample.last != shogi::kNoMove; });
  RolloutOutcome outcome{folder.model(), samples.size(),
                         static_cast<double>(following) / static_cast<double>(samples.size())};
  score(regression, test.empty() ? samples : test, outcome);
  time_rollouts(RolloutPolicy(regression.weights()), test.empty() ? samples : test, outcome);
  return outcome;
}

}  // namespace yagura::trainer
