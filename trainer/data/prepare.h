#pragma once

// Game records to training data.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "trainer/data/split_writer.h"

namespace yagura::trainer {

struct PrepareOptions {
  std::vector<base::Path> inputs;  // Record files, folders and archives.
  SplitOptions split;
  DataFormat format = DataFormat::kHcpe;
  double min_rating = 0;  // For both players; 0 is no filter.
  int min_moves = 10;
  int positions_per_game = 0;  // 0 is all.
  bool draws = true;
  bool handicaps = true;
  bool keep_mates = false;
  int threads = 0;
};

// Numbers of games, by the reason.
using SkipCounts = std::map<std::string, std::uint64_t>;

struct PrepareReport {
  Split split;
  SkipCounts skipped;
};

// "3 broken, 1 too short".
std::string describe(const SkipCounts& skipped);

// A broken game is logged on standard error with its file, line and cause, and skipped. The output depends only on the
// inputs and their order, not on the threads. Throws a base::Error, and writes nothing, if no game is left.
PrepareReport prepare(const PrepareOptions& options);

}  // namespace yagura::trainer
