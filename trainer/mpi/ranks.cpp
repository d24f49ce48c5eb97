// A module of its own, loaded only under mpirun or srun, so that `yagura` starts on a machine without MPI.
// MPI's default error handler ends the job, so no call here returns a failure.

#include "trainer/ranks.h"

#include <mpi.h>

#include <exception>

namespace yagura::trainer {
namespace {

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine_);
  }
  MpiRanks(const MpiRanks&) = delete;
  MpiRanks& operator=(const MpiRanks&) = delete;
  // A rank that has failed must not wait for the others. Its exit makes the launcher end them.
  ~MpiRanks() override {
    if (std::uncaught_exceptions() == 0) MPI_Finalize();
  }

  int count() const override { return ask(MPI_Comm_size, MPI_COMM_WORLD); }
  int index() const override { return ask(MPI_Comm_rank, MPI_COMM_WORLD); }
  int local_count() const override { return ask(MPI_Comm_size, machine_); }
  int local_index() const override { return ask(MPI_Comm_rank, machine_); }

  void sum(std::span<float> values) override { sum(values.data(), values.size(), MPI_FLOAT); }
  void sum(std::span<double> values) override { sum(values.data(), values.size(), MPI_DOUBLE); }
  void broadcast(std::span<std::byte> bytes) override {
    MPI_Bcast(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, 0, MPI_COMM_WORLD);
  }

 private:
  static int ask(int (*question)(MPI_Comm, int*), MPI_Comm group) {
    int answer = 0;
    question(group, &answer);
    return answer;
  }
  static void sum(void* values, std::size_t size, MPI_Datatype type) {
    MPI_Allreduce(MPI_IN_PLACE, values, static_cast<int>(size), type, MPI_SUM, MPI_COMM_WORLD);
  }

  MPI_Comm machine_{};
};

}  // namespace
}  // namespace yagura::trainer

extern "C" yagura::trainer::Ranks* yagura_join_mpi() { return new yagura::trainer::MpiRanks; }
