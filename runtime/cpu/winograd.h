#pragma once

// The transforms of routines.h, for the points 0, 1, -1, 2 and infinity.

#include <tuple>

#include "runtime/cpu/chunk_math.h"

namespace yagura::runtime::cpu {
inline namespace YAGURA_VECTORS {

// Along one axis.
inline std::array<Floats, 5> transform_filter(Floats a, Floats b, Floats c) {
  return {a * Floats::all(0.5F), (a + b + c) * Floats::all(-0.5F), (b - a - c) * Floats::all(1.0F / 6),
          multiply_add(4, c, multiply_add(2, b, a)) * Floats::all(1.0F / 6), c};
}

inline std::array<Floats, 5> transform_inputs(Floats a, Floats b, Floats c, Floats d, Floats e) {
  const Floats odd = d - b;
  const Floats step = d - c;
  return {multiply_add(2, a - c, odd), multiply_add(-2, b, step), multiply_add(2, b - c, step), odd,
          multiply_add(-2, odd, e - c)};
}

inline std::array<Floats, 3> transform_products(Floats a, Floats b, Floats c, Floats d, Floats e) {
  const Floats even = b + c;
  return {a + even + d, multiply_add(2, d, b - c), multiply_add(4, d, even + e)};
}

// Along both axes. `load` and `store` take a file and a rank.
template <auto kTransform, class Load, class Store, int... kInput>
void transform(std::integer_sequence<int, kInput...> /*side*/, Load load, Store store) {
  const auto along_file = [&](int file) { return kTransform(load(file, kInput)...); };
  const std::array files{along_file(kInput)...};
  constexpr int kOutputs = std::tuple_size_v<decltype(along_file(0))>;
  for (int rank = 0; rank < kOutputs; ++rank) {
    const std::array line = kTransform(files[kInput][rank]...);
    for (int file = 0; file < kOutputs; ++file) store(file, rank, line[file]);
  }
}

inline Chunk& element(Elements elements, int file, int rank) {
  return elements.first[(file * 5 + rank) * elements.stride];
}

template <auto kTransform, int kInputs>
void spread(const Chunk* cells, Elements elements) {
  for (int part = 0; part < kParts; ++part) {
    transform<kTransform>(
        std::make_integer_sequence<int, kInputs>(),
        [&](int file, int rank) { return part_of(cells[file * kSide + rank], part); },
        [&](int file, int rank, Floats x) { set_part(element(elements, file, rank), part, x); });
  }
}

inline void spread_tile(const Chunk* cells, Elements tile) { spread<transform_inputs, 5>(cells, tile); }
inline void spread_filter(const Chunk* cells, Elements filter) { spread<transform_filter, 3>(cells, filter); }

inline void gather_tile(Elements products, const Chunk& bias, const Chunk* skip, MaybeActivation activation,
                        Chunk* cells) {
  for (int part = 0; part < kParts; ++part) {
    transform<transform_products>(
        std::make_integer_sequence<int, 5>(),
        [&](int file, int rank) { return part_of(element(products, file, rank), part); },
        [&](int file, int rank, Floats x) {
          const int cell = file * kSide + rank;
          x = x + part_of(bias, part);
          if (skip != nullptr) x = x + part_of(skip[cell], part);
          set_part(cells[cell], part, activate(x, activation));
        });
  }
}

}  // namespace YAGURA_VECTORS
}  // namespace yagura::runtime::cpu
