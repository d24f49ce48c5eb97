#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"

namespace yagura::trainer {

// Sorts byte strings by evenly spread keys, such as hashes. What does not fit in memory waits in temporary files.
class ExternalSort {
 public:
  static constexpr std::size_t kDefaultMemory = 256 << 20;

  // The temporary folder is named after `output` and made beside it, where there is known to be room.
  explicit ExternalSort(const base::Path& output, std::size_t memory = kDefaultMemory);
  ExternalSort(const ExternalSort&) = delete;
  ExternalSort& operator=(const ExternalSort&) = delete;
  ~ExternalSort();

  void add(std::uint64_t key, std::string_view item);
  std::uint64_t size() const { return size_; }
  // By rising key, and in the order of adding where keys are equal. Call it once.
  void drain(const std::function<void(std::uint64_t key, std::string_view item)>& visit);

 private:
  void spill();
  base::Path path_of(std::size_t bucket) const { return folder_ / std::to_string(bucket); }

  base::Path folder_;
  std::size_t memory_;
  std::vector<std::string> buckets_;  // By the key's top bits.
  std::size_t held_bytes_ = 0;
  std::uint64_t size_ = 0;
  bool spilled_ = false;
};

}  // namespace yagura::trainer
