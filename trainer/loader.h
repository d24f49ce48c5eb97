#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <future>

#include "trainer/dataset.h"

namespace yagura::trainer {

// `count` positions from `first` on, in the endless order that goes through the data shuffled afresh each epoch.
// With `mirror`, each is mirrored or not by a coin's toss.
Batch shuffled_batch(const Dataset& data, std::uint64_t seed, bool mirror, std::uint64_t first, int count);

// Makes batches 0 to `count` - 1 on other threads, a few ahead of their use.
class Loader {
 public:
  using Maker = std::function<Batch(std::uint64_t number)>;

  Loader(Maker make, std::uint64_t count);

  // Rethrows what the maker threw.
  Batch next();

 private:
  void order_more();

  Maker make_;
  std::uint64_t count_;
  std::uint64_t ordered_ = 0;
  std::deque<std::future<Batch>> pending_;
};

}  // namespace yagura::trainer
