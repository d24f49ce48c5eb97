// The one file that is compiled for AVX-512. Outside the namespace YAGURA_VECTORS it may use only accessors, since the
// linker could give its copy of an inline function to the whole program.

#include "runtime/cpu/product.h"
#include "runtime/cpu/winograd.h"

namespace yagura::runtime::cpu {

static_assert(kLanes == 16);
constinit const Routines kAvx512Routines{"AVX-512",   multiply,      add_outer_products,
                                         spread_tile, spread_filter, gather_tile};

}  // namespace yagura::runtime::cpu
