#pragma once

// An analysis for people and for programs. It must be of the record's main line.

#include <string>

#include "base/file.h"
#include "play/analysis/analysis.h"
#include "shogi/record.h"

namespace yagura::play {

// A line for the game, and one for each marked move.
std::string analysis_text(const shogi::Record& record, const Analysis& analysis);
// One line, with its line end.
std::string analysis_json(const shogi::Record& record, const Analysis& analysis);
// A page that needs no script, font or network.
std::string analysis_page(const shogi::Record& record, const Analysis& analysis, bool japanese);

// By extension: .kif, .kifu, .ki2, .ki2u, .json or .html.
bool is_analysis_file(const base::Path& path);
void write_analysis(const base::Path& path, const shogi::Record& record, const Analysis& analysis, bool japanese);

// What the record says or, failing that, the rules.
shogi::Outcome outcome_of(const shogi::Record& record, const Analysis& analysis);

}  // namespace yagura::play
