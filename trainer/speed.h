#pragma once

// What `yagura bench` times with the trainer's libraries.

#include <cstdint>
#include <string>
#include <vector>

#include "trainer/ranks.h"
#include "trainer/settings.h"

namespace yagura::trainer {

struct SpeedTrial {
  Settings settings;  // Without data, random games stand in. They are decoded and shuffled like any other.
  std::string device = "auto";
  std::string kernel = "auto";
  int threads = 0;
  double seconds = 5;
  bool loader_only = false;
};

struct Speed {
  std::string device;
  int batch;
  double step_ms;  // The median of several rounds.
  std::size_t device_bytes;
};

Speed measure_speed(const SpeedTrial& trial, Ranks& ranks);

// Milliseconds for a batch through a tower of cuDNN's fused convolutions: see trainer/cuda/yardstick.h. `device` is as
// inference takes it, and its first card is used.
double time_cudnn_tower(int blocks, int channels, int batch, double seconds, const std::string& device);

}  // namespace yagura::trainer
