#include "trainer/cpu/products.h"

#include <Eigen/Core>
#include <algorithm>

#include "trainer/cpu/shares.h"

namespace yagura::trainer::cpu {
namespace {

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using View = Eigen::Map<Matrix>;
using ConstView = Eigen::Map<const Matrix>;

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

}  // namespace

void Products::add_partials(float* to, std::size_t size, float beta) const {
  scale(to, size, beta);
  for (const std::vector<float>& partial : partials_) {
    for (std::size_t i = 0; i < size; ++i) to[i] += partial[i];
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
      multiply_rows(one, {0, one.rows});
    });
  } else if (product.depth > std::max(product.rows, product.columns) && product.a.transposed) {
    // A 1x1 convolution's weights have too few rows to share out.
    for_shares(pool_, product.depth, [&](std::size_t share, int first, int end) {
      std::vector<float>& partial = partials_[share];
      partial.assign(size, 0);
      Product part = product;
      part.c = partial.data();
      add_product(part, {0, product.rows}, {first, end - first});
    });
    add_partials(static_cast<float*>(product.c), size, product.beta);
  } else {
    for_shares(pool_, product.rows, [&](std::size_t, int first, int end) {
      multiply_rows(product, {first, end - first});
    });
  }
}

}  // namespace yagura::trainer::cpu
