#include "apps/cli/command.h"

#include <CLI/CLI.hpp>
#include <type_traits>

#include "apps/cli/command_line.h"
#include "base/error.h"
#include "base/file.h"
#include "base/format.h"
#include "runtime/device_name.h"
#include "runtime/open.h"

namespace yagura::apps {
namespace {

// CLI11 would read 010 as octal.
std::string without_leading_zeros(std::string number) {
  while (number.size() > 1 && number[0] == '0' && number[1] >= '0' && number[1] <= '9') number.erase(0, 1);
  return number;
}

}  // namespace

void flush_results() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) base::fail("cannot write to standard output");
}

Option Option::required() { return Option(option_->required()->default_str("")); }

Option Option::range(double low, double high) {
  const auto check = [low, high](const std::string& text) {
    double value = 0;
    const bool inside = CLI::detail::lexical_cast(text, value) && value >= low && value <= high;
    return inside ? std::string() : base::format("{} is not a number from {:.15g} to {:.15g}", text, low, high);
  };
  return Option(option_->check(check));
}

Option Option::one_of(const std::vector<std::string>& choices) {
  return Option(option_->check(CLI::IsMember(choices)));
}

Option Option::parsed_by(const std::function<void(std::string_view)>& parse) {
  return Option(option_->check([parse](const std::string& text) -> std::string {
    try {
      parse(text);
    } catch (const base::Error& error) {
      return error.what();
    }
    return "";
  }));
}

Command Command::subcommand(const std::string& name, const std::string& summary, const std::string& example) {
  return Command(app_->add_subcommand(name, summary)->footer("Example:\n  " + example));
}

Command Command::group(const std::string& name) { return Command(app_->get_subcommand(name)); }

template <class T>
Option Command::option(const std::string& names, T& value, const std::string& help) {
  // CLI11 would read a path as a stream does, up to its first blank.
  if constexpr (std::is_same_v<T, base::Path>) {
    const auto assign = [&value](const std::string& text) { value = text; };
    return Option(
        app_->add_option_function<std::string>(names, assign, help)->type_name("PATH")->default_str(value.string()));
  } else if constexpr (std::is_same_v<T, std::vector<base::Path>>) {
    const auto assign = [&value](const std::vector<std::string>& texts) { value.assign(texts.begin(), texts.end()); };
    return Option(app_->add_option_function<std::vector<std::string>>(names, assign, help)->type_name("PATH"));
  } else {
    CLI::Option* added = app_->add_option(names, value, help);
    if constexpr (std::is_same_v<T, std::vector<int>>) added->delimiter(',')->allow_extra_args(false);
    if constexpr (std::is_integral_v<T> || std::is_same_v<T, std::vector<int>>) added->transform(without_leading_zeros);
    return Option(value == T{} ? added : added->capture_default_str());
  }
}

template Option Command::option(const std::string&, int&, const std::string&);
template Option Command::option(const std::string&, std::int64_t&, const std::string&);
template Option Command::option(const std::string&, std::uint64_t&, const std::string&);
template Option Command::option(const std::string&, float&, const std::string&);
template Option Command::option(const std::string&, double&, const std::string&);
template Option Command::option(const std::string&, std::string&, const std::string&);
template Option Command::option(const std::string&, base::Path&, const std::string&);
template Option Command::option(const std::string&, std::vector<int>&, const std::string&);
template Option Command::option(const std::string&, std::vector<std::string>&, const std::string&);
template Option Command::option(const std::string&, std::vector<base::Path>&, const std::string&);

void Command::flag(const std::string& names, bool& value, const std::string& help) {
  app_->add_flag(names, value, help);
}

void Command::json_flag(bool& json) { flag("--json", json, "Print results as JSON lines"); }

void Command::model_option(std::string& model) {
  option("--model", model, "A .safetensors or .onnx network (default: the built-in one)");
}

void Command::device_option(std::string& device, const std::string& choices) {
  option("--device", device, choices).parsed_by(runtime::parse_device);
}

void Command::device_options(runtime::DeviceOptions& options) {
  device_option(options.device);
  option("--precision", options.precision, "GPU arithmetic: auto, fp32-sums, fp16-sums or int8")
      .parsed_by(runtime::parse_precision);
  option("--kernel", options.kernel, "GPU kernel family: auto, ampere, resident, layered, hopper or spread")
      .parsed_by(runtime::parse_kernel);
  flag("--graph,!--no-graph", options.graphs, "Launch through CUDA graphs (the default), or kernel by kernel");
  option("--threads", options.threads, "CPU threads (default: one a core)").range(0, 1024);
}

bool Command::was_given(const std::string& name) const { return app_->count(name) > 0; }

void Command::on_run(std::function<void()> action) { app_->callback(std::move(action)); }

namespace {

const CLI::App& last_named(const CLI::App& app) {
  return app.get_subcommands().empty() ? app : last_named(*app.get_subcommands().front());
}

bool holds_commands(const CLI::App& app) { return !app.get_subcommands(nullptr).empty(); }

std::string full_name(const CLI::App& app) {
  return app.get_parent() == nullptr ? app.get_name() : full_name(*app.get_parent()) + ' ' + app.get_name();
}

}  // namespace

int run_command_line(int argc, char** argv, void (*add_commands)(Command)) {
  CLI::App app("Yagura: shogi records, training, networks and matches", "yagura");
  app.set_version_flag("--version", "Yagura " YAGURA_VERSION);
  app.require_subcommand(0, 1);
  app.footer("Example:\n  yagura train --help");
  Command root(&app);
  root.subcommand("bench", "Measure speed", "yagura bench infer");
  root.subcommand("data", "Summarise, shuffle, split and merge training data", "yagura data summary data/train.hcpe");
  root.subcommand("book", "Build, extend and read opening books", "yagura book build games/ -o book.db");
  add_commands(root);
  constexpr int kUsageError = 2;
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    const CLI::App& chosen = last_named(app);
    const std::vector<std::string> unknown = chosen.remaining();
    const bool no_such_command = holds_commands(chosen) && !unknown.empty() && !unknown.front().starts_with('-');
    base::print(stderr, "yagura: {}\nTry '{} --help'.\n",
                no_such_command ? base::format("there is no command '{}'", unknown.front()) : error.what(),
                full_name(chosen));
    return kUsageError;
  }
  if (!holds_commands(last_named(app))) return 0;
  base::print(stderr, "{}", app.help());
  return kUsageError;
}

}  // namespace yagura::apps
