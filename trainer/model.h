#pragma once

#include "trainer/tape.h"
#include "weights/architecture.h"

namespace yagura::trainer {

// Writes a network on the tape, from the positions to the loss.
void write_model(Tape& tape, const weights::Architecture& architecture, const shogi::BoardView* views, ops::Loss loss);

}  // namespace yagura::trainer
