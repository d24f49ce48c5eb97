#pragma once

#include <map>
#include <string>
#include <vector>

#include "search/book.h"
#include "shogi/game.h"

namespace yagura::play {

// A book in memory, while it is being made.
class BookDraft {
 public:
  BookDraft() = default;
  explicit BookDraft(const search::Book& book);

  std::size_t size() const { return pages_.size(); }
  // Empty at first, for a position that is new.
  std::vector<search::BookMove>& moves(const shogi::Position& position);
  // Null for a position that is not in the book.
  std::vector<search::BookMove>* find(const shogi::Position& position);

  // Counts the game's moves up to the one of that number.
  void add_game(const shogi::Game& game, int last_move_number);
  // Forgets moves played fewer times than this, and positions that are left with none.
  void prune(std::uint64_t least_count);
  // In YaneuraOu's format and order, so that its binary search works.
  void write(const base::Path& path) const;

 private:
  struct Page {
    int move_number;  // The lowest at which the position has been met.
    std::vector<search::BookMove> moves;
  };

  std::map<std::string, Page> pages_;  // By SFEN without the move number.
};

}  // namespace yagura::play
