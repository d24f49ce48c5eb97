#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace yagura::trainer {

// The processes that share a run. As it stands, this class is a process on its own.
// Every rank must make the same calls in the same order.
class Ranks {
 public:
  virtual ~Ranks() = default;

  virtual int count() const { return 1; }
  virtual int index() const { return 0; }
  // The same two, among the ranks on this machine.
  virtual int local_count() const { return 1; }
  virtual int local_index() const { return 0; }

  // Each rank receives the sums over all ranks.
  virtual void sum(std::span<float> /*values*/) {}
  virtual void sum(std::span<double> /*values*/) {}
  // Each rank receives the first rank's bytes.
  virtual void broadcast(std::span<std::byte> /*bytes*/) {}
};

// The ranks that mpirun or srun started, or a lone process.
std::unique_ptr<Ranks> join_ranks();

}  // namespace yagura::trainer
