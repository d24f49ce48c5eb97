#pragma once

// Work on files of training data. Each checks every record, needs little memory whatever the size, and shows its
// progress on standard error.

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "trainer/data/split_writer.h"

namespace yagura::trainer {

// Gives every game of the files in turn, with its bytes.
void for_each_game(std::span<const base::Path> inputs, const char* label,
                   const std::function<void(shogi::Hcpe3Game& game, std::string_view bytes)>& visit);

// Throws a base::Error if some files' evals are from Black's view and others' are not, which joining them would hide.
void require_one_view(std::span<const base::Path> inputs);

struct DataSummary {
  std::uint64_t games = 0;
  std::uint64_t positions = 0;
  std::array<std::uint64_t, 3> by_result{};  // Positions, indexed by shogi::Result.
  std::uint64_t with_eval = 0;
  std::uint64_t with_visits = 0;  // With more than one candidate move.
};

DataSummary summarise(const base::Path& input);

struct RewriteOptions {
  std::vector<base::Path> inputs;
  base::Path output;
  std::uint64_t seed = 0;
  bool force = false;  // Replace the output if it exists.
};

struct ConvertOptions {
  int positions_per_game = 0;     // 0 is all.
  bool black_view_evals = false;  // Turn evals that are from Black's view to the mover's.
  bool keep_evals = false;        // Leave a search's evals on its scale, though their visit counts are dropped.
};

// These three return the number of positions written.

// From data or game records, to the format of the output's extension.
std::uint64_t convert_data(const RewriteOptions& options, const ConvertOptions& convert);
// Positions in random order, or in hcpe3 whole games. Inputs and output are of one format.
std::uint64_t shuffle_data(const RewriteOptions& options);
// To hcpe3, with one entry for each distinct position: its moves' shares, its mean eval, and one of its results drawn
// at random, since the format has room for only one.
std::uint64_t merge_data(const RewriteOptions& options);

struct Repair {
  std::uint64_t positions = 0;
  std::uint64_t dropped_bytes = 0;
};
// Copies the sound records, or in hcpe3 the sound games. Inputs and output are of one format.
Repair repair_data(const RewriteOptions& options);

// Whole games to either side. Shuffled data no longer has games, and is refused unless `by_position`.
Split split_data(std::span<const base::Path> inputs, const SplitOptions& options, bool by_position);

}  // namespace yagura::trainer
