#include "shogi/record_file.h"

#include <algorithm>
#include <fstream>
#include <memory>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "shogi/csa.h"
#include "shogi/kif.h"
#include "shogi/sfen.h"

namespace yagura::shogi {
namespace {

constexpr std::size_t kPieceBytes = 1 << 18;

std::optional<Record> read_sfen_line(TextLines& lines) {
  const std::string_view line = lines.take();
  if (line.empty() || line.starts_with('#')) return std::nullopt;
  return Record(parse_usi_game(line, Diagram::kComposed));
}

// The length of the whole games at the front of undecoded text. Line ends and "/" are the same bytes in every encoding
// but UTF-16, which is never cut.
std::size_t whole_games(std::string_view bytes, RecordFormat format) {
  if (base::is_utf16(bytes)) return 0;
  if (format == RecordFormat::kSfen) return bytes.rfind('\n') + 1;
  if (format != RecordFormat::kCsa) return 0;
  bool later_version = false;
  std::size_t version = 0;
  for (std::size_t end = bytes.rfind('\n'); end != std::string_view::npos && end > 0;) {
    const std::size_t start = bytes.rfind('\n', end - 1) + 1;
    const std::string_view line = base::trim(bytes.substr(start, end - start));
    if (line == "/") return end + 1;
    if (later_version && line.starts_with('P')) return version;
    if (is_csa_version(line)) {
      later_version = true;
      version = start;
    }
    end = start - 1;
  }
  return 0;
}

}  // namespace

std::optional<RecordFormat> record_format_of(const base::Path& path) {
  const std::string extension = base::extension_of(path);
  if (extension == ".csa") return RecordFormat::kCsa;
  if (extension == ".kif" || extension == ".kifu") return RecordFormat::kKif;
  if (extension == ".ki2" || extension == ".ki2u") return RecordFormat::kKi2;
  if (extension == ".sfen") return RecordFormat::kSfen;
  return std::nullopt;
}

RecordFormat guess_record_format(std::string_view text) {
  std::string_view word;
  while (!text.empty() && (word.empty() || word.starts_with('#'))) {
    std::string_view line = base::take_line(text);
    word = base::take_word(line);
  }
  if (word == "position" || word == "sfen" || word == "startpos" || std::ranges::count(word, '/') == 8)
    return RecordFormat::kSfen;
  const auto starts = [word](std::string_view prefix) { return word.starts_with(prefix); };
  static constexpr std::string_view kCsaStarts[] = {"'", "N+", "N-", "$", "PI", "P1", "P+", "P-"};
  return is_csa_version(word) || std::ranges::any_of(kCsaStarts, starts) ? RecordFormat::kCsa : RecordFormat::kKif;
}

RecordReader::RecordReader(std::string_view bytes, std::optional<RecordFormat> format, std::string name,
                           std::size_t first_line)
    : text_(base::decode_text(bytes)),
      format_(format ? *format : guess_record_format(text_)),
      name_(std::move(name)),
      lines_(text_, first_line) {}

std::optional<Record> RecordReader::next() {
  while (!lines_.done()) {
    lines_.start_game();
    const TextLines start = lines_;
    try {
      std::optional<Record> record = format_ == RecordFormat::kCsa    ? read_csa(lines_)
                                     : format_ == RecordFormat::kSfen ? read_sfen_line(lines_)
                                                                      : read_kif(lines_);
      if (record) return record;
    } catch (const base::Error& error) {
      const std::size_t line = lines_.number();
      if (format_ == RecordFormat::kCsa) {
        lines_ = start;
        skip_csa(lines_);
      } else if (format_ != RecordFormat::kSfen) {
        lines_ = TextLines("");
      }
      base::fail("{}:{}: {}", name_, line, error.what());
    }
  }
  return std::nullopt;
}

std::vector<Record> parse_records(std::string_view bytes, std::optional<RecordFormat> format, const std::string& name) {
  std::vector<Record> records;
  RecordReader reader(bytes, format, name);
  while (std::optional<Record> record = reader.next()) records.push_back(std::move(*record));
  if (records.empty()) base::fail("{}: there is no game in it", name);
  return records;
}

std::vector<Record> read_records(const base::Path& path) {
  std::vector<Record> records;
  for_each_record(path, [&](Record&& record) { records.push_back(std::move(record)); });
  return records;
}

void for_each_record(const base::Path& path, const std::function<void(Record&&)>& visit) {
  bool found = false;
  for_each_record(open_byte_source(path), path, [&](Record&& record) {
    found = true;
    visit(std::move(record));
  });
  if (!found) base::fail("{}: there is no game in it", path.string());
}

void for_each_record(const ByteSource& source, const base::Path& path, const std::function<void(Record&&)>& visit,
                     const std::function<void(std::string_view)>& on_broken) {
  const std::optional<RecordFormat> format = record_format_of(path);
  const std::string name = base::one_line(path.string());
  for_each_piece(source, format, name, [&](std::string&& bytes, std::size_t first_line) {
    RecordReader reader(bytes, format, name, first_line);
    for (;;) {
      std::optional<Record> record;
      try {
        record = reader.next();
        if (!record) return;
      } catch (const base::Error& error) {
        if (!on_broken) throw;
        on_broken(error.what());
      }
      if (record) visit(std::move(*record));
    }
  });
}

ByteSource open_byte_source(const base::Path& path) {
  auto file = std::make_shared<std::ifstream>(path, std::ios::binary);
  if (!file->is_open()) base::fail_on(path, "open");
  return [file, path](std::span<char> buffer) {
    file->read(buffer.data(), static_cast<std::streamsize>(buffer.size()));
    if (file->bad()) base::fail_on(path, "read");
    return static_cast<std::size_t>(file->gcount());
  };
}

void for_each_piece(const ByteSource& source, std::optional<RecordFormat> format, const std::string& name,
                    const std::function<void(std::string&&, std::size_t)>& visit) {
  std::string bytes;
  std::size_t first_line = 1;
  std::size_t cut_at = kPieceBytes;
  std::array<char, 1 << 16> buffer;
  while (const std::size_t count = source(buffer)) {
    bytes.append(buffer.data(), count);
    if (bytes.size() < cut_at) continue;
    if (!format) format = guess_record_format(base::decode_text(std::string_view(bytes).substr(0, buffer.size())));
    if (const std::size_t length = whole_games(bytes, *format); length > 0) {
      std::string piece = bytes.substr(0, length);
      bytes.erase(0, length);
      const auto lines = static_cast<std::size_t>(std::ranges::count(piece, '\n'));
      visit(std::move(piece), first_line);
      first_line += lines;
    }
    if (bytes.size() > kMaxGameBytes && base::is_utf16(bytes))
      base::fail("{}: a UTF-16 file may have {} MB at most; save it as UTF-8", name, kMaxGameBytes >> 20);
    if (bytes.size() > kMaxGameBytes)
      base::fail("{}:{}: the game is longer than {} MB", name, first_line, kMaxGameBytes >> 20);
    // Doubling keeps the search for a game's end linear.
    cut_at = std::clamp(2 * bytes.size(), kPieceBytes, kMaxGameBytes + 1);
  }
  if (!bytes.empty() || first_line == 1) visit(std::move(bytes), first_line);
}

}  // namespace yagura::shogi
