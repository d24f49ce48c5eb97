// All of the trainer's JSON, since the library is slow to compile.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "trainer/checkpoint.h"

namespace yagura::trainer {
namespace {

using Json = nlohmann::ordered_json;

// Each of these calls visit(key, member) for all that is stored, to write it or to read it.

template <class Visit>
void fields(Settings& settings, Visit visit) {
  visit("data", settings.data);
  visit("test", settings.test);
  visit("net", settings.net);
  visit("init", settings.init);
  visit("epochs", settings.epochs);
  visit("batch", settings.batch);
  visit("accumulate", settings.accumulate);
  visit("optimizer", settings.optimizer);
  visit("lr", settings.lr);
  visit("warmup", settings.warmup);
  visit("momentum", settings.momentum);
  visit("weight_decay", settings.weight_decay);
  visit("clip", settings.clip);
  visit("average", settings.average);
  visit("mirror", settings.mirror);
  visit("value_loss", settings.value_loss);
  visit("eval_mix", settings.targets.eval_mix);
  visit("eval_scale", settings.targets.eval_scale);
  visit("black_view_evals", settings.targets.black_view_evals);
  visit("visit_temperature", settings.targets.visit_temperature);
  visit("test_every", settings.test_every);
  visit("seed", settings.seed);
}

template <class Visit>
void fields(Metrics& metrics, Visit visit) {
  visit("step", metrics.step);
  visit("epoch", metrics.epoch);
  visit("seconds", metrics.seconds);
  visit("learning_rate", metrics.learning_rate);
  visit("gradient_norm", metrics.gradient_norm);
  visit("skipped_steps", metrics.skipped_steps);
  for (Measures* measures : {&metrics.train, &metrics.test}) {
    const std::string prefix = measures == &metrics.train ? "train_" : "test_";
    visit(prefix + "policy_loss", measures->policy_loss);
    visit(prefix + "value_loss", measures->value_loss);
    visit(prefix + "result_loss", measures->result_loss);
    visit(prefix + "policy_accuracy", measures->policy_accuracy);
    visit(prefix + "value_accuracy", measures->value_accuracy);
  }
}

template <class Visit>
void fields(ops::Verdict& verdict, Visit visit) {
  visit("loss_scale", verdict.loss_scale);
  visit("clean_steps", verdict.clean_steps);
  visit("skipped_steps", verdict.skipped_steps);
}

template <class Visit>
void fields(RunState& run, Visit visit) {
  visit("data_fingerprint", run.data_fingerprint);
  visit("step", run.step);
  visit("seconds", run.seconds);
  visit("scores", run.scores.sums);
}

template <class Record>
Json write(Record record) {
  Json json = Json::object();
  fields(record, [&]<class T>(const std::string& key, const T& value) {
    if constexpr (std::is_same_v<T, std::optional<double>>) {
      if (value) json[key] = *value;
    } else {
      json[key] = value;
    }
  });
  return json;
}

// A missing key keeps its default, so that files outlive the addition of fields.
template <class Record>
Record read(const Json& json) {
  Record record;
  fields(record, [&]<class T>(const std::string& key, T& value) {
    if (!json.contains(key)) return;
    if constexpr (std::is_same_v<T, std::optional<double>>) {
      value = json[key].get<double>();
    } else {
      json[key].get_to(value);
    }
  });
  return record;
}

// A path need not be UTF-8.
std::string text_of(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string to_json(const Settings& settings) { return text_of(write(settings), 2); }
std::string to_json(const Metrics& metrics) { return text_of(write(metrics)); }

std::string find_conflict(const Settings& given, const Settings& stored, const WasTyped& was_typed) {
  const Json ours = write(given);
  const Json theirs = write(stored);
  const Json defaults = write(Settings{});
  for (const auto& [key, value] : ours.items()) {
    if (key == "data" || key == "test" || key == "init" || value == theirs[key]) continue;
    std::string option = "--" + key;
    std::ranges::replace(option, '_', '-');
    if (value == defaults[key] && !(was_typed && was_typed(option))) continue;
    return fmt::format("{} {}, not {}", option, text_of(theirs[key]), text_of(value));
  }
  return {};
}

std::string to_json(const RunState& run, const ops::Verdict& verdict) {
  Json json = write(run);
  json["settings"] = write(run.settings);
  json["verdict"] = write(verdict);
  json["history"] = Json::array();
  for (const Metrics& metrics : run.history) json["history"].push_back(write(metrics));
  return text_of(json);
}

void parse_run_state(const std::string& json, RunState& run, ops::Verdict& verdict) {
  try {
    const Json root = Json::parse(json);
    run = read<RunState>(root);
    run.settings = read<Settings>(root.at("settings"));
    verdict = read<ops::Verdict>(root.at("verdict"));
    for (const Json& line : root.at("history")) run.history.push_back(read<Metrics>(line));
  } catch (const Json::exception& error) {
    base::fail("the run's state is damaged: {}", error.what());
  }
}

}  // namespace yagura::trainer
