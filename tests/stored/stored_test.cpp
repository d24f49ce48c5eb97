// Each folder here holds files as a release wrote them. They are never rewritten: every later release must open them.

#include "runtime/open.h"
#include "tests/support/support.h"
#include "trainer/reinforce/ledger.h"
#include "trainer/score.h"
#include "trainer/train.h"
#include "weights/network.h"

namespace yagura {
namespace {

base::Path stored(std::string_view name) { return tests::source_path("tests/stored/0.1") / name; }

TEST(Release01, ANetworkScoresItsDataAsItDid) {
  const weights::Network network = weights::load(stored("network.safetensors"));
  EXPECT_EQ(network.int8_ranges.size(), 2);
  const auto evaluator = runtime::open_evaluator(network, {.device = "cpu"});
  const trainer::Score score = trainer::score(*evaluator, {stored("data.hcpe")});
  EXPECT_NEAR(score.policy_loss.value_or(0), 0.22218, 1e-4);
  EXPECT_NEAR(score.value_loss.value_or(0), 0.34622, 1e-4);
}

TEST(Release01, ACheckpointResumes) {
  const tests::TemporaryFolder folder;
  std::filesystem::copy(stored("checkpoint.safetensors"), folder.path());
  const trainer::Session session{
      .folder = folder.path(), .resume = true, .device = "cpu", .quiet = true, .stop = [steps = 12]() mutable {
        return --steps == 0;
      }};
  trainer::Ranks alone;
  const trainer::Outcome outcome = train({.data = {stored("data.hcpe").string()}}, session, alone);
  // It stopped at step 140, and reports every 50.
  ASSERT_EQ(outcome.history.size(), 3);
  EXPECT_EQ(outcome.history.back().step, 150);
  EXPECT_LT(outcome.history.back().train.policy_loss, outcome.history[1].train.policy_loss);
}

TEST(Release01, AReinforcementRunKeepsItsResults) {
  const auto ledger = trainer::reinforce::parse_ledger(base::read_file(stored("reinforce.json")));
  ASSERT_EQ(ledger.generations.size(), 1);
  EXPECT_EQ(ledger.generations[0].positions, 80);
  EXPECT_EQ(ledger.best(), 0);
}

}  // namespace
}  // namespace yagura
