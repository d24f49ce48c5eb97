#include <QApplication>
#include <QCommandLineParser>
#include <QLibraryInfo>
#include <QLocale>
#include <QStandardPaths>
#include <QTranslator>

#include "apps/gui/widgets/theme.h"
#include "apps/gui/widgets/window.h"
#include "apps/gui/widgets/words.h"
#include "runtime/open.h"

int main(int argc, char** argv) {
  using namespace yagura;
  const QApplication application(argc, argv);
  QApplication::setApplicationName("yagura");

  QCommandLineParser arguments;
  arguments.setApplicationDescription("Play shogi against Yagura, and study games");
  arguments.addHelpOption();
  arguments.addPositionalArgument("game", "A KIF, KI2, CSA or SFEN file to open", "[game]");
  arguments.addOptions({{"model", "A .safetensors or .onnx network (default: the one last chosen)", "file"},
                        {"device", "auto, cpu, cuda, cuda:N, cuda:N,M or cuda:all", "device", "auto"},
                        {"language", "en or ja (default: the system's)", "language"},
                        {"data", "Where settings and unsaved games are kept", "folder",
                         QStandardPaths::writableLocation(QStandardPaths::AppDataLocation)}});
  arguments.process(application);
  const QStringList files = arguments.positionalArguments();
  const QString language = arguments.value("language");
  if (files.size() > 1 || !QStringList{"", "en", "ja"}.contains(language)) arguments.showHelp(2);

  if (!language.isEmpty()) QLocale::setDefault(QLocale(language));
  QTranslator qt_words;  // For Qt's own dialogs.
  if (apps::in_japanese() && qt_words.load("qtbase_ja", QLibraryInfo::path(QLibraryInfo::TranslationsPath))) {
    QApplication::installTranslator(&qt_words);
  }
  apps::apply_theme();

  const runtime::DeviceOptions device{.device = arguments.value("device").toStdString()};
  apps::Window window({.open = [device](const std::string& model) { return runtime::open_evaluator(model, device); },
                       .analysis_nodes = play::usual_analysis_nodes(device.device)},
                      apps::to_path(arguments.value("data")),
                      arguments.isSet("model") ? std::optional(arguments.value("model").toStdString()) : std::nullopt);
  window.show();
  if (!files.isEmpty()) window.documents().open(apps::to_path(files.front()));
  return QApplication::exec();
}
