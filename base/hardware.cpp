#include "base/hardware.h"

#include <system_error>

#include "base/file.h"

namespace yagura::base {

bool has_nvidia_gpu() {
  std::error_code absent;
  // Sandboxes and WSL show the driver's files but no PCI bus.
  for (const char* path : {"/dev/nvidiactl", "/usr/lib/wsl/lib/libcuda.so.1"}) {
    if (std::filesystem::exists(path, absent)) return true;
  }
  for (const auto& device : std::filesystem::directory_iterator("/sys/bus/pci/devices", absent)) {
    if (read_file(device.path() / "vendor").starts_with("0x10de") &&
        read_file(device.path() / "class").starts_with("0x03")) {
      return true;
    }
  }
  return false;
}

bool has_avx512() { return __builtin_cpu_supports("avx512f") != 0; }

}  // namespace yagura::base
