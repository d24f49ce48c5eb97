#include "runtime/cpu/layers.h"

namespace yagura::runtime::cpu {
namespace {

constexpr int kTilesABoard = 9;
constexpr int kTileSide = 5;
constexpr int kElements = kTileSide * kTileSide;
constexpr int kMostStrips = (kGroup * kTilesABoard + kStrip - 1) / kStrip;
// Odd, as is the stride of the tiles, so that a tile's 25 elements fall in different sets of the cache.
constexpr std::ptrdiff_t kProductStride = kMostStrips * kStrip + 1;

std::ptrdiff_t tile_stride(int rows, int chunks) {
  return std::ptrdiff_t{(rows + kStrip - 1) / kStrip} * kStrip * chunks + 1;
}

// The cell at the corner of a tile's 5x5 inputs.
constexpr int corner_of(int tile) { return tile / 3 * 3 * Boards::kSide + tile % 3 * 3; }

// The three transforms along one axis, for the points 0, 1, -1, 2 and infinity.
std::array<Floats, 5> transform_weights(Floats a, Floats b, Floats c) {
  return {a * Floats::all(0.5F), (a + b + c) * Floats::all(-0.5F), (b - a - c) * Floats::all(1.0F / 6),
          multiply_add(4, c, multiply_add(2, b, a)) * Floats::all(1.0F / 6), c};
}

std::array<Floats, 5> transform_inputs(Floats a, Floats b, Floats c, Floats d, Floats e) {
  const Floats odd = d - b;
  const Floats step = d - c;
  return {multiply_add(2, a - c, odd), multiply_add(-2, b, step), multiply_add(2, b - c, step), odd,
          multiply_add(-2, odd, e - c)};
}

std::array<Floats, 3> transform_products(Floats a, Floats b, Floats c, Floats d, Floats e) {
  const Floats even = b + c;
  return {a + even + d, multiply_add(2, d, b - c), multiply_add(4, d, even + e)};
}

// Applies a transform of five values along both axes. `load` and `store` take a file and a rank.
template <int kOutputs, class Transform, class Load, class Store>
void transform_tile(Transform transform, Load load, Store store) {
  std::array<std::array<Floats, kOutputs>, kTileSide> t;
  for (int f = 0; f < kTileSide; ++f) t[f] = transform(load(f, 0), load(f, 1), load(f, 2), load(f, 3), load(f, 4));
  for (int r = 0; r < kOutputs; ++r) {
    const std::array<Floats, kOutputs> line = transform(t[0][r], t[1][r], t[2][r], t[3][r], t[4][r]);
    for (int f = 0; f < kOutputs; ++f) store(f, r, line[f]);
  }
}

void spread_tile(const Chunk* corner, Chunk* elements, std::ptrdiff_t stride) {
  for (int half = 0; half < 2; ++half) {
    transform_tile<kTileSide>(
        [](auto... values) { return transform_inputs(values...); },
        [&](int file, int rank) { return corner[file * Boards::kSide + rank].half(half); },
        [&](int file, int rank, Floats x) { elements[(file * kTileSide + rank) * stride].set_half(half, x); });
  }
}

// `skip` and `output` point at the tile's first square.
void gather_tile(const Chunk* elements, const Chunk& bias, const Chunk* skip, MaybeActivation activation,
                 Chunk* output) {
  for (int half = 0; half < 2; ++half) {
    transform_tile<3>(
        [](auto... values) { return transform_products(values...); },
        [&](int file, int rank) { return elements[(file * kTileSide + rank) * kProductStride].half(half); },
        [&](int file, int rank, Floats x) {
          const int cell = file * Boards::kSide + rank;
          x = x + bias.half(half);
          if (skip != nullptr) x = x + skip[cell].half(half);
          output[cell].set_half(half, activate(x, activation));
        });
  }
}

Chunk sum_of(const Chunk& a, const Chunk& b) {
  Chunk sum;
  for (int half = 0; half < 2; ++half) sum.set_half(half, a.half(half) + b.half(half));
  return sum;
}

Chunks packed_bias(const weights::Layer& layer) {
  Chunks bias(chunks_for(layer.outputs));
  for (int output = 0; output < layer.outputs; ++output)
    bias[output / kChunk].lanes[output % kChunk] = layer.bias[output];
  return bias;
}

// The weights from one input and tap to a chunk of outputs.
Chunk weight_chunk(const weights::Layer& layer, int chunk, int input, int tap) {
  Chunk result;
  const int count = std::min(kChunk, layer.outputs - chunk * kChunk);
  for (int lane = 0; lane < count; ++lane) result.lanes[lane] = layer.weight(chunk * kChunk + lane, input, tap);
  return result;
}

void pack_filter(const std::array<Chunk, 9>& taps, Chunk* elements, std::ptrdiff_t stride) {
  for (int half = 0; half < 2; ++half) {
    const auto file = [&](std::size_t f) {
      return transform_weights(taps[3 * f].half(half), taps[3 * f + 1].half(half), taps[3 * f + 2].half(half));
    };
    const std::array t = {file(0), file(1), file(2)};
    for (int r = 0; r < kTileSide; ++r) {
      const std::array line = transform_weights(t[0][r], t[1][r], t[2][r]);
      for (int f = 0; f < kTileSide; ++f) elements[(f * kTileSide + r) * stride].set_half(half, line[f]);
    }
  }
}

// multiply() fetches ahead by a panel and, through rounding, by less than another.
Chunks room_for(int panels, int input_chunks) {
  return Chunks(static_cast<std::size_t>(panels + 2) * input_chunks * kChunk);
}

}  // namespace

Dense::Dense(const weights::Layer& layer)
    : input_chunks_(chunks_for(layer.inputs)),
      panels_(room_for(chunks_for(layer.outputs), input_chunks_)),
      bias_(packed_bias(layer)) {
  for (int chunk = 0; chunk < std::ssize(bias_); ++chunk) {
    for (int input = 0; input < layer.inputs; ++input) {
      panels_[chunk * input_chunks_ * kChunk + input] = weight_chunk(layer, chunk, input, 0);
    }
  }
}

void Dense::apply(const Rows& rows, int output_chunk, MaybeActivation activation, Chunk* output) const {
  multiply(rows, input_chunks_, &panels_[static_cast<std::size_t>(output_chunk) * input_chunks_ * kChunk], output);
  for (int row = 0; row < rows.count; ++row) {
    const Chunk sum = sum_of(output[row], bias_[output_chunk]);
    for (int half = 0; half < 2; ++half) output[row].set_half(half, activate(sum.half(half), activation));
  }
}

void Dense::apply(const Vectors& input, int boards, MaybeActivation activation, Vectors& output) const {
  for (int chunk = 0; chunk < std::ssize(bias_); ++chunk) {
    apply({&input.chunk(0, 0), boards, 0, kStrip}, chunk, activation, &output.chunk(0, chunk));
  }
}

void Dense::apply(const Boards& input, int boards, MaybeActivation activation, Boards& output) const {
  constexpr int kFirst = Boards::cell_of(0);
  for (int board = 0; board < boards; ++board) {
    const Rows cells{input.cells(board, 0) + kFirst, Boards::cell_of(80) + 1 - kFirst, kStrip, Boards::kCells};
    for (int chunk = 0; chunk < std::ssize(bias_); ++chunk) {
      apply(cells, chunk, activation, output.cells(board, chunk) + kFirst);
    }
  }
}

Convolution::Scratch::Scratch(int most_inputs)
    : tiles(kElements * tile_stride(kGroup * kTilesABoard, chunks_for(most_inputs))),
      products(kElements * kProductStride) {}

Convolution::Convolution(const weights::Layer& layer)
    : input_chunks_(chunks_for(layer.inputs)),
      panels_(room_for(chunks_for(layer.outputs) * kElements, input_chunks_)),
      bias_(packed_bias(layer)) {
  const std::ptrdiff_t panel = std::ptrdiff_t{input_chunks_} * kChunk;
  for (int chunk = 0; chunk < std::ssize(bias_); ++chunk) {
    for (int input = 0; input < layer.inputs; ++input) {
      std::array<Chunk, 9> taps;
      for (int tap = 0; tap < 9; ++tap) taps[tap] = weight_chunk(layer, chunk, input, tap);
      pack_filter(taps, &panels_[chunk * panel * kElements + input], panel);
    }
  }
}

void Convolution::apply(const Boards& input, int boards, const Finish& finish, Scratch& scratch, Boards& output) const {
  const int rows = boards * kTilesABoard;
  const std::ptrdiff_t stride = tile_stride(rows, input_chunks_);
  const std::ptrdiff_t strip_stride = std::ptrdiff_t{input_chunks_} * kStrip;
  for (int first = 0; first < rows; first += kStrip) {
    Chunk* strip = &scratch.tiles[first / kStrip * strip_stride];
    for (int chunk = 0; chunk < input_chunks_; ++chunk, strip += kStrip) {
      for (int row = first; row < std::min(first + kStrip, rows); ++row) {
        spread_tile(input.cells(row / kTilesABoard, chunk) + corner_of(row % kTilesABoard), strip + (row - first),
                    stride);
      }
    }
  }
  const Chunk* panel = panels_.data();
  for (int chunk = 0; chunk < std::ssize(bias_); ++chunk) {
    for (int element = 0; element < kElements; ++element, panel += std::ptrdiff_t{input_chunks_} * kChunk) {
      multiply({&scratch.tiles[element * stride], rows, strip_stride, kStrip}, input_chunks_, panel,
               &scratch.products[element * kProductStride]);
    }
    for (int board = 0; board < boards; ++board) {
      const Chunk bias = sum_of(bias_[chunk], finish.board_bias ? finish.board_bias->chunk(board, chunk) : Chunk{});
      for (int tile = 0; tile < kTilesABoard; ++tile) {
        const int cell = corner_of(tile) + Boards::cell_of(0);
        gather_tile(&scratch.products[board * kTilesABoard + tile], bias,
                    finish.skip ? finish.skip->cells(board, chunk) + cell : nullptr, finish.activation,
                    output.cells(board, chunk) + cell);
      }
    }
  }
}

}  // namespace yagura::runtime::cpu
