#pragma once

// What a run's settings come to, step by step.

#include <cstdint>

#include "trainer/optimizer.h"
#include "trainer/settings.h"

namespace yagura::trainer {

double peak_rate_of(const Settings& settings);
Method method_of(const Settings& settings, int parts);

struct Schedule {
  // Throws base::Error if the batch cannot be shared out.
  Schedule(const Settings& settings, std::uint64_t positions, int ranks);

  // Steps count from 0.
  ops::Rates rates(std::int64_t step) const;
  bool tests_after(std::int64_t steps_done) const;

  int parts;   // A step.
  int boards;  // In one rank's part.
  int batch;   // Smaller than asked for if the data is.
  std::int64_t steps;
  std::int64_t averaged_steps;
  double tests;             // In the run. A last, short epoch may make it a fraction.
  std::int64_t test_every;  // Or 0, for tests spread evenly.
  double peak_rate;
  double warmup_steps;
};

}  // namespace yagura::trainer
