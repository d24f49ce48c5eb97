#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>
#include <numeric>
#include <thread>

#include "runtime/reference.h"
#include "runtime/synthetic.h"
#include "shogi/labels.h"
#include "shogi/piece_planes.h"
#include "shogi/sfen.h"
#include "tests/runtime/samples.h"
#include "tests/support/support.h"

namespace yagura::runtime {
namespace {

using namespace tests;

void expect_softmax(std::span<const float> priors, const Sample& sample, const std::function<double(int)>& logit) {
  double total = 0;
  for (const int label : sample.labels) total += std::exp(logit(label));
  ASSERT_EQ(priors.size(), sample.labels.size());
  for (std::size_t i = 0; i < priors.size(); ++i)
    ASSERT_NEAR(priors[i], std::exp(logit(sample.labels[i])) / total, 2e-5);
}

TEST(CpuEvaluator, MatchesTheReferenceAtAnyWidthAndBatchSize) {
  const std::vector<Sample> samples = random_samples(15);
  for (const char* name : {"1x1_fcl1", "3x32_fcl16", "2x21_swish_se5@1_nyugyoku_fcl37", "1x80_se_fcl8"}) {
    const weights::Network network = network_named(name);
    const weights::FoldedNetwork folded = weights::fold(network);
    std::vector<ReferenceOutput> expected;
    expected.reserve(samples.size());
    for (const Sample& sample : samples) expected.push_back(reference_forward(folded, sample.position));
    for (const int threads : {1, 3}) {
      const auto evaluator = on_cpu(network, threads);
      for (const int size : {15, 0, 1, 2, 3, 4, 5, 6, 7, 13}) {
        SCOPED_TRACE(testing::Message() << name << ", batch " << size << ", threads " << threads);
        const auto batch = evaluate(*evaluator, std::span(samples).first(size), 2);
        for (int i = 0; i < size; ++i) {
          EXPECT_NEAR(batch->value(i), expected[i].value, 2e-5);
          expect_softmax(batch->priors(i), samples[i], [&](int label) { return expected[i].logits[label] / 2; });
        }
      }
    }
  }
}

TEST(CpuEvaluator, MatchesOnnxRuntimeOnPyTorchExports) {
  REQUIRE_SHARED();
  std::ifstream lines(shared_path("nets/expected.jsonl"));
  std::map<std::string, std::unique_ptr<Evaluator>> evaluators;
  for (std::string line; std::getline(lines, line);) {
    const auto row = nlohmann::json::parse(line);
    const std::string model = row["model"];
    if (!evaluators[model]) evaluators[model] = on_cpu(weights::load(shared_path("nets") / model));
    const shogi::Position position = shogi::parse_sfen(row["sfen"].get<std::string>());
    const auto batch = evaluate(*evaluators[model], std::vector{sample_of(position)});
    EXPECT_NEAR(batch->value(0), row["value"].get<double>(), 1e-5) << model;
    const shogi::MoveList moves = shogi::legal_moves(position);
    for (std::size_t i = 0; i < moves.size(); ++i) {
      ASSERT_NEAR(batch->priors(0)[i], row["policy"].at(shogi::to_usi(moves[i])).get<double>(), 1e-5) << model;
    }
  }
  EXPECT_EQ(evaluators.size(), 5);
}

TEST(CpuEvaluator, ServesManyThreadsAtOnce) {
  const std::vector<Sample> samples = random_samples(9);
  const auto evaluator = on_cpu(network_named("1x16_fcl4"), 3);
  const auto expected = evaluate(*evaluator, samples);
  const auto work = [&] {
    for (int round = 0; round < 40; ++round) {
      const int first = round % 9;
      const auto batch = evaluate(*evaluator, std::span(samples).subspan(first));
      for (int i = 0; i < batch->size(); ++i) EXPECT_EQ(batch->value(i), expected->value(first + i));
      batch->submit(1);  // Left in flight for the destructor.
    }
  };
  const std::array threads = {std::jthread(work), std::jthread(work), std::jthread(work)};
}

TEST(CpuEvaluator, OverflowIsAnErrorAndNeverAMove) {
  const std::vector<Sample> samples = random_samples(3);
  for (const char* tensor : {"blocks.0.conv1.weight", "policy.conv.weight", "value.hidden.weight"}) {
    weights::Network network = network_named("1x16_fcl4");
    std::ranges::fill(network[tensor], 2e38F);
    EXPECT_TRUE(fails_with([&] { evaluate(*on_cpu(network), samples); }, "not finite")) << tensor;
  }
}

TEST(CpuEvaluator, APositionWithoutMovesStillHasAValue) {
  const auto evaluator = on_cpu(network_named("1x16_fcl4"));
  std::vector<Sample> samples(2, sample_of(shogi::Position()));
  samples[0].labels.clear();
  const auto batch = evaluate(*evaluator, samples);
  EXPECT_TRUE(batch->priors(0).empty());
  EXPECT_EQ(batch->value(0), batch->value(1));
}

TEST(Open, TheBuiltInNetworkOpensWithABookMove) {
  const auto evaluator = open_evaluator("", {.device = "cpu"});
  const auto batch = evaluate(*evaluator, std::vector{sample_of(shogi::Position())});
  const auto best = std::ranges::max_element(batch->priors(0)) - batch->priors(0).begin();
  const std::string move = shogi::to_usi(shogi::legal_moves(shogi::Position())[best]);
  EXPECT_TRUE(move == "7g7f" || move == "2g2f") << move;
  EXPECT_NEAR(batch->value(0), 0.5, 0.1);
}

TEST(Open, BadOptionsListTheChoices) {
  EXPECT_TRUE(fails_with([] { open_evaluator("synthetic", {.device = "gpu"}); }, "auto, cpu, cuda"));
  EXPECT_TRUE(fails_with([] { open_evaluator("synthetic", {.precision = "fp8"}); }, "fp16-sums"));
  EXPECT_TRUE(fails_with([] { open_evaluator(network_named("policy13x4"), {.device = "cuda"}); }, "CPU only"));
}

TEST(RandomNetwork, KeepsActivationsNearOneThroughADeepTower) {
  int layers = 0;
  reference_forward(weights::fold(network_named("40x32_fcl4")), random_samples(1)[0].position,
                    [&](int layer, std::span<const double> output) {
                      const double power = std::inner_product(output.begin(), output.end(), output.begin(), 0.0);
                      EXPECT_NEAR(std::log10(power / static_cast<double>(output.size())), 0, 1.3) << layer;
                      EXPECT_EQ(layer, layers++);
                    });
  EXPECT_EQ(layers, 81);
}

TEST(Synthetic, HasLogitsOfDeviationFourAndValuesNearAHalf) {
  const auto evaluator = open_synthetic_evaluator();
  const std::vector<Sample> samples = random_samples(200);
  const auto batch = evaluate(*evaluator, samples, 2);
  const auto again = evaluate(*open_synthetic_evaluator(), samples, 2);
  std::vector<float> values;
  double squares = 0;
  double pairs = 0;
  for (int i = 0; i < batch->size(); ++i) {
    const std::span<const float> priors = batch->priors(i);
    EXPECT_TRUE(std::ranges::equal(priors, again->priors(i)));
    EXPECT_NEAR(std::reduce(priors.begin(), priors.end()), 1, 1e-5);
    values.push_back(batch->value(i));
    for (std::size_t move = 1; move < priors.size(); move += 2, ++pairs) {
      squares += std::pow(2 * std::log(priors[move] / priors[move - 1]), 2);
    }
  }
  EXPECT_NEAR(std::sqrt(squares / pairs / 2), 4, 0.2);
  EXPECT_NEAR(std::ranges::min(values), 0.452, 0.002);
  EXPECT_NEAR(std::ranges::max(values), 0.548, 0.002);
}

TEST(Policy13, LabelsAreTheKindAfterTheMoveAndTheDestination) {
  for (const shogi::Position& position : random_positions(8)) {
    const shogi::Color side = position.side_to_move();
    const shogi::BoardView view = shogi::view_of(position);
    for (const shogi::Move move : shogi::legal_moves(position)) {
      const int kind = shogi::kind_of(position.after(move).piece_on(move.to()));
      ASSERT_EQ(shogi::piece_label(view, shogi::label_of(move, side)),
                (kind - 1) * 81 + shogi::relative_square(side, move.to()));
    }
  }
}

TEST(Policy13, PlanesShowPiecesHandsAndEmptySquares) {
  const shogi::BoardView view = shogi::view_of(shogi::parse_sfen("4k4/9/9/9/9/9/9/9/4K3+P w 2Rg3p 1"));
  const auto planes_at = [&](int square) {
    std::vector<int> planes;
    shogi::for_piece_planes(view, square, [&](int plane) { planes.push_back(plane); });
    return planes;
  };
  EXPECT_EQ(planes_at(0), (std::vector{104, 14, 15, 16, 44, 102, 103}));
  EXPECT_EQ(planes_at(44)[0], 7);
  EXPECT_EQ(planes_at(72)[0], 52 + 8);
}

// The reference runs ResNets only, so this is policy13's own: [plane][square] in and out.
std::vector<double> convolve(const weights::Layer& layer, const std::vector<double>& input) {
  std::vector<double> output(static_cast<std::size_t>(layer.outputs) * 81);
  const int reach = layer.taps / 9;
  for (int i = 0; i < std::ssize(output); ++i) {
    output[i] = layer.bias[i / 81];
    for (int tap = 0; tap < layer.taps; ++tap) {
      const int file = i % 81 / 9 + tap / 3 - reach;
      const int rank = i % 9 + tap % 3 - reach;
      for (int plane = 0; plane < layer.inputs && shogi::planes::on_board(file, rank); ++plane) {
        output[i] += layer.weight(i / 81, plane, tap) * std::max(0.0, input[plane * 81 + file * 9 + rank]);
      }
    }
  }
  return output;
}

TEST(Policy13, RunsOnTheCpuWithoutAValue) {
  const weights::Network network = network_named("policy13x20");
  const weights::PlainNetwork plain = weights::fold_plain(network);
  const auto evaluator = open_evaluator(network, {.threads = 1});
  EXPECT_TRUE(evaluator->policy_only());
  const std::vector<Sample> samples = random_samples(3);
  const auto batch = evaluate(*evaluator, samples);
  for (int i = 0; i < batch->size(); ++i) {
    std::vector<double> x(std::size_t{shogi::kPiecePlanes} * 81);
    for (int square = 0; square < 81; ++square) {
      shogi::for_piece_planes(samples[i].position, square, [&](int plane) { x[plane * 81 + square] = 1; });
    }
    for (const weights::Layer& layer : plain.layers) x = convolve(layer, x);
    x = convolve(plain.policy, x);
    EXPECT_EQ(batch->value(i), 0.5F);
    expect_softmax(batch->priors(i), samples[i], [&](int label) {
      const int own = shogi::piece_label(samples[i].position, label);
      return x[own] + plain.policy_bias[own];
    });
  }
}

}  // namespace
}  // namespace yagura::runtime
