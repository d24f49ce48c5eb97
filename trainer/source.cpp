#include "trainer/source.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "shogi/hcpe_file.h"
#include "shogi/labels.h"
#include "shogi/movegen.h"
#include "trainer/data/formats.h"

namespace yagura::trainer {
namespace {

// Takes a value off the front of `bytes`, at any alignment.
template <class T>
T take(const char*& bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  bytes += sizeof value;
  return value;
}

void fill(Example& example, const shogi::BoardView& view, const shogi::Hcpe& record) {
  example.view = view;
  example.side = record.side_to_move();
  example.move = record.move;
  example.eval = record.eval;
  example.result = shogi::score_for(example.side, record.result());
  example.candidates.clear();
}

class HcpeSource final : public Source {
 public:
  explicit HcpeSource(const base::Path& path) : file_(path) {}

  std::uint64_t size() const override { return file_.size(); }
  void read(std::uint64_t index, Example& example) const override { fill(example, file_.view(index), file_[index]); }

 private:
  shogi::HcpeFile file_;
};

class MemorySource final : public Source {
 public:
  explicit MemorySource(std::vector<shogi::Hcpe> records) : records_(std::move(records)) {}

  std::uint64_t size() const override { return records_.size(); }
  void read(std::uint64_t index, Example& example) const override {
    fill(example, view_of(records_[index].position), records_[index]);
  }

 private:
  std::vector<shogi::Hcpe> records_;
};

class PsvSource final : public Source {
 public:
  explicit PsvSource(const base::Path& path) : path_(path), file_(path) {
    if (file_.bytes().size() % sizeof(shogi::Psv) != 0) {
      base::fail("{}: truncated, or not a psv file: its size is not a multiple of {}", path.string(),
                 sizeof(shogi::Psv));
    }
  }

  std::uint64_t size() const override { return file_.bytes().size() / sizeof(shogi::Psv); }

  void read(std::uint64_t index, Example& example) const override {
    const char* bytes = file_.bytes().data() + index * sizeof(shogi::Psv);
    try {
      const shogi::Hcpe record = shogi::to_hcpe(take<shogi::Psv>(bytes));
      // Rescored psv data often has no moves.
      fill(example, record.move ? view_of(validate(record)) : view_of(record.position), record);
    } catch (const base::Error& error) {
      base::fail("{}: record {}: {}", path_.string(), index + 1, error.what());
    }
  }

 private:
  base::Path path_;
  base::MappedFile file_;
};

// The whole file is checked once, so that finding a position only has to step over bytes and replay one game.
class Hcpe3Source final : public Source {
 public:
  explicit Hcpe3Source(const base::Path& path) : file_(path) {
    constexpr std::uint64_t kSpacing = 32;  // Keeps the index small where every game is one position.
    shogi::Hcpe3Reader reader(path);
    shogi::Hcpe3Game game;
    for (std::size_t offset = 0; reader.next(game); offset = reader.offset()) {
      if (marks_.empty() || size_ >= marks_.back().first + kSpacing) marks_.push_back({size_, offset});
      for (const shogi::Hcpe3Move& move : game.moves) {
        if (move.candidates.size() > shogi::kMaxLegalMoves) {
          base::fail("{}: the game at byte {} has more candidates than there are legal moves", path.string(), offset);
        }
        size_ += move.candidates.empty() ? 0 : 1;
      }
    }
  }

  std::uint64_t size() const override { return size_; }
  double eval_scale() const override { return 756.0865; }

  void read(std::uint64_t index, Example& example) const override {
    const Mark mark = *(std::ranges::upper_bound(marks_, index, {}, &Mark::first) - 1);
    const char* bytes = file_.bytes().data() + mark.offset;
    for (std::uint64_t ahead = index - mark.first;;) {
      const auto game = take<GameHead>(bytes);
      const char* first_ply = bytes;
      for (int ply = 0; ply < game.moves; ++ply) {
        const auto head = take<PlyHead>(bytes);
        if (head.candidates > 0 && ahead-- == 0) return replay(game, first_ply, ply, example);
        bytes += head.candidates * sizeof(shogi::MoveVisits);
      }
    }
  }

 private:
  struct Mark {
    std::uint64_t first;  // The number of positions before this game.
    std::size_t offset;
  };
  struct GameHead {
    shogi::Hcp start;
    std::uint16_t moves;
    std::uint8_t result_bits;
    std::uint8_t opponent;
  };
  struct PlyHead {
    shogi::Move move;
    std::int16_t eval;
    std::uint16_t candidates;
  };
  static_assert(sizeof(GameHead) == 36 && sizeof(PlyHead) == 6);

  static void replay(const GameHead& game, const char* bytes, int plies, Example& example) {
    shogi::Position position = shogi::unpack(game.start);
    auto head = take<PlyHead>(bytes);
    for (int ply = 0; ply < plies; ++ply) {
      position.play(head.move);
      bytes += head.candidates * sizeof(shogi::MoveVisits);
      head = take<PlyHead>(bytes);
    }
    example.view = view_of(position);
    example.side = position.side_to_move();
    example.move = head.move;
    example.eval = head.eval;
    example.result = shogi::score_for(example.side, static_cast<shogi::Result>(game.result_bits & 3));
    example.candidates.resize(head.candidates);
    for (shogi::MoveVisits& candidate : example.candidates) candidate = take<shogi::MoveVisits>(bytes);
  }

  base::MappedFile file_;
  std::vector<Mark> marks_;
  std::uint64_t size_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_source(const base::Path& path) {
  const std::optional<DataFormat> format = data_format_of(path);
  if (format == DataFormat::kHcpe3) return std::make_unique<Hcpe3Source>(path);
  if (format == DataFormat::kPsv) return std::make_unique<PsvSource>(path);
  return std::make_unique<HcpeSource>(path);
}

std::unique_ptr<Source> open_source(std::vector<shogi::Hcpe> records) {
  return std::make_unique<MemorySource>(std::move(records));
}

}  // namespace yagura::trainer
