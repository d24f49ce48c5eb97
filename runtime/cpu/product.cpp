#include "runtime/cpu/product.h"

#include <utility>

namespace yagura::runtime::cpu {
namespace {

// Spreads the fetching of the next panel evenly over the work on this one.
struct Prefetcher {
  const Chunk* next;
  int lines_a_step;

  void step() {
    for (int line = 0; line < lines_a_step; ++line) _mm_prefetch(reinterpret_cast<const char*>(next++), _MM_HINT_T1);
  }
};

// The rows are a pack, not a loop, so that every compiler keeps the sums in registers.
template <int... kRow>
void multiply_strip(const Chunk* rows, std::ptrdiff_t chunk_stride, int chunks, const Chunk* panel, Chunk* products,
                    Prefetcher& prefetcher, std::integer_sequence<int, kRow...> /*rows*/) {
  Floats low[sizeof...(kRow)] = {};
  Floats high[sizeof...(kRow)] = {};
  for (int chunk = 0; chunk < chunks; ++chunk, panel += kChunk) {
    const Chunk* inputs = rows + chunk * chunk_stride;
    prefetcher.step();
    const auto add = [&](int lane) {
      const Floats low_weights = panel[lane].half(0);
      const Floats high_weights = panel[lane].half(1);
      ((low[kRow] = multiply_add(inputs[kRow].lanes[lane], low_weights, low[kRow]),
        high[kRow] = multiply_add(inputs[kRow].lanes[lane], high_weights, high[kRow])),
       ...);
    };
    for (int lane = 0; lane < kChunk; ++lane) add(lane);
  }
  ((products[kRow].set_half(0, low[kRow]), products[kRow].set_half(1, high[kRow])), ...);
}

}  // namespace

void multiply(const Rows& rows, int chunks, const Chunk* panel, Chunk* products) {
  const int strips = (rows.count + kStrip - 1) / kStrip;
  Prefetcher prefetcher{panel + std::ptrdiff_t{chunks} * kChunk, (kChunk + strips - 1) / strips};
  for (int strip = 0; strip < strips; ++strip, products += kStrip) {
    const Chunk* first = rows.data + strip * rows.strip_stride;
    if (rows.count - strip * kStrip > kStrip / 2) {
      multiply_strip(first, rows.chunk_stride, chunks, panel, products, prefetcher,
                     std::make_integer_sequence<int, kStrip>());
    } else {
      multiply_strip(first, rows.chunk_stride, chunks, panel, products, prefetcher,
                     std::make_integer_sequence<int, kStrip / 2>());
    }
  }
}

}  // namespace yagura::runtime::cpu
