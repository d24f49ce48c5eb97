#pragma once

// What a file's evals mean, judged by how its games ended.

#include <optional>
#include <string_view>
#include <vector>

#include "trainer/data/source.h"

namespace yagura::trainer {

class EvalSurvey {
 public:
  // Reads an even sample of the file.
  explicit EvalSurvey(const Source& source);

  // Whether White's evals point the wrong way while Black's do not.
  bool looks_like_blacks_view() const;
  // The same, but a guess where there are too few games to tell.
  bool may_be_blacks_view() const;
  // Whether to negate White's evals, given whether the user allows it. Such files are often mixed with ordinary ones,
  // which are left alone. Throws a base::Error that ends in `way_out` if it is needed and not allowed.
  bool takes_blacks_view(bool allowed, std::string_view file, std::string_view way_out) const;
  void negate_whites();
  // The scale at which sigmoid(eval / scale) best predicts the results, if the evals predict them at all.
  std::optional<double> fit_scale() const;

 private:
  struct Point {
    shogi::Color side;
    int eval;
    float result;
    int game;  // Counts the games that the sample passes through.
  };

  // The share of a side's clear evals that name the winner, if they come from enough games to tell. With `result`,
  // only in games that ended so for that side, however few.
  std::optional<double> agreement(shogi::Color side, std::optional<float> result = {}) const;
  // For too few games: whether evals keep their sign from move to move or, with no moves in a row, White's lean wrong.
  bool leans_to_blacks_view() const;

  std::vector<Point> points_;
  double steadiness_ = 0;  // The sum of the products of successive evals, each squashed to within 1.
  bool searched_ = false;  // A search wrote the file, with its visit counts.
};

}  // namespace yagura::trainer
