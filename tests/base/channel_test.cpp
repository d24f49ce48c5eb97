#include "base/process.h"
#include "base/socket.h"
#include "tests/support/support.h"

namespace yagura::base {
namespace {

using namespace std::chrono_literals;
using tests::fails_with;
using Words = std::vector<std::string>;

TEST(Process, EchoesLinesAndTimesOutWhenThereAreNone) {
  Process cat({"cat"});
  EXPECT_EQ(cat.channel().read_line(deadline_in(5ms)), std::nullopt);
  EXPECT_FALSE(cat.channel().closed());
  ASSERT_TRUE(cat.channel().write_line("usi"));
  EXPECT_EQ(cat.channel().read_line(deadline_in(20s)), "usi");
}

TEST(Process, PassesArgumentsWithoutAShellAndSurvivesTheChildsExit) {
  Process echo({"echo", "$HOME; *\r"});
  EXPECT_EQ(echo.channel().read_line(deadline_in(20s)), "$HOME; *");
  EXPECT_EQ(echo.channel().read_line(deadline_in(20s)), std::nullopt);
  EXPECT_TRUE(echo.channel().closed());
  EXPECT_FALSE(echo.channel().write_line("anyone there?"));
}

TEST(Process, RunsInTheGivenFolder) {
  const tests::TemporaryFolder folder;
  Process pwd({"pwd"}, folder.path());
  EXPECT_EQ(pwd.channel().read_line(deadline_in(20s)), std::filesystem::canonical(folder.path()).string());
}

TEST(Process, NamesAProgramThatIsMissing) {
  EXPECT_TRUE(fails_with([] { Process({"./no-such-engine"}); }, "cannot start ./no-such-engine: No such file"));
}

TEST(Process, AnEndlessLineClosesTheChannel) {
  Process flood({"cat", "/dev/zero"});
  EXPECT_EQ(flood.channel().read_line(deadline_in(20s)), std::nullopt);
  EXPECT_TRUE(flood.channel().closed());
}

TEST(Process, WritingToAChildThatNeverReadsTimesOut) {
  Process deaf({"sleep", "60"});
  EXPECT_FALSE(deaf.channel().write_line(std::string(8 << 20, 'x'), deadline_in(20ms)));
}

TEST(SplitCommand, KeepsQuotedBlanks) {
  EXPECT_EQ(split_command(R"( "my engine"  -x 'a "b"' "")"), (Words{"my engine", "-x", "a \"b\"", ""}));
  EXPECT_TRUE(fails_with([] { split_command("'open"); }, "quote"));
}

TEST(Socket, CarriesLinesBothWaysButNoSmuggledOnes) {
  LoopbackListener listener;
  LineChannel client = connect_to("127.0.0.1", listener.port(), 20s);
  LineChannel server = listener.accept(deadline_in(20s)).value();
  EXPECT_TRUE(fails_with([&] { client.write_line("LOGIN a\n%TORYO"); }, "line break"));
  client.write_line("ping");
  EXPECT_EQ(server.read_line(deadline_in(20s)), "ping");
  server.write_line("");
  EXPECT_EQ(client.read_line(deadline_in(20s)), "");
}

}  // namespace
}  // namespace yagura::base
