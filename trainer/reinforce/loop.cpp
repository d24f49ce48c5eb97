#include "trainer/reinforce/loop.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/format.h"
#include "base/progress.h"
#include "base/scramble.h"
#include "base/text.h"
#include "play/selfplay/duel.h"
#include "runtime/calibration.h"
#include "runtime/open.h"
#include "trainer/device.h"
#include "trainer/loader.h"
#include "trainer/reinforce/folder.h"
#include "trainer/start.h"
#include "trainer/train.h"
#include "weights/network.h"

namespace yagura::trainer::reinforce {
namespace {

enum Purpose : std::uint8_t { kSelfPlay, kTraining, kGate, kClosing };

// A run may be resumed from another working directory.
Plan normalized(Plan plan) {
  for (std::string* path : {&plan.init, &plan.openings}) {
    if (!path->empty()) *path = std::filesystem::absolute(*path).lexically_normal().string();
  }
  if (!plan.net.empty()) plan.net = weights::parse_architecture(plan.net).name();
  return plan;
}

weights::Network starting_network(const Plan& plan) {
  weights::Network network = find_network({.net = plan.net, .init = plan.init, .seed = plan.self_play.seed});
  if (network.architecture.family != weights::Family::kResNet) {
    base::fail("{} has no value head, so it cannot search", network.architecture.name());
  }
  return network;
}

// Only the first rank reads the folder's state, and it tells the others: a shared folder may show a change late.
class Loop {
 public:
  Loop(const Session& session, Ranks& ranks)
      : session_(session),
        ranks_(ranks),
        folder_(session.folder),
        place_(place_of(session.device, session.threads, ranks)) {}

  Outcome go(const Plan& plan) {
    begin(plan);
    bool going = true;
    while (going && std::ssize(ledger_.generations) < plan_.generations) going = advance();
    return {going && close(), folder_.best(), ledger_};
  }

 private:
  bool leads() const { return ranks_.index() == 0; }
  std::uint64_t seed_of(int generation, Purpose purpose) const {
    return base::scramble(base::scramble(plan_.self_play.seed, generation), purpose);
  }
  void say(std::string_view line) const {
    if (!session_.quiet) base::print(stderr, "{}\n", base::one_line(line));
  }
  bool shows_progress() const { return leads() && !session_.quiet; }
  play::Steward steward_of(base::Progress& progress) const {
    if (!shows_progress()) return {session_.stop};
    return {session_.stop, [&progress](double games) { progress.update(games); }};
  }

  template <class T>
  void share(T& value) {
    ranks_.broadcast(std::as_writable_bytes(std::span(&value, 1)));
  }
  template <class Items>
  void share_all(Items& items) {
    std::size_t size = items.size();
    share(size);
    items.resize(size);
    ranks_.broadcast(std::as_writable_bytes(std::span(items)));
  }
  // Also waits for all ranks.
  bool stopped() {
    std::array votes = {session_.stop && session_.stop() ? 1.0 : 0.0};
    ranks_.sum(votes);
    return votes[0] > 0;
  }

  std::unique_ptr<runtime::Evaluator> open_model(int generation) const {
    return runtime::open_evaluator(folder_.model(generation).string(), device());
  }
  runtime::DeviceOptions device() const {
    return {.device = place_.card ? base::format("cuda:{}", *place_.card) : "cpu",
            .precision = session_.precision,
            .threads = place_.threads};
  }

  Ledger find_ledger(const Plan& given) {
    std::optional<Ledger> ledger = folder_.open(session_.resume);
    if (ledger) {
      amend(ledger->plan, given, session_.was_given);
    } else {
      if (session_.resume && given.net.empty() && given.init.empty()) {
        base::fail("{} holds no run to resume; to start one, give --net or --init", session_.folder.string());
      }
      ledger = {given};
      if (given.self_play.seed == 0) ledger->plan.self_play.seed = std::random_device()() | 1U;
      ledger->plan.net = starting_network(ledger->plan).architecture.name();
    }
    check(ledger->plan, ranks_.count());
    return *ledger;
  }

  // Nothing is written before all that the user gave has been checked.
  void begin(const Plan& given) {
    std::string text = leads() ? to_json(find_ledger(normalized(given))) : "";
    share_all(text);
    ledger_ = parse_ledger(text);
    if (!plan_.openings.empty()) openings_ = session_.read_openings(plan_);
    check(plan_.self_play, openings_);
    if (leads()) {
      const bool fresh = !exists(folder_.model(0));
      const weights::Network network = fresh ? starting_network(plan_) : weights::load(folder_.model(0));
      say(runtime::open_evaluator(network, device())->description());
      folder_.lock();
      base::write_file(folder_.ledger(), text);
      if (fresh) weights::save(network, folder_.model(0));
      folder_.save(ledger_);
    }
    stopped();
  }

  // Each of these returns false if it was stopped.
  bool advance() {
    Generation next{.number = static_cast<int>(ledger_.generations.size()) + 1, .opponent = ledger_.best()};
    if (!play_games(next) || !train_model(next)) return false;
    const std::optional<play::Score> score = match(next.number, next.opponent, kGate);
    if (!score) return false;
    next.score = *score;
    next.promoted = 2 * score->wins() + score->draws() >= 2 * plan_.gate * score->game_count() - 1e-9;
    ledger_.generations.push_back(next);
    if (!leads()) return true;
    folder_.save(ledger_);
    remove_all(folder_.training(next.number));
    if (session_.on_generation) session_.on_generation(ledger_);
    return true;
  }

  // Gates flatter the networks that pass them, so the run's gain is measured by games of its own.
  bool close() {
    const int best = ledger_.best();
    if (best == 0 || ledger_.generations[best - 1].against_start) return true;
    const auto& score = ledger_.generations[best - 1].against_start = match(best, 0, kClosing);
    if (score && leads()) folder_.save(ledger_);
    return score.has_value();
  }

  std::vector<play::Shard> shards_of(int generation) const {
    play::recover_shards(folder_.games(generation), [this](std::string_view line) { say(line); });
    return play::inspect_shards(folder_.games(generation));
  }

  bool play_games(const Generation& next) {
    std::int64_t have = 0;
    if (leads()) {
      for (const play::Shard& shard : shards_of(next.number)) have += shard.damage.empty() ? shard.games : 0;
    }
    share(have);
    play::SelfPlaySettings settings = plan_.self_play;
    settings.games = static_cast<int>((settings.games - have + ranks_.count() - 1 - ranks_.index()) / ranks_.count());
    settings.seed = base::scramble(base::scramble(seed_of(next.number, kSelfPlay), have), ranks_.index());
    if (settings.games > 0) {
      base::Progress progress(base::format("generation {}: self-play", next.number), settings.games, "games");
      play::self_play(*open_model(next.opponent), settings,
                      {folder_.games(next.number), {}, openings_, session_.size, steward_of(progress)}, resignation_);
    }
    return !stopped();
  }

  // The sound shards of the window, one a line, from the run's folder on. Fills in the generation's counts.
  std::string list_window(Generation& next, std::int64_t& positions) const {
    std::string list;
    for (int generation = std::max(1, next.number - plan_.window + 1); generation <= next.number; ++generation) {
      for (const play::Shard& shard : shards_of(generation)) {
        if (!shard.damage.empty()) {
          say(next.skipped.emplace_back(shard.damage) + "; the shard is skipped");
          continue;
        }
        list += shard.path.lexically_relative(session_.folder).string() + '\n';
        positions += shard.positions;
        if (generation < next.number) continue;
        next.games += shard.games;
        next.positions += shard.positions;
      }
    }
    if (next.positions == 0) base::fail("{} holds no position to train on", folder_.games(next.number).string());
    return list;
  }

  // Work that was begun is good only for the recipe in its stamp, and is removed if that has changed.
  void drop_stale_work(const base::Path& stamp, const std::string& recipe, std::initializer_list<base::Path> work,
                       std::string_view notice) const {
    if (exists(stamp) && base::read_file(stamp) == recipe) return;
    if (exists(stamp)) {
      say(notice);
      for (const base::Path& folder : work) remove_all(folder);
    }
    base::write_file(stamp, recipe);
  }

  // Training goes on from the newest network, promoted or not.
  bool train_model(Generation& next) {
    Settings settings = training_of(plan_);
    settings.seed = seed_of(next.number, kTraining);
    settings.targets.own_games = true;
    std::string list;
    if (leads()) {
      std::int64_t positions = 0;
      list = list_window(next, positions);
      settings.epochs = plan_.reuse * static_cast<double>(next.positions) / static_cast<double>(positions);
      drop_stale_work(
          folder_.generation(next.number) / "recipe.txt", list + to_json(settings) + '\n',
          {folder_.training(next.number), folder_.match(next.number, next.opponent, false)},
          base::format("generation {} is trained afresh, as its games or settings have changed", next.number));
    }
    share(settings.epochs);
    share_all(list);
    for (std::string_view rest = list; !rest.empty();) {
      settings.data.push_back((session_.folder / base::take_line(rest)).string());
    }
    settings.init = folder_.model(next.number - 1).string();
    const trainer::Outcome outcome = run_training(next.number, settings);
    if (!outcome.finished) return false;
    next.policy_loss = outcome.history.back().train.policy_loss.value_or(0);
    next.value_loss = outcome.history.back().train.value_loss.value_or(0);
    if (leads()) weights::save(calibrated(weights::load(outcome.model), settings), folder_.model(next.number));
    return !stopped();
  }

  // So that a GPU plays the games in INT8, if the network passes the gate.
  weights::Network calibrated(weights::Network network, const Settings& settings) const {
    constexpr int kPositions = 1024;
    if (!place_.card) return network;
    const Dataset data({settings.data.begin(), settings.data.end()}, settings.targets, network.architecture.family);
    network.int8_ranges = runtime::calibrate_int8(
        weights::fold(network), shuffled_batch(data, settings.seed, true, 0, kPositions).views, place_.threads);
    return network;
  }

  trainer::Outcome run_training(int generation, const Settings& settings) {
    base::Progress progress(base::format("generation {}: training", generation), 100, "%");
    const auto show = [&](const Metrics& metrics) {
      const double done = std::min(metrics.epoch / settings.epochs, 1.0);
      if (shows_progress()) progress.update(100 * done);
    };
    return train(settings,
                 {.folder = folder_.training(generation),
                  .resume = true,
                  .device = session_.device,
                  .threads = session_.threads,
                  .quiet = true,
                  .stop = session_.stop,
                  .on_metrics = show},
                 ranks_);
  }

  int match_playouts() const { return plan_.match_playouts > 0 ? plan_.match_playouts : plan_.self_play.playouts; }

  // Adds what each of this rank's games gave to its place in `points`, and 1 more to tell it from an unplayed one.
  void play_match(int generation, int opponent, Purpose purpose, std::span<const int> games, std::span<double> points) {
    const play::SelfPlaySettings& rules = plan_.self_play;
    const int playouts = match_playouts();
    const play::Duel duel{{playouts, playouts},         rules.max_moves, rules.mate_nodes, openings_,
                          seed_of(generation, purpose), session_.size};
    MatchJournal journal(folder_.match(generation, opponent, purpose == kClosing), ranks_.index());
    base::Progress progress(base::format("generation {}: match against {}", generation, opponent), games.size(),
                            "games");
    const auto finished = [&](int game, play::Points result) {
      journal.add(game, result);
      points[game] = static_cast<int>(result) + 1;
    };
    play_duel(*open_model(generation), *open_model(opponent), duel, games, finished, steward_of(progress));
  }

  std::optional<play::Score> match(int generation, int opponent, Purpose purpose) {
    std::vector<std::optional<play::Points>> known;
    if (leads()) {
      const base::Path folder = folder_.match(generation, opponent, purpose == kClosing);
      const play::SelfPlaySettings& rules = plan_.self_play;
      drop_stale_work(folder.string() + ".txt",
                      base::format("playouts {}\nmax-moves {}\nmate-nodes {}\nopenings {}\n", match_playouts(),
                                   rules.max_moves, rules.mate_nodes, base::fingerprint_lines(openings_)),
                      {folder},
                      base::format("generation {}'s match starts afresh, as its settings have changed", generation));
      known = MatchJournal::read(folder, plan_.match_games);
    }
    share_all(known);
    std::vector<int> own;
    for (int game = 0, open = 0; game < plan_.match_games; ++game) {
      if (!known[game] && open++ % ranks_.count() == ranks_.index()) own.push_back(game);
    }
    std::vector<double> played(known.size());
    if (!own.empty()) play_match(generation, opponent, purpose, own, played);
    ranks_.sum(played);
    if (stopped()) return std::nullopt;
    std::vector<play::Points> points;
    points.reserve(known.size());
    for (std::size_t game = 0; game < known.size(); ++game) {
      points.push_back(known[game].value_or(static_cast<play::Points>(static_cast<int>(played[game]) - 1)));
    }
    return score_of(points);
  }

  const Session& session_;
  Ranks& ranks_;
  Folder folder_;
  Place place_;
  Ledger ledger_;
  const Plan& plan_ = ledger_.plan;
  std::vector<std::string> openings_;
  play::Resignation resignation_;
};

}  // namespace

Outcome run_loop(const Plan& plan, const Session& session, Ranks& ranks) { return Loop(session, ranks).go(plan); }

}  // namespace yagura::trainer::reinforce
