#pragma once

// Devices, precisions and kernels as users name them. A bad name is an error that lists the choices.

#include <span>
#include <string_view>
#include <vector>

namespace yagura::runtime {

// The place of `name` among the names of a kind of thing.
int choose(std::string_view what, std::string_view name, std::span<const std::string_view> names);

struct DeviceName {
  enum class Kind { kAuto, kCpu, kCuda };

  Kind kind = Kind::kAuto;
  std::vector<int> cards;  // Of cuda:N,M; otherwise none.
  bool all_cards = false;
};

DeviceName parse_device(std::string_view name);

enum class Precision { kAuto, kFloatSums, kHalfSums, kInt8 };
Precision parse_precision(std::string_view name);
std::string_view name_of(Precision precision);

// kAmpere takes the resident or the layered kernels, batch by batch. kAuto is kHopper where that runs, else kAmpere.
// kSpread is kHopper, with the spread tower for the smallest batches.
enum class KernelFamily { kAuto, kAmpere, kResident, kLayered, kHopper, kSpread };
constexpr bool is_for_hopper(KernelFamily family) { return family >= KernelFamily::kHopper; }
KernelFamily parse_kernel(std::string_view name);
std::string_view name_of(KernelFamily family);

}  // namespace yagura::runtime
