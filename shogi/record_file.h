#pragma once

// Reading and writing game records in any format. Errors are base::Errors that start with the file and the line.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "shogi/record_text.h"

namespace yagura::shogi {

// CSA and SFEN files hold any number of games, KIF and KI2 files one.
enum class RecordFormat : std::uint8_t { kCsa, kKif, kKi2, kSfen };

// By extension: .csa, .kif, .kifu, .ki2, .ki2u or .sfen.
std::optional<RecordFormat> record_format_of(const base::Path& path);
// By content, for pasted text. KI2 is reported as KIF, whose reader takes both.
RecordFormat guess_record_format(std::string_view text);

// Reads the games of a text in turn.
class RecordReader {
 public:
  // The bytes may be in any encoding that base::decode_text knows. With no format, it is guessed. `name` and
  // `first_line` are for messages.
  RecordReader(std::string_view bytes, std::optional<RecordFormat> format, std::string name,
               std::size_t first_line = 1);
  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;

  // Nothing at the end. A broken game throws, and the next call goes on with the game after it.
  std::optional<Record> next();

 private:
  std::string text_;
  RecordFormat format_;
  std::string name_;
  TextLines lines_;
};

// Every game, of which there must be at least one. The first broken game throws.
std::vector<Record> parse_records(std::string_view bytes, std::optional<RecordFormat> format = {},
                                  const std::string& name = "text");
std::vector<Record> read_records(const base::Path& path);
// The same, for a file of any size: only a few megabytes of it are in memory at a time.
void for_each_record(const base::Path& path, const std::function<void(Record&&)>& visit);

// Fills the front of a buffer and returns the number of bytes, or 0 at the end.
using ByteSource = std::function<std::size_t(std::span<char>)>;
ByteSource open_byte_source(const base::Path& path);
// Every game of a stream, whose format and name are those of `path`. A game that cannot be read goes to `on_broken`
// with its place and cause; without one, it throws.
void for_each_record(const ByteSource& source, const base::Path& path, const std::function<void(Record&&)>& visit,
                     const std::function<void(std::string_view error)>& on_broken = {});
// Cuts a stream into pieces that hold whole games, each fit for a RecordReader. Throws if one game is too long.
void for_each_piece(const ByteSource& source, std::optional<RecordFormat> format, const std::string& name,
                    const std::function<void(std::string&& bytes, std::size_t first_line)>& visit);

// UTF-8 text. Only KIF and KI2 have variations, and SFEN has nothing but the moves.
std::string format_record(const Record& record, RecordFormat format);

// Writes a file in the format of its extension. .kif and .ki2 are Shift_JIS, unless some text needs UTF-8, which the
// others always are. The file appears at commit().
class RecordWriter {
 public:
  explicit RecordWriter(const base::Path& path);

  // Throws at a second game for a format that holds one.
  void write(const Record& record);
  void commit() { file_.commit(); }

 private:
  base::Path path_;
  RecordFormat format_;
  base::AtomicFile file_;
  bool empty_ = true;
};

void write_record(const base::Path& path, const Record& record);

}  // namespace yagura::shogi
