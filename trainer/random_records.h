#pragma once

#include <cstdint>
#include <vector>

#include "shogi/packed.h"

namespace yagura::trainer {

// The positions of random games, with random results.
std::vector<shogi::Hcpe> random_records(std::size_t count, std::uint64_t seed);

}  // namespace yagura::trainer
