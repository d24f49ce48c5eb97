#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/locked_file.h"
#include "trainer/reinforce/ledger.h"

namespace yagura::trainer::reinforce {

// The files of one run. A generation's stage is told by which of its files exist, so a kill at any moment is safe.
class Folder {
 public:
  explicit Folder(base::Path path) : path_(std::move(path)) {}

  base::Path ledger() const { return path_ / "run.json"; }
  base::Path report() const { return path_ / "report.html"; }
  base::Path best() const { return path_ / "best.safetensors"; }
  base::Path generation(int number) const;
  base::Path games(int number) const { return generation(number) / "games"; }
  base::Path training(int number) const { return generation(number) / "training"; }
  base::Path model(int number) const { return generation(number) / "model.safetensors"; }
  base::Path match(int number, int opponent, bool closing) const;

  // The run to go on with, if `resume` and there is one. Throws a base::Error if starting afresh would overwrite files.
  std::optional<Ledger> open(bool resume) const;
  // Keeps other runs out while this object lives. Throws a base::Error if one is at work here.
  void lock();
  // The ledger, and the files that follow from it.
  void save(const Ledger& ledger) const;

 private:
  base::Path path_;
  std::unique_ptr<base::LockedFile> lock_;
};

// A match's results as they come, in a file for each rank.
class MatchJournal {
 public:
  MatchJournal(const base::Path& folder, int rank);

  void add(int game, play::Points points);
  // What all ranks have written, by game number.
  static std::vector<std::optional<play::Points>> read(const base::Path& folder, int games);

 private:
  base::LockedFile file_;
};

}  // namespace yagura::trainer::reinforce
