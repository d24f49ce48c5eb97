#pragma once

// An analysis as a record's comments and variations, in the words that ShogiHome graphs.

#include <optional>
#include <string>
#include <string_view>

#include "play/analysis/analysis.h"
#include "shogi/record.h"

namespace yagura::play {

// The analysis must be of the record's main line. Notes of an earlier analysis by Yagura are replaced, and every other
// comment and variation stays.
shogi::Record annotated(shogi::Record record, const Analysis& analysis);

// What annotated() put into one comment.
struct Note {
  int eval = 0;
  Mark mark = Mark::kNone;
  std::string line;    // The best play from here, in Japanese notation.
  std::string change;  // For a marked move, as "62% → 35%".
  std::string better;  // For a marked move, in Japanese notation.
};

// Removes the note from a comment, if it has one.
std::optional<Note> take_note(std::string& comment);

}  // namespace yagura::play
