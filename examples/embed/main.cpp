// Prints the built-in network's favourite first move.

#include <algorithm>
#include <iostream>

#include "base/error.h"
#include "runtime/gate.h"
#include "runtime/open.h"
#include "shogi/movegen.h"
#include "shogi/sfen.h"

int main() try {
  using namespace yagura;
  const auto evaluator = runtime::open_evaluator("", {});
  const auto batch = evaluator->make_batch(1, runtime::Evaluator::kMostLegalMoves);

  const shogi::Position position;
  const runtime::Sample sample = runtime::sample_of(position);
  batch->add(sample.position, sample.labels);
  batch->submit(1);
  batch->wait();

  const auto priors = batch->priors(0);
  const shogi::Move best = shogi::legal_moves(position)[std::ranges::max_element(priors) - priors.begin()];
  std::cout << shogi::to_usi(best) << ", win rate " << batch->value(0) << '\n';
} catch (const yagura::base::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
