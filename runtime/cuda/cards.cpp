#include "runtime/cuda/cards.h"

#include <algorithm>
#include <charconv>
#include <numeric>

#include "base/error.h"
#include "base/thread_pool.h"

namespace yagura::runtime {

using kernels::Arithmetic;

std::vector<int> parse_devices(std::string_view device) {
  if (device == "auto" || device == "cuda") return {0};
  std::vector<int> devices;
  if (device == "cuda:all") {
    devices.resize(kernels::device_count());
    std::iota(devices.begin(), devices.end(), 0);
    return devices;
  }
  constexpr std::string_view kPrefix = "cuda:";
  const char* end = device.data() + device.size();
  for (const char* at = device.starts_with(kPrefix) ? device.data() + kPrefix.size() : end; at != end; ++at) {
    const auto [next, error] = std::from_chars(at, end, devices.emplace_back());
    if (error == std::errc() && next == end) return devices;
    if (error != std::errc() || *next != ',') break;
    at = next;
  }
  base::fail("there is no device '{}'; choose auto, cpu, cuda, cuda:N, cuda:N,M or cuda:all", device);
}

std::string_view name_of(Arithmetic arithmetic) {
  return arithmetic == Arithmetic::kInt8 ? "int8" : arithmetic == Arithmetic::kHalfSums ? "fp16-sums" : "fp32-sums";
}

Arithmetic parse_precision(std::string_view precision) {
  for (const Arithmetic arithmetic : {Arithmetic::kFloatSums, Arithmetic::kHalfSums, Arithmetic::kInt8}) {
    if (precision == name_of(arithmetic)) return arithmetic;
  }
  base::fail("there is no precision '{}'; choose auto, fp32-sums, fp16-sums or int8", precision);
}

LaunchOptions parse_launch_options(const DeviceOptions& options) {
  using enum KernelFamily;
  for (const KernelFamily family : {kAuto, kResident, kLayered, kHopper}) {
    if (options.kernel == name_of(family)) return {family, options.graphs};
  }
  base::fail("there is no kernel '{}'; choose auto, resident, layered or hopper", options.kernel);
}

Cards::Cards(const weights::FoldedNetwork& network, Arithmetic arithmetic, const std::vector<int>& devices,
             LaunchOptions options, std::string name)
    : options_(options), name_(std::move(name)) {
  for (const int device : devices) {
    networks_.push_back(std::make_shared<const DeviceNetwork>(network, arithmetic, device, options.family));
  }
}

std::unique_ptr<Cards> Cards::only(int card, KernelFamily family) const {
  return std::unique_ptr<Cards>(new Cards(networks_[card], {family, options_.graphs}));
}

std::vector<KernelFamily> Cards::families() const {
  if (options_.family != KernelFamily::kAuto) return {options_.family};
  if (!networks_[0]->has_resident_tower()) return {KernelFamily::kLayered};
  return {KernelFamily::kResident, KernelFamily::kLayered};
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
  return text + fmt::format("{}, {} kernels{}", name_of(networks_[0]->shape().arithmetic),
                            options_.family == KernelFamily::kAuto && families().size() == 2 ? "resident and layered"
                                                                                             : name_of(families()[0]),
                            remark_);
}

}  // namespace yagura::runtime
