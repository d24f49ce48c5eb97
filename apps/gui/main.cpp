#include <QApplication>
#include <QCommandLineParser>
#include <QLibraryInfo>
#include <QLocale>
#include <QStandardPaths>
#include <QTranslator>
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "apps/gui/widgets/theme.h"
#include "apps/gui/widgets/window.h"
#include "apps/gui/widgets/words.h"
#include "runtime/open.h"

namespace {

// A QApplication needs a display, and these options do not.
std::unique_ptr<QCoreApplication> make_application(int& argc, char** argv) {
  const QStringList answered_in_text{"-h", "--help", "--help-all", "-v", "--version"};
  if (std::any_of(argv, argv + argc, [&](const char* word) { return answered_in_text.contains(word); })) {
    return std::make_unique<QCoreApplication>(argc, argv);
  }
  return std::make_unique<QApplication>(argc, argv);
}

// Exits after --help, and with 2 for a bad command line.
void read_command_line(QCommandLineParser& arguments) {
  arguments.setApplicationDescription(
      "Play shogi against Yagura, and study games\n\nExample:\n  yagura-gui game.kif --language ja");
  arguments.addHelpOption();
  arguments.addVersionOption();
  arguments.addPositionalArgument("game", "A KIF, KI2, CSA or SFEN file to open", "[game]");
  arguments.addOptions({{"model", "A .safetensors or .onnx network (default: the one last chosen)", "file"},
                        {"device", "auto, cpu, cuda, cuda:N, cuda:N,M or cuda:all", "device", "auto"},
                        {"language", "en or ja (default: the system's)", "language"},
                        {"data", "Where settings and unsaved games are kept", "folder",
                         QStandardPaths::writableLocation(QStandardPaths::AppDataLocation)}});
  const auto refuse = [](const QString& cause) {
    std::fprintf(stderr, "yagura-gui: %s\n", qPrintable(cause));
    std::exit(2);
  };
  if (!arguments.parse(QCoreApplication::arguments())) refuse(arguments.errorText());
  if (arguments.positionalArguments().size() > 1) refuse("it opens one file at a time");
  if (!QStringList{"", "en", "ja"}.contains(arguments.value("language"))) refuse("the language must be en or ja");
  arguments.process(QCoreApplication::arguments());
}

}  // namespace

int main(int argc, char** argv) {
  using namespace yagura;
  const std::unique_ptr<QCoreApplication> application = make_application(argc, argv);
  QApplication::setApplicationName("yagura");
  QApplication::setApplicationVersion(YAGURA_VERSION);
  QCommandLineParser arguments;
  read_command_line(arguments);
  QApplication::setDesktopFileName("yagura-gui");

  const QStringList files = arguments.positionalArguments();
  const QString language = arguments.value("language");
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
