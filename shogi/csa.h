#pragma once

// CSA record files, with floodgate's additions. Most callers want record_file.h.

#include <optional>
#include <string>

#include "shogi/record_text.h"

namespace yagura::shogi {

// "V2.2" and the like, with which most games start.
bool is_csa_version(std::string_view line);

// Reads one game and the "/" after it. Nothing, if there were only blanks and comments up to there.
std::optional<Record> read_csa(TextLines& lines);
// Passes over the game that `lines` stands at the start of.
void skip_csa(TextLines& lines);

// The main line only: CSA has no variations.
std::string write_csa(const Record& record);

}  // namespace yagura::shogi
