#include "runtime/host/host_batch.h"

#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "runtime/host/vector_math.h"

namespace yagura::runtime {

HostBatch::HostBatch(int capacity, int labels_each)
    : positions_(capacity),
      label_starts_(capacity + 1),
      labels_(static_cast<std::size_t>(capacity) * labels_each),
      priors_(labels_.size()),
      values_(capacity) {
  storage_ = {positions_, label_starts_, labels_, priors_, values_};
}

bool HostBatch::set_priors(int index, const float* logits_by_label, float temperature) {
  const std::span<const std::uint16_t> wanted = labels(index);
  const int count = static_cast<int>(wanted.size());
  assert(count <= shogi::kLabels);
  std::array<float, shogi::kLabels + kLanes> terms;
  for (int i = 0; i < count; ++i) terms[i] = logits_by_label[wanted[i]];
  std::fill_n(&terms[count], kLanes, std::numeric_limits<float>::lowest());

  std::array<float, kLanes> lanes;
  Floats highest = Floats::load(&terms[count]);
  Floats total = Floats::all(0);  // Zero times a logit keeps it so, unless the logit is not finite.
  for (int i = 0; i < count; i += kLanes) {
    const Floats logits = Floats::load(&terms[i]);
    highest = at_least(highest, logits);
    total = multiply_add(0.0F, logits, total);
  }
  highest.store(lanes.data());
  const Floats shift = Floats::all(std::ranges::max(lanes));
  const Floats coldness = Floats::all(1 / temperature);
  for (int i = 0; i < count; i += kLanes) {
    const Floats term = exponential((Floats::load(&terms[i]) - shift) * coldness);
    term.store(&terms[i]);
    total = total + term;
  }
  total.store(lanes.data());
  const float sum = std::reduce(lanes.begin(), lanes.end());
  const float scale = 1 / sum;
  float* priors = priors_.data() + label_starts_[index];
  for (int i = 0; i < count; ++i) priors[i] = terms[i] * scale;
  return std::isfinite(sum);
}

}  // namespace yagura::runtime
