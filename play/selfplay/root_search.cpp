#include "play/selfplay/root_search.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>
#include <utility>

#include "search/lines.h"

namespace yagura::play {
namespace {

using search::Verdict;

// A move's value counts this many times, plus the most visits of any move, against its logit.
constexpr float kValueWeight = 50;
constexpr double kColdest = 0.01;

// Higher is better: wins, the shortest first, then open moves, then losses, the longest first.
std::pair<int, int> tier_of(Verdict verdict) {
  switch (verdict.kind()) {
    case Verdict::kWin: return {1, -verdict.plies()};
    case Verdict::kWaste: return {-1, 0};
    case Verdict::kLoss: return {-2, verdict.plies()};
    default: return {0, 0};
  }
}

}  // namespace

double Exploration::temperature(int ply) const {
  if (ply >= temperature_plies) return last_temperature;
  return std::lerp(first_temperature, last_temperature, static_cast<double>(ply) / temperature_plies);
}

// Every move starts from a bare root, so that its visits are its own. The cache remembers the last move's evaluations.
void RootSearch::begin(const shogi::Game& game, const Style& style) {
  tree_.clear();
  tree_.set_game(game, style.rules);
  style_ = &style;
  playouts_left_ = style.playouts;
  opened_ = false;
}

bool RootSearch::step(search::Playouts& playouts, runtime::Batch& batch, int width) {
  if (!tree_.is_open()) {
    playouts.gather(tree_, style_->selection, 1, batch);
    return true;
  }
  if (!std::exchange(opened_, true)) open();
  if (playouts_left_ <= 0) return false;
  is_gumbel() ? step_gumbel(playouts, batch, width) : step_puct(playouts, batch, width);
  return true;
}

void RootSearch::step_puct(search::Playouts& playouts, runtime::Batch& batch, int width) {
  const int ramp = 1 + static_cast<int>(search::most_in_flight(style_->playouts - playouts_left_, style_->playouts));
  const int made = playouts.gather(tree_, style_->selection, std::min({width, ramp, playouts_left_}), batch).playouts;
  playouts_left_ = made > 0 ? playouts_left_ - made : 0;
}

void RootSearch::open() {
  if (!style_->exploration) return;
  if (!is_gumbel()) return add_noise(*style_->exploration);
  std::extreme_value_distribution<double> gumbel;
  arms_.clear();
  tree_.arena().for_each_child(tree_.root(), [&](search::Slot slot) {
    arms_.push_back({slot, std::log(std::max(slot.prior(), 1e-12F)), static_cast<float>(gumbel(random_))});
  });
  network_value_ = 1 - tree_.root().value();
  running_ = 0;
  round_left_ = 0;
}

void RootSearch::add_noise(const Exploration& exploration) {
  std::gamma_distribution<double> gamma(exploration.noise_alpha);
  std::vector<std::pair<search::Slot, double>> draws;
  double total = 0;
  tree_.arena().for_each_child(tree_.root(), [&](search::Slot slot) {
    total += draws.emplace_back(slot, std::max(gamma(random_), 1e-300)).second;
  });
  for (const auto& [slot, draw] : draws) {
    slot.prior() = static_cast<float>(std::lerp(slot.prior(), draw / total, exploration.noise_share));
  }
}

void RootSearch::step_gumbel(search::Playouts& playouts, runtime::Batch& batch, int width) {
  if (round_left_ == 0) next_round();
  for (int count = std::min({width, running_, round_left_, playouts_left_}); count > 0; --count) {
    playouts.gather(tree_, style_->selection, 1, batch, arms_[(running_ - round_left_ % running_) % running_].slot);
    --round_left_;
    --playouts_left_;
  }
}

// Each round has an equal part of the budget, and half the moves of the last.
void RootSearch::next_round() {
  const int moves = static_cast<int>(arms_.size());
  if (running_ == 0) {
    running_ = std::min({style_->exploration->gumbel_moves, moves, std::max(style_->playouts / 2, 2)});
    rounds_ = std::max(1, static_cast<int>(std::bit_width(static_cast<unsigned>(running_ - 1))));
  } else if (running_ > 2) {
    running_ = (running_ + 1) / 2;
  }
  rank_arms(1);
  for (int i = 0; i < moves; ++i) arms_[i].running = i < running_;
  round_left_ = running_ * std::max(1, style_->playouts / (rounds_ * running_));
}

// A move that is proven to lose gives its place to one that has not been tried.
void RootSearch::rank_arms(double noise) {
  float visits = 0, most_visits = 0, tried_priors = 0, tried_values = 0;
  for (const Arm& arm : arms_) {
    const auto own = static_cast<float>(arm.slot.visits());
    if (own == 0) continue;
    visits += own;
    most_visits = std::max(most_visits, own);
    tried_priors += arm.slot.prior();
    tried_values += arm.slot.prior() * arm.slot.value();
  }
  const float untried = (network_value_ + visits * tried_values / std::max(tried_priors, 1e-30F)) / (1 + visits);
  for (Arm& arm : arms_) {
    const Verdict verdict = arm.slot.verdict();
    const float measured = arm.slot.visits() > 0 ? arm.slot.value() : untried;
    arm.value = verdict ? tree_.value_of(verdict, tree_.position().side_to_move()) : measured;
    arm.score = arm.logit + (kValueWeight + most_visits) * arm.value;
  }
  std::ranges::sort(arms_, std::greater(), [noise](const Arm& arm) {
    return std::tuple(tier_of(arm.slot.verdict()), arm.running, arm.score + noise * arm.gumbel);
  });
}

Choice RootSearch::choose(int ply) {
  const double temperature = style_->exploration ? style_->exploration->temperature(ply) : 0;
  return is_gumbel() ? choose_by_halving(temperature) : choose_by_visits(temperature);
}

Choice RootSearch::choose_by_visits(double temperature) {
  const std::vector<search::Candidate> ranked = rank_moves(tree_, tree_.root(), tree_.position().side_to_move());
  const search::Candidate& best = ranked.front();
  Choice choice{best.slot.move(), best.value};
  const auto most = static_cast<double>(std::max<std::uint64_t>(best.visits, 1));
  std::vector<double> weights;
  for (const search::Candidate& move : ranked) {
    if (&move != &best && (move.visits == 0 || tier_of(move.verdict) != tier_of(best.verdict))) break;
    const auto visits = static_cast<std::uint16_t>(std::max<std::uint64_t>(move.visits, 1));
    choice.policy.push_back({move.slot.move(), visits});
    weights.push_back(std::pow(visits / most, 1 / std::max(temperature, kColdest)));
  }
  if (temperature > 0) {
    choice.move = choice.policy[std::discrete_distribution<std::size_t>(weights.begin(), weights.end())(random_)].move;
  }
  return choice;
}

// The visits say little here, so the policy to learn is the network's, improved by the values.
Choice RootSearch::choose_by_halving(double temperature) {
  rank_arms(temperature);
  const auto best_tier = tier_of(arms_.front().slot.verdict());
  std::erase_if(arms_, [&](const Arm& arm) { return tier_of(arm.slot.verdict()) != best_tier; });
  const float top = std::ranges::max(arms_, {}, &Arm::score).score;
  float total = 0, value = 0;
  for (const Arm& arm : arms_) {
    total += std::exp(arm.score - top);
    value += std::exp(arm.score - top) * arm.value;
  }
  Choice choice{arms_.front().slot.move(), value / total};
  for (const Arm& arm : arms_) {
    const auto share = static_cast<std::uint16_t>(std::lround(kWholePolicy * std::exp(arm.score - top) / total));
    if (share > 0) choice.policy.push_back({arm.slot.move(), share});
  }
  return choice;
}

}  // namespace yagura::play
