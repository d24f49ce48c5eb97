#include "trainer/train.h"

#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <fstream>

#include "base/process.h"
#include "tests/trainer/fixtures.h"
#include "trainer/chart.h"
#include "trainer/data/tools.h"
#include "trainer/run_folder.h"
#include "trainer/schedule.h"

namespace yagura::trainer {
namespace {

using tests::fails_with;

class Train : public testing::Test {
 protected:
  std::string write(std::string_view name, std::size_t count, std::uint64_t seed = 1) {
    base::AtomicFile file(folder / name);
    file.write_array<shogi::Hcpe>(random_records(count, seed));
    file.commit();
    return (folder / name).string();
  }

  Session session(std::string_view name, bool resume = false) const {
    return {.folder = folder / name, .resume = resume, .device = "cpu", .threads = 1, .quiet = true};
  }
  Session stopping(std::string_view name, int steps, bool resume = false) const {
    Session result = session(name, resume);
    result.stop = [steps]() mutable { return --steps == 0; };
    return result;
  }
  weights::Tensors model(std::string_view name) const {
    return weights::load(RunFolder(folder / name).model()).tensors;
  }

  tests::TemporaryFolder folder;
  Ranks alone;
  Settings settings{.data = {write("train.hcpe", 48)},
                    .test = {write("test.hcpe", 11, 2)},
                    .net = "1x8_fcl8",
                    .epochs = 2,
                    .batch = 8};
};

TEST_F(Train, LearnsItsDataAndLeavesARunFolder) {
  settings.epochs = 20;
  settings.test = settings.data;
  const Outcome outcome = train(settings, session("run <1>"), alone);
  ASSERT_TRUE(outcome.finished);
  ASSERT_EQ(outcome.history.size(), 20);
  EXPECT_GT(outcome.history.front().test.policy_loss, 5);
  EXPECT_LT(outcome.history.back().test.policy_loss, 2.5);
  EXPECT_EQ(outcome.history.back().epoch, 20);
  EXPECT_EQ(weights::load(outcome.model).architecture.channels, 8);
  const RunFolder run(folder / "run <1>");
  EXPECT_EQ(std::ranges::count(base::read_file(run.metrics()), '\n'), 20);
  EXPECT_NE(base::read_file(run.settings()).find("\"eval_mix\": 0.5"), std::string::npos);
  EXPECT_NE(base::read_file(run.report()).find("<polyline"), std::string::npos);
  EXPECT_FALSE(exists(run.latest()));
}

TEST_F(Train, ResumesExactly) {
  settings.optimizer = "muon";
  settings.average = 0.5;
  settings.accumulate = 2;
  settings.test_every = 4;
  const Outcome straight = train(settings, session("straight"), alone);
  const Outcome stopped = train(settings, stopping("broken", 3), alone);
  EXPECT_FALSE(stopped.finished);
  EXPECT_EQ(weights::load(stopped.model).metadata["steps"], "3");
  EXPECT_FALSE(train(settings, stopping("broken", 6, true), alone).finished);
  Outcome resumed = train({}, session("broken", true), alone);
  EXPECT_TRUE(model("broken") == model("straight"));
  ASSERT_EQ(resumed.history.size(), 3);
  for (std::size_t i = 0; i < 3; ++i) {
    resumed.history[i].seconds = straight.history[i].seconds;
    EXPECT_EQ(to_json(resumed.history[i]), to_json(straight.history[i]));
  }
  EXPECT_TRUE(train({}, session("broken", true), alone).finished);
}

TEST_F(Train, KeepsEarlierRunsAndRefusesToResumeAnotherOne) {
  train(settings, stopping("run", 2), alone);
  EXPECT_TRUE(fails_with([&] { train(settings, session("run"), alone); }, "--resume"));
  EXPECT_TRUE(fails_with([&] { train({.weight_decay = 0.5}, session("run", true), alone); }, "--weight-decay"));
  Session typed = session("run", true);
  typed.was_typed = [](const std::string& option) { return option == "--epochs"; };
  EXPECT_TRUE(fails_with([&] { train({.epochs = 1}, typed, alone); }, "--epochs 2"));
  EXPECT_TRUE(fails_with([&] { train({.data = {write("other.hcpe", 48, 9)}}, session("run", true), alone); },
                         "other training data"));
  base::write_file(folder / "mine/model.safetensors", "mine");
  EXPECT_TRUE(fails_with([&] { train(settings, session("mine", true), alone); }, "overwritten"));
  const base::Path checkpoint = RunFolder(folder / "run").checkpoint();
  base::write_file(checkpoint, base::read_file(checkpoint).substr(0, 20000));
  EXPECT_TRUE(fails_with([&] { train({}, session("run", true), alone); }, "checkpoint.safetensors"));
}

TEST_F(Train, ResumingNoticesOtherResultsAndAnotherStart) {
  EXPECT_TRUE(fails_with([&] { train({}, session("run", true), alone); }, "holds no run"));
  train(settings, stopping("run", 2), alone);
  EXPECT_TRUE(fails_with([&] { train({.init = "other.onnx"}, session("run", true), alone); }, "--init"));
  EXPECT_FALSE(train({.lr = 0.1}, stopping("run", 1, true), alone).finished);
  std::string bytes = base::read_file(settings.data[0]);
  bytes[offsetof(shogi::Hcpe, result_bits)] = bytes[offsetof(shogi::Hcpe, result_bits)] == 1 ? 2 : 1;
  base::write_file(settings.data[0], bytes);
  EXPECT_TRUE(fails_with([&] { train({}, session("run", true), alone); }, "other training data"));
  std::filesystem::remove(settings.data[0]);
  EXPECT_TRUE(fails_with([&] { train({}, session("run", true), alone); }, "where it is now"));
}

TEST_F(Train, ResumingKnowsTheNetworkThatItStartedFromWhereverItLies) {
  const weights::Architecture shape = weights::parse_architecture(settings.net);
  for (const auto& [name, seed] : {std::pair("a", 1), {"moved", 1}, {"other", 2}}) {
    weights::save(weights::initial_network(shape, seed), folder / name / "model.safetensors");
  }
  const auto resume_from = [&](const char* name) {
    settings.init = (folder / name / "model.safetensors").string();
    return train(settings, stopping("run", 1, true), alone);
  };
  resume_from("a");
  EXPECT_FALSE(resume_from("moved").finished);
  EXPECT_TRUE(fails_with([&] { resume_from("other"); }, "not started from"));
}

TEST_F(Train, ARunOfRevision0KeepsItsEvalScale) {
  std::vector<shogi::Hcpe> records = random_records(48, 1);
  for (shogi::Hcpe& record : records) record.eval = 500;
  base::write_file(settings.data[0], {reinterpret_cast<const char*>(records.data()), 48 * sizeof records[0]});
  convert_data({{settings.data[0]}, folder / "a.hcpe3"}, {});
  settings.data = {(folder / "a.hcpe3").string()};
  settings.targets.eval_scale = "format";
  train(settings, session("straight"), alone);
  train(settings, stopping("old", 2), alone);
  const base::Path path = RunFolder(folder / "old").checkpoint();
  Checkpoint old = load_checkpoint(path);
  old.run.revision = 0;
  old.run.settings.lr = 0;
  old.run.settings.targets.eval_scale = "auto";
  old.run.data_fingerprint = Dataset({settings.data[0]}, {}, weights::Family::kResNet).fingerprint(false);
  save_checkpoint(path, old.run, old.learner);
  train({}, stopping("old", 2, true), alone);
  train({}, session("old", true), alone);
  EXPECT_TRUE(model("old") == model("straight"));
}

TEST_F(Train, AFolderHasOneRunAtATime) {
  Session first = session("run");
  first.stop = [&] {
    EXPECT_TRUE(fails_with([&] { train(settings, session("run", true), alone); }, "at work"));
    return true;
  };
  RunFolder late(folder / "run");
  ASSERT_FALSE(late.open(false));
  EXPECT_FALSE(train(settings, first, alone).finished);
  EXPECT_TRUE(fails_with([&] { late.lock(false); }, "already holds a run"));
}

TEST_F(Train, LeavesOutDamageThatItsFirstSampleMissed) {
  settings.test = settings.data;
  Session damaging = session("run");
  damaging.stop = [&] {
    std::fstream file(settings.data[0], std::ios::in | std::ios::out | std::ios::binary);
    file.seekp(5 * sizeof(shogi::Hcpe)) << std::string(sizeof(shogi::Hcpe), '\0');
    return false;
  };
  damaging.quiet = false;
  testing::internal::CaptureStderr();
  EXPECT_TRUE(train(settings, damaging, alone).finished);
  EXPECT_NE(testing::internal::GetCapturedStderr().find("record 6 is damaged"), std::string::npos);
  EXPECT_TRUE(fails_with([&] { train(settings, session("again"), alone); }, "record 6 is damaged"));
}

TEST_F(Train, CopesWithLittleData) {
  settings.batch = 1024;
  settings.test = {write("empty.hcpe", 0)};
  const Outcome outcome = train(settings, session("run"), alone);
  EXPECT_EQ(outcome.history.back().step, 2);
  EXPECT_FALSE(outcome.history.back().test.policy_loss);
  settings.data = settings.test;
  EXPECT_TRUE(fails_with([&] { train(settings, session("none"), alone); }, "no positions"));
}

TEST_F(Train, StopsWhenItDivergesAndKeepsAGoodCheckpoint) {
  settings.lr = 1e9;
  settings.clip = 0;
  settings.epochs = 100;
  EXPECT_TRUE(fails_with([&] { train(settings, session("run"), alone); }, "diverged by step 5"));
  const RunFolder run(folder / "run");
  EXPECT_EQ(load_checkpoint(run.checkpoint()).run.step, 0);
  EXPECT_FALSE(exists(run.model()));
}

TEST_F(Train, LosesNothingToAFullDisk) {
  train(settings, stopping("run", 3), alone);
  rlimit usual{};
  ::getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{50000, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &small);
  const auto failed = fails_with([&] { train({}, stopping("run", 2, true), alone); }, "cannot write");
  ::setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_TRUE(failed);
  train({}, session("run", true), alone);
  train(settings, session("straight"), alone);
  EXPECT_TRUE(model("run") == model("straight"));
}

TEST_F(Train, AveragingMeasuresTheNormsAfresh) {
  settings.average = 0.9;
  settings.batch = 48;
  settings.epochs = 8;
  settings.mirror = false;
  settings.test = settings.data;
  const Outcome outcome = train(settings, session("run"), alone);
  Learner learner(open_cpu(1, alone), weights::load(outcome.model), {}, 48);
  learner.learn(shuffled_batch(Dataset({settings.data[0]}, {}, weights::Family::kResNet), 1, false, 0, 48));
  // The batch is all the data, so its statistics are the ones that the test should have used.
  EXPECT_NEAR(measures_of(learner.take_scores(), true).policy_loss.value_or(0),
              outcome.history.back().test.policy_loss.value_or(-1), 1e-4);
  const LearnerState saved = load_checkpoint(RunFolder(folder / "run").checkpoint()).learner;
  EXPECT_EQ(model("run")["policy.conv.weight"], saved.averages.at("policy.conv.weight"));
}

TEST_F(Train, FineTunesAnImportedNetworkFromTheSameFunction) {
  REQUIRE_SHARED();
  settings = {.data = {tests::shared_path("floodgate/test.hcpe").string()},
              .init = tests::shared_path("nets/resnet4x32.onnx").string(),
              .epochs = 0.25,
              .batch = 250,
              .lr = 1e-9};
  const Outcome outcome = train(settings, session("run"), alone);
  EXPECT_GT(outcome.history.back().train.policy_accuracy, 0.25);
  settings.net = "2x16";
  EXPECT_TRUE(fails_with([&] { train(settings, session("other"), alone); }, "leave --net out"));
}

TEST_F(Train, TrainsPolicy13) {
  settings = {.data = {write("two.hcpe", 2)}, .net = "policy13", .epochs = 3, .mirror = false};
  const Outcome outcome = train(settings, session("run"), alone);
  EXPECT_LT(outcome.history.back().train.policy_loss, outcome.history.front().train.policy_loss);
  EXPECT_FALSE(outcome.history.back().train.value_loss);
}

TEST_F(Train, TwoMpiRanksMatchOne) {
#ifndef YAGURA_MPIEXEC
  GTEST_SKIP() << "built without MPI";
#else
  settings.epochs = 0.5;
  const Outcome one = train(settings, session("one"), alone);
  base::Process two({"env",
                     "OMPI_ALLOW_RUN_AS_ROOT=1",
                     "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                     "OMPI_MCA_btl=self,vader",
                     "OMPI_MCA_rmaps_base_oversubscribe=1",
                     "ASAN_OPTIONS=detect_leaks=0",
                     YAGURA_MPIEXEC,
                     "-n",
                     "2",
                     YAGURA_PROGRAM,
                     "train",
                     settings.data[0],
                     "--test",
                     settings.test[0],
                     "--net",
                     settings.net,
                     "--epochs",
                     "0.5",
                     "--batch",
                     "8",
                     "--device",
                     "cpu",
                     "--json",
                     "-o",
                     (folder / "two").string()});
  int lines = 0;
  while (two.channel().read_line(base::deadline_in(std::chrono::minutes(2)))) ++lines;
  EXPECT_EQ(lines, 3);
  const weights::Tensors start = weights::initial_network(weights::parse_architecture(settings.net), 1).tensors;
  expect_close(change(model("two"), start), change(model("one"), start), 1e-3);
  const Metrics last = load_checkpoint(RunFolder(folder / "two").checkpoint()).run.history.back();
  EXPECT_NEAR(last.test.policy_loss.value_or(0), one.history.back().test.policy_loss.value_or(-1), 1e-4);
#endif
}

TEST(Schedule, RisesToItsPeakAndFallsToNothing) {
  const Schedule schedule({.epochs = 2}, 1024000, 1);
  ASSERT_EQ(schedule.steps, 2000);
  EXPECT_NEAR(schedule.rates(49).learning, 0.05, 1e-3);
  EXPECT_NEAR(schedule.rates(100).learning, 0.1, 1e-5);
  EXPECT_NEAR(schedule.rates(1050).learning, 0.05, 1e-3);
  EXPECT_LT(schedule.rates(1999).learning, 1e-6);
  EXPECT_TRUE(schedule.tests_after(1000));
  EXPECT_FALSE(schedule.tests_after(1001));
}

TEST(Schedule, TestsAtTheEndOfEachEpochAndOfAPartOfOne) {
  const Schedule schedule({.epochs = 2.3}, 1024000, 1);
  for (const int step : {1000, 2000, 2300}) EXPECT_TRUE(schedule.tests_after(step)) << step;
  EXPECT_FALSE(schedule.tests_after(2299));
  EXPECT_FALSE(Schedule({.epochs = 2.002}, 1024000, 1).tests_after(2000));  // It would leave the last only two steps.
}

TEST(Schedule, LessDataThanABatchIsOneStepAnEpoch) {
  EXPECT_EQ(Schedule({.epochs = 3, .batch = 2048}, 1001, 1).steps, 3);
}

TEST(Schedule, SplitsLargeBatches) {
  const Schedule schedule({.batch = 8192}, 1000000, 2);
  EXPECT_EQ(schedule.parts, 4);
  EXPECT_EQ(schedule.boards, 1024);
  EXPECT_TRUE(fails_with([] { Schedule({.batch = 100}, 1000, 3); }, "multiple of 3"));
}

TEST(Report, FlagsAValueHeadThatOverfits) {
  const auto line = [](double train, double test) {
    return Metrics{.train = {.value_loss = train}, .test = {.value_loss = test}};
  };
  EXPECT_FALSE(overfitting_warning(std::vector{line(0.65, 0.62), line(0.55, 0.58), line(0.54, 0.581)}));
  EXPECT_TRUE(overfitting_warning(std::vector{line(0.65, 0.62), line(0.55, 0.58), line(0.40, 0.60)}));
}

TEST(Report, KeepsItsColumnsWhenALossExplodes) {
  EXPECT_EQ(table_row({.train = {.policy_loss = 2e18}}).size(), table_row({}).size());
}

TEST(Report, KeepsTextAsText) {
  const std::string text = "<script>";
  const std::string html = to_html({text, text, {text}, {{text, text, {{text, {{1, 1}}}}}}, text});
  EXPECT_EQ(html.find(text), std::string::npos);
  EXPECT_EQ(html.find("nan"), std::string::npos);
  EXPECT_NE(html.find("&lt;script&gt;"), std::string::npos);
}

}  // namespace
}  // namespace yagura::trainer
