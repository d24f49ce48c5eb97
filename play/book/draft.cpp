#include "play/book/draft.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "shogi/sfen.h"

namespace yagura::play {

using search::BookMove;

namespace {

std::string without_number(const shogi::Position& position) {
  std::string sfen = to_sfen(position);
  sfen.erase(sfen.rfind(' '));
  return sfen;
}

}  // namespace

BookDraft::BookDraft(const search::Book& book) {
  book.for_each_position([&](const shogi::Position& position) { moves(position) = book.listed(position); });
}

std::vector<BookMove>& BookDraft::moves(const shogi::Position& position) {
  Page& page = pages_.try_emplace(without_number(position), Page{position.move_number()}).first->second;
  page.move_number = std::min(page.move_number, position.move_number());
  return page.moves;
}

std::vector<BookMove>* BookDraft::find(const shogi::Position& position) {
  const auto page = pages_.find(without_number(position));
  return page == pages_.end() ? nullptr : &page->second.moves;
}

void BookDraft::add_game(const shogi::Game& game, int last_move_number) {
  const auto played = game.moves();
  for (std::size_t i = 0; i < played.size() && game.positions()[i].move_number() <= last_move_number; ++i) {
    const shogi::Position& position = game.positions()[i];
    // One game that goes round in a circle must not look like many.
    if (std::ranges::count(game.positions().first(i), position.key(), &shogi::Position::key) > 0) continue;
    std::vector<BookMove>& known = moves(position);
    if (const auto entry = std::ranges::find(known, played[i], &BookMove::move); entry != known.end()) {
      ++entry->count;
    } else {
      known.push_back({played[i], i + 1 < played.size() ? played[i + 1] : shogi::kNoMove});
    }
  }
}

void BookDraft::prune(std::uint64_t least_count) {
  for (auto& [sfen, page] : pages_)
    std::erase_if(page.moves, [&](const BookMove& entry) { return entry.count < least_count; });
  std::erase_if(pages_, [](const auto& page) { return page.second.moves.empty(); });
}

void BookDraft::write(const base::Path& path) const {
  base::AtomicFile file(path);
  file.write("#YANEURAOU-DB2016 1.00\n");
  for (const auto& [sfen, page] : pages_) {
    if (page.moves.empty()) continue;
    file.write(fmt::format("sfen {} {}\n", sfen, page.move_number));
    std::vector<BookMove> moves = page.moves;
    std::ranges::stable_sort(moves, std::greater(),
                             [](const BookMove& entry) { return std::tuple(entry.eval, entry.count); });
    for (const BookMove& entry : moves) {
      file.write(fmt::format("{} {} {} {} {}\n", to_usi(entry.move), to_usi(entry.reply), entry.eval, entry.depth,
                             entry.count));
    }
  }
  file.commit();
}

}  // namespace yagura::play
