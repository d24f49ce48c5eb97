#pragma once

// A chunk as the vectors that this file is compiled for.

#include "runtime/cpu/routines.h"
#include "runtime/host/vector_math.h"

namespace yagura::runtime::cpu {
inline namespace YAGURA_VECTORS {

constexpr int kParts = kChunk / kLanes;

inline Floats part_of(const Chunk& chunk, std::ptrdiff_t part) { return Floats::load(&chunk.lanes[kLanes * part]); }
inline void set_part(Chunk& chunk, std::ptrdiff_t part, Floats values) { values.store(&chunk.lanes[kLanes * part]); }

inline Floats activate(Floats x, MaybeActivation activation) {
  if (!activation) return x;
  return *activation == weights::Activation::kRelu ? at_least(0, x) : x * sigmoid(x);
}

}  // namespace YAGURA_VECTORS
}  // namespace yagura::runtime::cpu
