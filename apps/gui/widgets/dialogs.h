#pragma once

// Questions that wait for their answer.

#include <QStringList>
#include <cstddef>
#include <optional>
#include <span>

#include "shogi/record.h"

class QWidget;

namespace yagura::apps {

// Empty if cancelled. Filters are as "KIF (*.kif)".
QString ask_file_to_open(QWidget* window, const QString& title, const QString& folder, const QStringList& filters);
// `suggestion` is a path without its extension, which comes from the chosen filter.
QString ask_file_to_save(QWidget* window, const QString& title, const QString& suggestion, const QStringList& filters);

// The index of a game. It asks only if there are several.
std::optional<std::size_t> ask_which_game(QWidget* window, std::span<const shogi::Record> records);

bool agrees_to_lose_game(QWidget* window);

}  // namespace yagura::apps
