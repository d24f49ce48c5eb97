#include "apps/gui/widgets/words.h"

#include <QLabel>
#include <QLocale>

namespace yagura::apps {

bool in_japanese() { return QLocale().language() == QLocale::Japanese; }

QString spaced_moves(std::string_view moves) {
  constexpr QChar kWordJoiner(0x2060);
  QString spaced;
  for (const QChar letter : text(moves)) {
    if (letter == u'　') continue;
    if (!spaced.isEmpty()) spaced += letter == u'▲' || letter == u'△' ? QChar(' ') : kWordJoiner;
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
