#pragma once

// Kakinoki's record formats: KIF, with a numbered move a line, and KI2. Most callers want record_file.h.

#include <optional>
#include <string>

#include "shogi/record_text.h"

namespace yagura::shogi {

// Reads all the lines, in either format, as one game. Nothing, if there were only blanks and # lines.
std::optional<Record> read_kif(TextLines& lines);

std::string write_kif(const Record& record);
// KI2 has no times.
std::string write_ki2(const Record& record);

}  // namespace yagura::shogi
