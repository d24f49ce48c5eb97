#include "trainer/optimizer.h"

#include <utility>

namespace yagura::trainer {
namespace {

using ops::kLanes;
using ops::kTaps;

// Every tower matrix is a whole number of these.
constexpr int kMuonRun = kTaps * kLanes * kLanes;

}  // namespace

Optimizer::Optimizer(Device& device, const Parameters& parameters, const Method& method)
    : device_(device),
      parameters_(parameters),
      method_(method),
      sums_(device.allocate<float>(parameters.layout.size)),
      velocities_(device.allocate<float>(parameters.layout.learned_end)),
      averages_(method.average ? device.allocate<float>(parameters.layout.learned_end) : nullptr),
      squares_(device.allocate<float>(parameters.layout.size / Layout::kRun)),
      rates_(device.allocate<ops::Rates>(1)),
      verdict_(device.allocate<ops::Verdict>(1)) {
  const std::size_t tower = parameters.layout.tower_end;
  method_.muon = method.muon && tower > 0;
  if (!method_.muon) return;
  muon_ = {device.allocate<float>(tower / kMuonRun), device.allocate<float>(tower / kMuonRun),
           device.allocate_scalars(tower),           device.allocate_scalars(tower),
           device.allocate_scalars(tower / kTaps),   device.allocate_scalars(tower / kTaps)};
}

void Optimizer::gather() {
  const Layout& layout = parameters_.layout;
  device_.run(ops::Gather{{layout.size / kLanes},
                          layout.matrices_end,
                          layout.learned_end,
                          1 / static_cast<float>(method_.parts),
                          parameters_.matrix_gradients,
                          parameters_.findings,
                          verdict_,
                          sums_});
}

void Optimizer::step() {
  const Layout& layout = parameters_.layout;
  const std::size_t runs = layout.size / Layout::kRun;
  device_.average({sums_, layout.learned_end});
  device_.run(ops::SumSquares{{runs}, Layout::kRun / kLanes, sums_, squares_});
  device_.run(ops::Judge{{1},
                         static_cast<int>(layout.learned_end / Layout::kRun),
                         static_cast<int>(runs),
                         method_.clip,
                         squares_,
                         verdict_});
  const void* directions = method_.muon ? muon_directions() : nullptr;
  device_.run(ops::Descend{{layout.learned_end / kLanes},
                           method_.muon ? layout.tower_end : 0,
                           layout.matrices_end,
                           method_.momentum,
                           method_.decay,
                           verdict_,
                           rates_,
                           directions,
                           sums_,
                           velocities_,
                           parameters_.values,
                           parameters_.matrices,
                           averages_});
  device_.run(ops::TrackStatistics{{(layout.size - layout.learned_end) / 2},
                                   verdict_,
                                   rates_,
                                   sums_ + layout.learned_end,
                                   parameters_.values + layout.learned_end});
}

// Five Newton-Schulz steps, X = aX + (bA + cAA)X with A = XX', take every singular value to about 1.
// The coefficients are Keller Jordan's.
const void* Optimizer::muon_directions() {
  constexpr float kA = 3.4445F;
  constexpr float kB = -4.7750F;
  constexpr float kC = 2.0315F;
  const std::size_t tower = parameters_.layout.tower_end;
  const int rows = parameters_.layout.tower_channels;
  const int columns = kTaps * rows;
  const int size = rows * columns;
  const int count = static_cast<int>(tower / size);

  device_.run(ops::MuonMomentum{{tower / kLanes}, verdict_, sums_, velocities_});
  device_.run(ops::SumSquares{{tower / kMuonRun}, kMuonRun / kLanes, sums_, muon_.run_squares});
  device_.run(ops::SumRuns{{tower / size}, size / kMuonRun, muon_.run_squares, muon_.squares});
  device_.run(ops::Narrow{{tower / kLanes}, sums_, muon_.x, muon_.squares, static_cast<std::uint32_t>(size / kLanes)});
  void* x = muon_.x;
  void* next = muon_.next_x;
  for (int i = 0; i < 5; ++i, std::swap(x, next)) {
    device_.multiply({{x}, {x, true}, muon_.gram, rows, rows, columns, 1, 0, count});
    device_.run(ops::Copy{{tower / kTaps / kLanes}, muon_.gram, muon_.polynomial});
    device_.multiply({{muon_.gram}, {muon_.gram}, muon_.polynomial, rows, rows, rows, kC, kB, count});
    device_.run(ops::Copy{{tower / kLanes}, x, next});
    device_.multiply({{muon_.polynomial}, {x}, next, rows, columns, rows, 1, kA, count});
  }
  return x;
}

}  // namespace yagura::trainer
