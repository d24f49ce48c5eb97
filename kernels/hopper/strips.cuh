#pragma once

// A cluster's boards in the shared memory of one of its blocks, and their way in and out.

#include "kernels/convolution.cuh"
#include "kernels/hopper/geometry.cuh"

namespace yagura::kernels::hopper {

// As one warpgroup sees them.
template <bool kInt8, int kBoards>
class Strips {
 public:
  static constexpr Columns columns() { return {kBoards}; }
  static constexpr int kStripBytes = columns().strip_bytes();

  YAGURA_DEVICE Strips(const TowerShape& shape, int blocks)
      : shape_(shape), blocks_(blocks), layout_(shape, columns(), blocks), index_(warpgroup_index()) {}

  YAGURA_DEVICE int blocks() const { return blocks_; }
  YAGURA_DEVICE const SharedLayout& layout() const { return layout_; }
  // Of the warpgroup in its block.
  YAGURA_DEVICE int index() const { return index_; }
  // Of the block's own.
  YAGURA_DEVICE static int first_slice() { return rank_in_cluster() * warpgroup_count(); }
  YAGURA_DEVICE int own_slice() const { return first_slice() + index_; }

  YAGURA_DEVICE std::byte* operand(int slice) const {
    return dynamic_shared() + layout_.operand + slice * layout_.slice_strips * kStripBytes;
  }
  YAGURA_DEVICE std::byte* own_operand() const { return operand(own_slice()); }
  YAGURA_DEVICE std::byte* own_trunk() const {
    return kInt8 ? dynamic_shared() + layout_.trunk + index_ * kFp16SliceStrips * kStripBytes : own_operand();
  }

  // By one warp. Padding holds zero, which in INT8 is the zero point.
  YAGURA_DEVICE static void pad(std::byte* strip, Quantizer quantizer) {
    const std::uint32_t word = kInt8 ? pick_bytes(quantizer.offset, 0, 0) : 0;
    YAGURA_NO_UNROLL
    for (int unit = lane_index(); unit < columns().strip_units(); unit += kWarpSize) {
      const int column = unit - columns().margin();
      if (column >= 0 && column < columns().used() && column % 10 != 9) continue;
      reinterpret_cast<Bytes16*>(strip)[unit] = {{word, word, word, word}};
    }
  }

  // By the whole cluster.
  YAGURA_DEVICE void fetch(Quantizer quantizer, const Boards& boards) const {
    const auto copy = [](std::byte* to, const std::byte* from) { copy_async(to, from); };
    YAGURA_NO_UNROLL
    for (int slice = index_; slice < shape_.slices(); slice += warpgroup_count()) {
      for_each_unit(operand(slice), slice, kInt8, kInt8 ? boards.quantized : boards.trunk, *boards.count, copy);
    }
    if (kInt8) for_each_unit(own_trunk(), own_slice(), false, boards.trunk, *boards.count, copy);
    YAGURA_NO_UNROLL
    for (int strip = warp_index(); strip < shape_.slices() * layout_.slice_strips; strip += warp_count()) {
      pad(operand(0) + strip * kStripBytes, quantizer);
    }
    wait_for_copies();
    publish_to_async_units();
    blocks_ == 1 ? sync_block() : sync_cluster();
  }

  YAGURA_DEVICE void store_own_slice(bool ends_block, const Boards& boards) const {
    const bool bytes = kInt8 && !ends_block;
    for_each_unit(bytes ? own_operand() : own_trunk(), own_slice(), bytes, ends_block ? boards.trunk : boards.middle,
                  *boards.count, [](const std::byte* from, std::byte* to) {
                    *reinterpret_cast<Bytes16*>(to) = *reinterpret_cast<const Bytes16*>(from);
                  });
  }

 private:
  // Calls `move(shared, global)` for each 16 bytes of a slice, on those of the boards that the batch has.
  template <class Move>
  YAGURA_DEVICE void for_each_unit(std::byte* strips, int slice, bool bytes, std::byte* batch, int batch_size,
                                   Move move) const {
    const BoardShape shape = bytes ? shape_.operand() : shape_.trunk();
    const int first_board = static_cast<int>(blockIdx.x) / blocks_ * kBoards;
    const int boards = batch_size - first_board < kBoards ? batch_size - first_board : kBoards;
    const int slice_strips = bytes ? kFp16SliceStrips / 2 : kFp16SliceStrips;
    const int first_strip = slice * slice_strips;
    const int count = shape.steps * kStepStrips - first_strip < slice_strips ? slice_strips / 2 : slice_strips;
    YAGURA_NO_UNROLL
    for (int i = thread_in_warpgroup(); i < boards * kSquares; i += kWarpgroupThreads) {
      std::byte* in_block = strips + (columns().margin() + columns().of(i / kSquares, i % kSquares)) * kUnitBytes;
      std::byte* in_batch =
          board_at(batch, first_board + i / kSquares, shape) + board_offset(i % kSquares, first_strip * kUnitBytes);
      for (int strip = 0; strip < count; ++strip) {
        move(in_block + strip * kStripBytes, in_batch + strip * kSquares * kUnitBytes);
      }
    }
  }

  TowerShape shape_;
  int blocks_;
  SharedLayout layout_;
  int index_;
};

}  // namespace yagura::kernels::hopper
