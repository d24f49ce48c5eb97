#pragma once

// The app's two languages, and text on its way into widgets.

#include <QString>
#include <string_view>

#include "base/file.h"
#include "play/analysis/wording.h"

class QLabel;

namespace yagura::apps {

// By Qt's default locale, which is the system's unless it was set.
bool in_japanese();

inline QString text(std::string_view utf8) {
  return QString::fromUtf8(utf8.data(), static_cast<qsizetype>(utf8.size()));
}
inline QString say(std::string_view english, std::string_view japanese) {
  return text(in_japanese() ? japanese : english);
}

inline QString side_name(shogi::Color side, const shogi::Position& start) {
  return text(play::side_name(side, start, in_japanese()));
}

// Moves in Japanese notation, with blanks between them and nowhere else for a line to break.
QString spaced_moves(std::string_view moves);

inline base::Path to_path(const QString& name) { return name.toStdU16String(); }
inline QString from_path(const base::Path& path) { return QString::fromStdU16String(path.u16string()); }

// Qt's labels take text that looks like HTML for HTML. This one does not, and wraps instead of widening the window.
QLabel* plain_label(const char* name);

}  // namespace yagura::apps
