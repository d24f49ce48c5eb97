#include "runtime/cpu/routines.h"

#include "base/hardware.h"
#include "runtime/cpu/product.h"
#include "runtime/cpu/winograd.h"

namespace yagura::runtime::cpu {

const Routines kAvx2Routines{"AVX2", multiply, add_outer_products, spread_tile, spread_filter, gather_tile};

const Routines& routines() {
  static const Routines& fastest = base::has_avx512() ? kAvx512Routines : kAvx2Routines;
  return fastest;
}

}  // namespace yagura::runtime::cpu
