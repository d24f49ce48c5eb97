#include "apps/gui/widgets/words.h"

#include <QLabel>
#include <QLocale>

namespace yagura::apps {

bool in_japanese() { return QLocale().language() == QLocale::Japanese; }

QLabel* plain_label(const char* name) {
  auto* label = new QLabel;
  label->setObjectName(name);
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(true);
  label->setMinimumWidth(1);
  return label;
}

}  // namespace yagura::apps
