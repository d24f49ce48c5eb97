#include "apps/gui/widgets/words.h"

#include <QLabel>
#include <QLocale>

namespace yagura::apps {

bool in_japanese() { return QLocale().language() == QLocale::Japanese; }

QString spaced_moves(std::string_view moves) {
  constexpr QChar kWordJoiner(0x2060);
  QString spaced;
  for (const QChar letter : text(play::spaced_moves(moves))) {
    if (!spaced.isEmpty() && letter != ' ' && spaced.back() != ' ') spaced += kWordJoiner;
    spaced += letter;
  }
  return spaced;
}

QLabel* plain_label(const char* name) {
  auto* label = new QLabel;
  label->setObjectName(name);
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(true);
  label->setMinimumWidth(1);
  return label;
}

}  // namespace yagura::apps
