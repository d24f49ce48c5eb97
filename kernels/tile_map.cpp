#include "kernels/tile_map.h"

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <bit>

#include "base/error.h"

namespace yagura::kernels {
namespace {

// The driver has it, and programs do not link to the driver.
auto* find_encoder() {
  void* address = nullptr;
#if CUDART_VERSION >= 12050
  cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &address, 12000, cudaEnableDefault);
#else
  cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &address, cudaEnableDefault);
#endif
  if (address == nullptr) base::fail("GPU: the driver has no tensor maps; install one for CUDA 12 or later");
  return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(address);
}

}  // namespace

TileMap map_tiles(void* tensor, TileIndex size, int tile_items, int tile_ranks) {
  static auto* const encode = find_encoder();
  const auto number = [](int value) { return static_cast<cuuint32_t>(value); };
  const cuuint64_t sizes[] = {number(size.channel), number(size.item), number(size.rank), number(size.file)};
  const cuuint64_t rank_bytes = 2 * sizes[0];
  const cuuint64_t strides[] = {rank_bytes * sizes[2] * sizes[3], rank_bytes, rank_bytes * sizes[2]};
  const cuuint32_t tile[] = {kTileChannels, number(tile_items), number(tile_ranks), 1};
  const cuuint32_t steps[] = {1, 1, 1, 1};
  CUtensorMap map{};
  const CUresult status = encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 4, tensor, sizes, strides, tile, steps,
                                 CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                                 CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (status != CUDA_SUCCESS) base::fail("GPU: cannot describe a tensor: error {}", static_cast<int>(status));
  return std::bit_cast<TileMap>(map);
}

}  // namespace yagura::kernels
