#include "runtime/synthetic.h"

#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <random>

#include "base/thread_pool.h"
#include "runtime/host/host_batch.h"

namespace yagura::runtime {
namespace {

constexpr int kWindows = 8192;
constexpr double kDeviation = 4;
using Table = std::array<float, kWindows + shogi::kLabels>;

std::uint64_t hash_of(const shogi::BoardView& position) {
  constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
  std::uint64_t hash = 0;
  for (const std::uint64_t word : std::bit_cast<std::array<std::uint64_t, sizeof position / 8>>(position)) {
    hash = (hash ^ word) * kOdd;
    hash ^= hash >> 32;
  }
  return hash * kOdd;
}

class SyntheticBatch final : public HostBatch {
 public:
  SyntheticBatch(const Table& table, int capacity, int labels_each) : HostBatch(capacity, labels_each), table_(table) {}

  void submit(float temperature) override {
    for (int i = 0; i < size(); ++i) {
      const std::uint64_t hash = hash_of(storage_.positions[i]);
      set_priors(i, &table_[(hash >> 24) % kWindows], temperature);
      storage_.values[i] = 0.45F + 0.1F * static_cast<float>(hash >> 40) * 0x1p-24F;
    }
  }
  void wait() override {}

 private:
  const Table& table_;
};

class SyntheticEvaluator final : public Evaluator {
 public:
  // Box and Muller's transform, because std::normal_distribution differs between standard libraries.
  explicit SyntheticEvaluator(int threads) : threads_(base::thread_count(threads)) {
    std::mt19937 random(1);
    const auto uniform = [&] { return (static_cast<double>(random()) + 0.5) * 0x1p-32; };
    for (float& logit : table_) {
      const double radius = std::sqrt(-2 * std::log(uniform()));
      logit = static_cast<float>(kDeviation * radius * std::cos(2 * std::numbers::pi * uniform()));
    }
  }

  std::unique_ptr<Batch> make_batch(int capacity, int labels_each) override {
    return std::make_unique<SyntheticBatch>(table_, capacity, labels_each);
  }
  Appetite appetite() const override { return {.batch_size = 32, .threads = threads_}; }
  std::string description() const override { return "synthetic evaluator (random priors, no network)"; }

 private:
  Table table_{};
  int threads_;
};

}  // namespace

std::unique_ptr<Evaluator> open_synthetic_evaluator(int threads) {
  return std::make_unique<SyntheticEvaluator>(threads);
}

}  // namespace yagura::runtime
