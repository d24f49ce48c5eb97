#include "trainer/data/archive.h"

#ifdef YAGURA_HAS_LIBARCHIVE
#include <archive.h>
#include <archive_entry.h>
#endif

#include <algorithm>
#include <clocale>
#include <memory>
#include <vector>

#include "base/error.h"
#include "trainer/data/inputs.h"

namespace yagura::trainer {

bool is_archive(const base::Path& path) {
  static constexpr std::string_view kArchives[] = {".7z", ".zip", ".tar", ".tgz", ".txz", ".tbz2"};
  static constexpr std::string_view kCompressors[] = {".gz", ".xz", ".bz2", ".zst"};
  const std::string extension = base::extension_of(path);
  if (!std::ranges::contains(kCompressors, extension)) return std::ranges::contains(kArchives, extension);
  return base::extension_of(path.stem()) == ".tar" || shogi::record_format_of(path.stem());
}

#ifdef YAGURA_HAS_LIBARCHIVE

namespace {

// Game records shrink about tenfold.
constexpr std::uint64_t kMaxExpansion = 500;
constexpr std::uint64_t kAlwaysAllowedBytes = 256 << 20;
constexpr std::size_t kBlockBytes = 1 << 16;

class Archive {
 public:
  explicit Archive(const base::Path& path) : path_(path), size_(std::filesystem::file_size(path)) {
    // libarchive gives names in the locale's encoding, and none at all for a Japanese name in the default locale.
    std::setlocale(LC_CTYPE, "C.UTF-8");
    for (const auto support :
         {archive_read_support_format_7zip, archive_read_support_format_zip, archive_read_support_format_tar,
          archive_read_support_filter_gzip, archive_read_support_filter_xz, archive_read_support_filter_bzip2,
          archive_read_support_filter_zstd}) {
      support(handle_.get());
    }
    if (is_one_record()) archive_read_support_format_raw(handle_.get());
    check(archive_read_open_filename(handle_.get(), path.string().c_str(), kBlockBytes));
  }

  // The next regular file's name.
  std::optional<std::string> next() {
    while (true) {
      // Read rather than skipped, so that the limit on expansion covers what nobody wants.
      while (entry_ != nullptr && read(unwanted_) > 0) {
      }
      const int status = archive_read_next_header(handle_.get(), &entry_);
      if (status == ARCHIVE_EOF) {
        if (lacks_end_mark()) base::fail("{}: cannot read the archive: it is truncated", path_.string());
        return std::nullopt;
      }
      if (status != ARCHIVE_WARN) check(status);
      count(kHeaderBytes);
      if (archive_entry_filetype(entry_) != AE_IFREG) continue;
      if (archive_format(handle_.get()) == ARCHIVE_FORMAT_RAW) return path_.stem().string();
      const char* name = archive_entry_pathname(entry_);
      if (name == nullptr) base::fail("{}: the name of a file in it cannot be read", path_.string());
      return name;
    }
  }

  std::size_t read(std::span<char> buffer) {
    const la_ssize_t bytes = archive_read_data(handle_.get(), buffer.data(), buffer.size());
    check(bytes);
    count(bytes);
    return bytes;
  }

  // Reads through the start, so that an archive that expands too far is refused before its games are parsed.
  void probe() {
    const auto near_start = [this] { return offset() <= kAlwaysAllowedBytes / kMaxExpansion; };
    while (near_start() && next()) {
      while (near_start() && read(unwanted_) > 0) {
      }
    }
  }

  std::uint64_t offset() const { return std::min<std::uint64_t>(archive_filter_bytes(handle_.get(), -1), size_); }

 private:
  static constexpr std::uint64_t kHeaderBytes = 512;

  bool is_one_record() const { return shogi::record_format_of(path_.stem()).has_value(); }

  // A tar ends in blank blocks where a header would be. libarchive lets one pass that stops between two files.
  bool lacks_end_mark() const {
    return (archive_format(handle_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
           archive_filter_bytes(handle_.get(), 0) == archive_read_header_position(handle_.get());
  }

  void check(std::int64_t status) const {
    if (status >= 0) return;
    const char* cause = archive_error_string(handle_.get());
    base::fail("{}: cannot read the archive: {}", path_.string(),
               cause != nullptr ? cause : "it is truncated or damaged");
  }

  void count(std::uint64_t bytes) {
    expanded_ += bytes;
    if (expanded_ > std::max(kAlwaysAllowedBytes, kMaxExpansion * offset())) {
      base::fail("{}: the archive expands more than {} times; unpack it first if that is meant", path_.string(),
                 kMaxExpansion);
    }
  }

  base::Path path_;
  std::uint64_t size_;
  std::unique_ptr<archive, int (*)(archive*)> handle_{archive_read_new(), archive_read_free};
  archive_entry* entry_ = nullptr;
  std::uint64_t expanded_ = 0;
  std::vector<char> unwanted_ = std::vector<char>(kBlockBytes);
};

}  // namespace

void for_each_member(const base::Path& path, const std::function<void(const ArchiveMember&)>& visit) {
  Archive(path).probe();
  Archive archive(path);
  while (std::optional<std::string> name = archive.next()) {
    if (is_attribute_file(*name)) continue;
    visit({std::move(*name), [&archive](std::span<char> buffer) { return archive.read(buffer); }, archive.offset()});
  }
}

#else

void for_each_member(const base::Path& path, const std::function<void(const ArchiveMember&)>& /*visit*/) {
  base::fail("{}: this program was built without libarchive; unpack the archive first", path.string());
}

#endif

}  // namespace yagura::trainer
