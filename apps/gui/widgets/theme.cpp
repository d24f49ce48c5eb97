#include "apps/gui/widgets/theme.h"

#include <QApplication>
#include <QFont>
#include <QIcon>
#include <QPalette>

#include "apps/gui/board/art.h"

namespace yagura::apps {

void apply_theme() {
  QApplication::setStyle("Fusion");
  const QColor ink(0x28, 0x22, 0x1b);
  QPalette palette(QColor(0xf1, 0xea, 0xda), QColor(0xe9, 0xe1, 0xcf));
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText}) {
    palette.setColor(role, ink);
    palette.setColor(QPalette::Disabled, role, QColor(0xa8, 0x9f, 0x8d));
  }
  palette.setColor(QPalette::Base, kPaperColour);
  palette.setColor(QPalette::AlternateBase, QColor(0xf5, 0xf0, 0xe2));
  palette.setColor(QPalette::Highlight, QColor(0xf0, 0xd4, 0x92));
  palette.setColor(QPalette::PlaceholderText, kFaintInkColour);
  QApplication::setPalette(palette);

  // Moves are in Japanese in either language, and a Chinese fallback would give them the wrong shapes.
  QFont font = QApplication::font();
  font.setFamilies({"Noto Sans CJK JP", "Yu Gothic UI", "Hiragino Sans", font.family()});
  font.setPointSize(10);
  QApplication::setFont(font);
  QApplication::setWindowIcon(paint_piece(shogi::make_piece(shogi::kWhite, shogi::kKing), false, {100, 1, true}));
}

}  // namespace yagura::apps
