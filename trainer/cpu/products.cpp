#include "trainer/cpu/products.h"

#include <Eigen/Core>
#include <algorithm>

namespace yagura::trainer::cpu {
namespace {

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using View = Eigen::Map<Matrix>;
using ConstView = Eigen::Map<const Matrix>;

using ops::kTaps;

constexpr int kBoardsAtOnce = 4;  // Their patches stay in the cache.

struct Span {
  int first;
  int count;
};

// Adds the part of a product that comes from some of its rows and some of its depth.
void add_product(const Product& product, Span rows, Span depth) {
  const auto view = [](Product::Factor factor, int height, int width) {
    const auto* data = static_cast<const float*>(factor.data);
    return factor.transposed ? ConstView(data, width, height) : ConstView(data, height, width);
  };
  const ConstView a = view(product.a, product.rows, product.depth);
  const ConstView b = view(product.b, product.depth, product.columns);
  auto c = View(static_cast<float*>(product.c), product.rows, product.columns).middleRows(rows.first, rows.count);
  const auto add = [&](const auto& left) {
    if (product.b.transposed) {
      c.noalias() += product.alpha * left * b.middleCols(depth.first, depth.count).transpose();
    } else {
      c.noalias() += product.alpha * left * b.middleRows(depth.first, depth.count);
    }
  };
  if (product.a.transposed) {
    add(a.block(depth.first, rows.first, depth.count, rows.count).transpose());
  } else {
    add(a.block(rows.first, depth.first, rows.count, depth.count));
  }
}

void scale(float* values, std::size_t size, float factor) {
  if (factor == 1) return;
  for (std::size_t i = 0; i < size; ++i) values[i] = factor == 0 ? 0 : values[i] * factor;
}

void multiply_rows(const Product& product, Span rows) {
  const std::size_t width = product.columns;
  scale(static_cast<float*>(product.c) + rows.first * width, rows.count * width, product.beta);
  add_product(product, rows, {0, product.depth});
}

void multiply_whole(const Product& product) { multiply_rows(product, {0, product.rows}); }

// A patch is the nine neighbours of a square, side by side. Those off the board are left as they are.
void gather_patches(const float* input, int boards, std::size_t channels, float* patches) {
  for (int row = 0; row < boards * ops::kSquares; ++row) {
    const int square = row % ops::kSquares;
    for (int tap = 0; tap < kTaps; ++tap) {
      const int across = tap / 3 - 1;
      const int down = tap % 3 - 1;
      if (!shogi::planes::on_board(square / 9 + across, square % 9 + down)) continue;
      std::copy_n(input + (row + across * 9 + down) * channels, channels, patches + (row * kTaps + tap) * channels);
    }
  }
}

// `patches` holds zeros off the board. The weights' gradient is added.
void convolve_boards(const Convolution& convolution, Span boards, float* patches, float* weights) {
  const std::size_t channels = convolution.inputs;
  const std::size_t first_row = static_cast<std::size_t>(boards.first) * ops::kSquares;
  const float* input = static_cast<float*>(convolution.input) + first_row * channels;
  float* output = static_cast<float*>(convolution.output) + first_row * convolution.outputs;
  const int rows = boards.count * ops::kSquares;
  const int patch = kTaps * convolution.inputs;
  const float beta = convolution.add ? 1 : 0;

  gather_patches(input, boards.count, channels, patches);
  if (convolution.wanted == Convolution::kOutput) {
    multiply_whole({{patches}, {weights, true}, output, rows, convolution.outputs, patch, 1, beta});
  } else {
    multiply_whole({{output, true}, {patches}, weights, convolution.outputs, patch, rows, 1, 1});
  }
}

}  // namespace

void Products::share(int count, const std::function<void(int, int, Scratch&)>& body) {
  const std::size_t shares = scratch_.size();
  pool_.for_each(shares, [&](std::size_t i, int) {
    body(static_cast<int>(count * i / shares), static_cast<int>(count * (i + 1) / shares), scratch_[i]);
  });
}

void Products::add_partials(float* to, std::size_t size, float beta) const {
  scale(to, size, beta);
  for (const Scratch& scratch : scratch_) {
    for (std::size_t i = 0; i < size; ++i) to[i] += scratch.partial[i];
  }
}

void Products::multiply(const Product& product) {
  const std::size_t size = static_cast<std::size_t>(product.rows) * product.columns;
  if (product.batch > 1) {
    pool_.for_each(product.batch, [&](std::size_t i, int) {
      Product one = product;
      one.a.data = static_cast<const float*>(product.a.data) + i * product.rows * product.depth;
      one.b.data = static_cast<const float*>(product.b.data) + i * product.depth * product.columns;
      one.c = static_cast<float*>(product.c) + i * size;
      multiply_whole(one);
    });
  } else if (product.depth > std::max(product.rows, product.columns) && product.a.transposed) {
    // A 1x1 convolution's weights have too few rows to share out.
    share(product.depth, [&](int first, int end, Scratch& scratch) {
      scratch.partial.assign(size, 0);
      Product part = product;
      part.c = scratch.partial.data();
      add_product(part, {0, product.rows}, {first, end - first});
    });
    add_partials(static_cast<float*>(product.c), size, product.beta);
  } else {
    share(product.rows, [&](int first, int end, Scratch&) { multiply_rows(product, {first, end - first}); });
  }
}

void Products::convolve(const Convolution& convolution) {
  const std::size_t patch = std::size_t{kTaps} * convolution.inputs;
  const bool summed = convolution.wanted == Convolution::kWeightGradient;
  auto* weights = static_cast<float*>(convolution.weights);
  share(convolution.boards, [&](int first, int end, Scratch& scratch) {
    scratch.patches.assign(patch * ops::kSquares * kBoardsAtOnce, 0);
    if (summed) scratch.partial.assign(patch * convolution.outputs, 0);
    for (int board = first; board < end; board += kBoardsAtOnce) {
      convolve_boards(convolution, {board, std::min(kBoardsAtOnce, end - board)}, scratch.patches.data(),
                      summed ? scratch.partial.data() : weights);
    }
  });
  if (summed) add_partials(weights, patch * convolution.outputs, 0);
}

}  // namespace yagura::trainer::cpu
