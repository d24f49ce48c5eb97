#include "trainer/ranks.h"

#include <cstdlib>

#include "base/error.h"
#include "base/library.h"
#include "base/text.h"

namespace yagura::trainer {
namespace {

// As Open MPI's mpirun, MPICH's mpiexec and Slurm's srun announce it.
int launched_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* value = std::getenv(name)) return base::parse_number<int>(value).value_or(1);
  }
  return 1;
}

std::unique_ptr<Ranks> join_mpi() {
  try {
    void* join = base::find_function(base::beside_program(YAGURA_MPI_MODULE), "yagura_join_mpi");
    return std::unique_ptr<Ranks>(reinterpret_cast<Ranks* (*)()>(join)());
  } catch (const base::Error& error) {
    base::fail("training on several ranks needs MPI ({}); install it with its headers and build again", error.what());
  }
}

}  // namespace

std::unique_ptr<Ranks> join_ranks() {
  const int launched = launched_ranks();
  if (launched <= 1) return std::make_unique<Ranks>();
  std::unique_ptr<Ranks> ranks = join_mpi();
  // Otherwise each would train on its own, into the same folder.
  if (ranks->count() != launched) {
    base::fail(
        "{} ranks were started, but MPI sees {}; use the mpirun of the MPI that Yagura was built with, or srun "
        "--mpi=pmix",
        launched, ranks->count());
  }
  return ranks;
}

}  // namespace yagura::trainer
