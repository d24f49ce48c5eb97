#pragma once

// A session as a file: KIF that any program opens, with the terms of the game in a first line that they ignore.

#include <optional>
#include <string>

#include "apps/gui/state/match.h"
#include "base/file.h"

namespace yagura::apps {

struct Snapshot {
  shogi::Record record;
  std::optional<Match> match;
};

void write_snapshot(const base::Path& path, const Snapshot& snapshot);
// Terms that do not fit the record, or are of a later version, are left out. Throws a base::Error if the KIF is broken.
Snapshot read_snapshot(const base::Path& path);

}  // namespace yagura::apps
