#include <cstddef>

#include "weights/network.h"

// The assembler copies the file in an instant; as an array it would take the compiler minutes.
asm(".pushsection .rodata\n"
    "yagura_network_begin:\n"
    ".incbin \"" YAGURA_BUILT_IN_NETWORK
    "\"\n"
    "yagura_network_end:\n"
    ".popsection");
extern "C" const char yagura_network_begin[];
extern "C" const char yagura_network_end[];

namespace yagura::weights {

Network built_in_network() { return parse_network({yagura_network_begin, yagura_network_end}); }

}  // namespace yagura::weights
