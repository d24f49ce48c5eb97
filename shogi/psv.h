#pragma once

// packed.h's conversions to and from psv, for callers that follow a game and so have the record's position already.
// Decoding it is most of their cost.

#include "shogi/packed.h"

namespace yagura::shogi {

Hcpe to_hcpe(const Psv& record, const Position& position);
Psv to_psv(const Hcpe& record, const Position& position);

}  // namespace yagura::shogi
