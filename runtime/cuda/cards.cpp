#include "runtime/cuda/cards.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/thread_pool.h"

namespace yagura::runtime {

using kernels::Arithmetic;

std::vector<int> cards_of(std::string_view device) {
  DeviceName name = parse_device(device);
  if (name.cards.empty()) {
    name.cards.resize(name.all_cards ? kernels::device_count() : 1);
    std::iota(name.cards.begin(), name.cards.end(), 0);
  }
  return name.cards;
}

Arithmetic arithmetic_of(Precision precision) {
  if (precision == Precision::kInt8) return Arithmetic::kInt8;
  return precision == Precision::kHalfSums ? Arithmetic::kHalfSums : Arithmetic::kFloatSums;
}

std::string_view name_of(Arithmetic arithmetic) {
  if (arithmetic == Arithmetic::kInt8) return name_of(Precision::kInt8);
  return name_of(arithmetic == Arithmetic::kHalfSums ? Precision::kHalfSums : Precision::kFloatSums);
}

Cards::Cards(const weights::FoldedNetwork& network, Arithmetic arithmetic, const std::vector<int>& devices,
             LaunchOptions options, std::string name)
    : options_(options), name_(std::move(name)) {
  for (const int device : devices) {
    networks_.push_back(std::make_shared<const DeviceNetwork>(network, arithmetic, device, options.family));
  }
}

std::unique_ptr<Cards> Cards::only(int card, Variant variant) const {
  return std::unique_ptr<Cards>(new Cards(networks_[card], {variant.family, options_.graphs, variant}));
}

std::unique_ptr<Batch> Cards::make_batch(int capacity, int labels_each) {
  return std::make_unique<CudaBatch>(*networks_[batches_made_++ % networks_.size()], options_, capacity, labels_each);
}

Evaluator::Appetite Cards::appetite() const {
  // Two threads keep a small card fed. A large one takes positions faster than two cores can find them.
  const int threads_each = std::clamp(networks_[0]->info().multiprocessors / 24, 2, 6);
  return {networks_[0]->wave(), std::max(size(), std::min(size() * threads_each, base::core_count() - 1))};
}

double Cards::peak_operations() const {
  double total = 0;
  for (const auto& network : networks_) {
    const kernels::DeviceInfo& card = network->info();
    // Dense fp16 operations a clock on one multiprocessor, from NVIDIA's architecture papers.
    double rate = card.capability == 90 ? 4096 : card.capability == 80 ? 2048 : 1024;
    if (card.capability > 90 && card.capability != 120) return 0;
    const Arithmetic arithmetic = network->shape().arithmetic;
    if (arithmetic == Arithmetic::kInt8) rate *= 2;
    if (arithmetic == Arithmetic::kFloatSums && card.name.find("GeForce") != std::string::npos) rate /= 2;
    total += rate * card.multiprocessors * card.clock_mhz * 1e6;
  }
  return total;
}

std::string Cards::description() const {
  std::string text = name_ + " on ";
  for (const auto& network : networks_) text += fmt::format("{} (cuda:{}), ", network->info().name, network->device());
  const KernelFamily first = variants(0).front().family;
  return text + fmt::format("{}, {}{} kernels{}", name_of(networks_[0]->shape().arithmetic), name_of(first),
                            first == variants(0).back().family ? "" : " and layered", remark_);
}

}  // namespace yagura::runtime
