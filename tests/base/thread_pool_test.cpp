#include "base/thread_pool.h"

#include "base/error.h"
#include "tests/support/support.h"

namespace yagura::base {
namespace {

TEST(ThreadPool, RunsEachIndexOnce) {
  ThreadPool pool(4);
  std::vector<int> runs(1000);
  for (int round = 0; round < 20; ++round) pool.for_each(runs.size(), [&](std::size_t i, int) { ++runs[i]; });
  EXPECT_EQ(runs, std::vector<int>(1000, 20));
}

TEST(ThreadPool, RethrowsAndStaysUsable) {
  ThreadPool pool(3);
  EXPECT_TRUE(tests::fails_with([&] { pool.for_each(100, [](std::size_t, int) { fail("broken"); }); }, "broken"));
  int runs = 0;
  pool.for_each(1, [&](std::size_t, int) { ++runs; });
  EXPECT_EQ(runs, 1);
}

}  // namespace
}  // namespace yagura::base
