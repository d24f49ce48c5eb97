// Networks as PyTorch exports them, against ONNX Runtime's outputs.

#include <fstream>
#include <nlohmann/json.hpp>

#include "runtime/cuda/cards.h"
#include "shogi/movegen.h"
#include "shogi/sfen.h"
#include "tests/kernels/fixtures.h"
#include "tests/support/support.h"
#include "weights/network.h"

namespace yagura::runtime {
namespace {

using Exported = testing::TestWithParam<const char*>;

TEST_P(Exported, AgreesWithOnnxRuntimeInHalfPrecision) {
  REQUIRE_DEVICE();
  REQUIRE_SHARED();
  const std::string file = std::string(GetParam()) + ".onnx";
  const weights::FoldedNetwork network = weights::fold(weights::load(tests::shared_path("nets") / file));
  std::vector<nlohmann::json> rows;
  std::ifstream expected(tests::shared_path("nets/expected.jsonl"));
  for (std::string line; std::getline(expected, line);) {
    if (auto row = nlohmann::json::parse(line); row["model"] == file) rows.push_back(std::move(row));
  }
  ASSERT_GE(rows.size(), 2);

  for (const KernelFamily family : {KernelFamily::kResident, KernelFamily::kLayered}) {
    Cards cards(network, kernels::Arithmetic::kHalfSums, {0}, {family}, file);
    const auto batch = cards.make_batch(static_cast<int>(rows.size()), Evaluator::kMostLegalMoves);
    for (const auto& row : rows) {
      const Sample sample = sample_of(shogi::parse_sfen(row["sfen"].get<std::string>()));
      batch->add(sample.position, sample.labels);
    }
    batch->submit(1);
    batch->wait();
    double worst = 0;
    for (int i = 0; i < batch->size(); ++i) {
      worst = std::max(worst, std::abs(batch->value(i) - rows[i]["value"].get<double>()));
      const shogi::MoveList moves = shogi::legal_moves(shogi::parse_sfen(rows[i]["sfen"].get<std::string>()));
      for (std::size_t m = 0; m < moves.size(); ++m) {
        worst = std::max(worst,
                         std::abs(batch->priors(i)[m] - rows[i]["policy"].at(shogi::to_usi(moves[m])).get<double>()));
      }
    }
    EXPECT_LT(worst, 1e-2);
    RecordProperty(family == KernelFamily::kResident ? "resident_error" : "layered_error", std::to_string(worst));
  }
}

INSTANTIATE_TEST_SUITE_P(Kernels, Exported,
                         testing::Values("resnet10x128", "resnet4x32", "random-se2x32", "random-nyugyoku2x32-dynamo",
                                         "random-swish2x32-opset11-batch4"));

}  // namespace
}  // namespace yagura::runtime
