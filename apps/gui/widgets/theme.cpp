#include "apps/gui/widgets/theme.h"

#include <QApplication>
#include <QFont>
#include <QIcon>
#include <QPalette>

#include "apps/gui/board/art.h"

namespace yagura::apps {

void apply_theme() {
  QApplication::setStyle("Fusion");
  QPalette palette(QColor(0x33, 0x38, 0x34), QColor(0x21, 0x25, 0x22));
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText}) {
    palette.setColor(role, kTextColour);
    palette.setColor(QPalette::Disabled, role, QColor(0x68, 0x6d, 0x66));
  }
  palette.setColor(QPalette::Base, kPanelColour);
  palette.setColor(QPalette::AlternateBase, QColor(0x1d, 0x20, 0x1e));
  palette.setColor(QPalette::Highlight, QColor(0x74, 0x5a, 0x24));
  palette.setColor(QPalette::PlaceholderText, kQuietColour);
  palette.setColor(QPalette::Disabled, QPalette::Light, Qt::transparent);  // Or disabled text is embossed.
  QApplication::setPalette(palette);

  // Moves are in Japanese in either language, and a Chinese fallback would give them the wrong shapes.
  QFont font = QApplication::font();
  font.setFamilies({"Noto Sans CJK JP", "Yu Gothic UI", "Hiragino Sans", font.family()});
  font.setPointSize(10);
  QApplication::setFont(font);
  QApplication::setWindowIcon(paint_piece(shogi::make_piece(shogi::kWhite, shogi::kKing), false, {100, 1, true}));
}

}  // namespace yagura::apps
