#pragma once

// A folder of hcpe3 files that any number of workers add to. A shard is NAME.hcpe3.part, and locked, while it grows.

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/locked_file.h"
#include "play/selfplay/board.h"
#include "shogi/record.h"

namespace yagura::play {

using Log = std::function<void(std::string_view line)>;

// Evals are on hcpe3's scale of 756.
shogi::Hcpe3Game to_hcpe3(const PlayedGame& game);
// Evals are on the scale of 600, on which game records are trained.
shogi::Record to_record(const PlayedGame& game);

class ShardWriter {
 public:
  ShardWriter(base::Path folder, int games_a_shard);

  // The start of this writer's file names: the time, and a random part.
  const std::string& name() const { return name_; }
  // When this returns, the game outlives the process.
  void write(const shogi::Hcpe3Game& game);
  // Gives the open shard its final name.
  void seal();

 private:
  base::Path folder_;
  int games_a_shard_;
  std::string name_;
  std::unique_ptr<base::LockedFile> file_;
  int shards_ = 0;
  int games_ = 0;  // In the open shard.
};

// Seals the shards of dead workers, without the half-written game that one may end in.
void recover_shards(const base::Path& folder, const Log& log);

struct Shard {
  base::Path path;
  std::int64_t games = 0;
  std::int64_t positions = 0;  // With a policy to learn.
  std::string damage;          // The place and the cause; empty for a sound shard.
};

// Reads each sealed shard through, in the order of their names. The folder need not exist.
std::vector<Shard> inspect_shards(const base::Path& folder);

}  // namespace yagura::play
