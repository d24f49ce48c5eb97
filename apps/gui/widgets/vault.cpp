#include "apps/gui/widgets/vault.h"

#include <QDateTime>
#include <fstream>

#include "base/error.h"
#include "shogi/record_file.h"

namespace yagura::apps {
namespace {

constexpr int kMostWindows = 32;

bool is_there(const base::Path& path) {
  std::error_code unreachable;
  return std::filesystem::exists(path, unreachable);
}

void check(const std::error_code& error, const base::Path& path) {
  if (error) base::fail("{}: {}", path.string(), error.message());
}

}  // namespace

const base::Path& Vault::slot() {
  if (lock_) return slot_;
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  check(error, folder_);
  for (const bool occupied : {true, false}) {
    for (number_ = 1; number_ <= kMostWindows; ++number_) {
      slot_ = folder_ / fmt::format("open-{}.kifu", number_);
      if (is_there(slot_) != occupied) continue;
      const base::Path lock = base::Path(slot_).replace_extension(".lock");
      std::ofstream(lock, std::ios::app).close();
      lock_ = base::LockedFile::claim(lock);
      if (lock_) return slot_;
    }
  }
  base::fail("{} cannot be written, or {} windows are using it", folder_.string(), kMostWindows);
}

std::optional<Snapshot> Vault::recover() {
  if (!is_there(slot())) return std::nullopt;
  try {
    return read_snapshot(slot_);
  } catch (const base::Error& cause) {
    const base::Path kept = unused_name();
    std::error_code error;
    std::filesystem::create_directories(games_folder(), error);
    std::filesystem::rename(slot_, kept, error);
    check(error, kept);
    base::fail("{}; the file is now {}", cause.what(), kept.string());
  }
}

void Vault::keep(const std::optional<Snapshot>& snapshot) {
  if (snapshot) return write_snapshot(slot(), *snapshot);
  std::error_code error;
  if (lock_) std::filesystem::remove(slot_, error);
  check(error, slot_);
}

base::Path Vault::unused_name() const {
  const std::string time = QDateTime::currentDateTime().toString("yyyy-MM-dd_HHmmss").toStdString();
  for (int number = 1;; ++number) {
    // The slot's number keeps two windows apart within the same second.
    base::Path path = games_folder() / fmt::format("{}_{}-{}.kifu", time, number_, number);
    if (!is_there(path)) return path;
  }
}

base::Path Vault::put_away(const shogi::Record& record) const {
  base::Path path = unused_name();
  shogi::write_record(path, record);
  return path;
}

}  // namespace yagura::apps
