#include "runtime/score.h"

#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "base/error.h"
#include "shogi/labels.h"
#include "shogi/piece_planes.h"

namespace yagura::runtime {
namespace {

double surprise(double probability) { return -std::log(std::max(probability, 1e-30)); }

class Scorer {
 public:
  Scorer(Evaluator& evaluator, const shogi::HcpeFile& data)
      : data_(data),
        policy_only_(evaluator.policy_only()),
        labels_(policy_only_ ? shogi::kPieceLabels : shogi::kLabels) {
    std::iota(labels_.begin(), labels_.end(), policy_only_ ? shogi::kLabels : 0);
  }

  void submit(Batch& batch, std::size_t first) const {
    batch.clear();
    for (std::size_t i = first; i < data_.size() && batch.size() < batch.capacity(); ++i)
      batch.add(data_.view(i), labels_);
    batch.submit(1);
  }

  void collect(Batch& batch) {
    batch.wait();
    for (int i = 0; i < batch.size(); ++i) add(batch.priors(i), batch.value(i));
  }

  Score means() const {
    const auto count = static_cast<double>(sums_.positions);
    return {sums_.positions, sums_.policy_accuracy / count, sums_.policy_loss / count,
            sums_.value_accuracy / std::max(decisive_, 1.0), sums_.value_loss / count};
  }

 private:
  void add(std::span<const float> priors, float value) {
    const std::size_t index = sums_.positions++;
    const shogi::Hcpe& record = data_[index];
    int played = shogi::label_of(record.move, record.side_to_move());
    if (policy_only_) played = shogi::piece_label(data_.view(index), played);
    if (played < 0) base::fail("{}: record {}: its move is not legal", data_.path().string(), index + 1);
    sums_.policy_loss += surprise(priors[played]);
    if (std::ranges::max_element(priors) - priors.begin() == played) ++sums_.policy_accuracy;

    constexpr double kSurest = 1e-7;  // A float's win rate rounds to 1 beyond this.
    const double rate = std::clamp<double>(value, kSurest, 1 - kSurest);
    const double result = shogi::score_for(record.side_to_move(), record.result());
    sums_.value_loss += result * surprise(rate) + (1 - result) * surprise(1 - rate);
    if (record.result() == shogi::Result::kDraw) return;
    ++decisive_;
    if ((value >= 0.5F) == (result > 0.5)) ++sums_.value_accuracy;
  }

  const shogi::HcpeFile& data_;
  bool policy_only_;
  std::vector<std::uint16_t> labels_;
  Score sums_;
  double decisive_ = 0;
};

}  // namespace

Score score(Evaluator& evaluator, const shogi::HcpeFile& data, const std::function<void(std::size_t)>& progress) {
  if (data.size() == 0) base::fail("{}: there are no positions in it", data.path().string());
  constexpr int kLeastBatch = 192;
  const int size = std::max(kLeastBatch, evaluator.appetite().batch_size);
  std::array batches = {evaluator.make_batch(size, shogi::kLabels), evaluator.make_batch(size, shogi::kLabels)};
  Scorer scorer(evaluator, data);
  scorer.submit(*batches[0], 0);
  for (std::size_t first = 0; first < data.size(); first += size) {
    if (progress) progress(first);
    scorer.submit(*batches[1], first + size);
    scorer.collect(*batches[0]);
    std::swap(batches[0], batches[1]);
  }
  return scorer.means();
}

}  // namespace yagura::runtime
