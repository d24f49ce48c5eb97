#pragma once

#include "trainer/parameters.h"

namespace yagura::trainer {

// What stays the same from step to step.
struct Method {
  bool muon = false;  // For the tower's convolutions; everything else is always on SGD.
  float momentum = 0.9F;
  float decay = 1e-4F;
  float clip = 10;  // The longest gradient; 0 for no limit.
  bool squared_error = false;
  bool average = false;  // Keep an average of the weights.
  int parts = 1;         // Batches a step.
};

class Optimizer {
 public:
  Optimizer(Device& device, const Parameters& parameters, const Method& method);

  // Adds the parameters' gradients and findings to the step's.
  void gather();
  // Takes the step, unless something in it is not finite, and clears it.
  void step();

  // Flat arrays; see trainer/layout.h.
  float* sums() const { return sums_; }
  float* velocities() const { return velocities_; }
  float* averages() const { return averages_; }  // Or null.
  ops::Rates* rates() const { return rates_; }
  ops::Verdict* verdict() const { return verdict_; }

 private:
  // Returns the tower's directions, orthogonalised.
  const void* muon_directions();

  Device& device_;
  const Parameters& parameters_;
  Method method_;
  float* sums_;
  float* velocities_;
  float* averages_;
  float* squares_;
  ops::Rates* rates_;
  ops::Verdict* verdict_;

  struct Muon {
    float* run_squares;
    float* squares;  // One a matrix.
    void* x;
    void* next_x;
    void* gram;
    void* polynomial;
  } muon_{};
};

}  // namespace yagura::trainer
