// Compiled for plain x86-64 and run before anything else, so that an old CPU gets a message and not a crash. It calls
// no inline function of another header: the linker could pick a copy that was compiled for AVX2.

#include <unistd.h>

namespace {

[[gnu::constructor(101)]] void require_avx2() {
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) return;
  constexpr char kMessage[] =
      "Yagura needs a CPU with AVX2 (Intel since 2013, AMD since 2015), and this one has none\n";
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, kMessage, sizeof kMessage - 1);
  ::_exit(1);
}

}  // namespace
