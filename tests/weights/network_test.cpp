#include "weights/network.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "tests/support/support.h"
#include "weights/int8.h"

namespace yagura::weights {
namespace {

using tests::fails_with;

Network tiny(std::string_view name = "resnet2x4_swish_se2@1_fcl1") {
  return random_network(parse_architecture(name), 1);
}

std::string container(const std::string& header, std::size_t data_bytes) {
  const std::uint64_t length = header.size();
  return std::string(reinterpret_cast<const char*>(&length), sizeof length) + header + std::string(data_bytes, '\0');
}

TEST(Architecture, NamesRoundTrip) {
  for (const char* name : {"resnet15x192", "resnet20x256_swish", "resnet10x128_se", "resnet10x128_se24@0.4.9",
                           "policy13", "resnet3x20_swish_se@2_nyugyoku_fcl64", "policy13x8"}) {
    EXPECT_EQ(parse_architecture(name).name(), name);
  }
  EXPECT_EQ(parse_architecture("2x32_fcl256_se4@0.1_swish").name(), "resnet2x32_swish_se");
  EXPECT_EQ(parse_architecture("resnet3x20_nyugyoku_se@2"),
            (Architecture{Family::kResNet, 20, 3, Activation::kRelu, 119, 256, 2, {2}}));
}

TEST(Architecture, RefusesBadNamesAndSizes) {
  for (const char* name :
       {"", "resnet", "resnet15", "15x", "15x192_gelu", "15x192_se@", "policy13_se", "9999999999x1"}) {
    EXPECT_TRUE(fails_with([&] { parse_architecture(name); }, "is not a network")) << name;
  }
  EXPECT_TRUE(fails_with([] { parse_architecture("0x32"); }, "blocks must be from 1"));
  EXPECT_TRUE(fails_with([] { parse_architecture("2x-32"); }, "channels must be from 1"));
  EXPECT_TRUE(fails_with([] { parse_architecture("2x32_se0"); }, "excitation width"));
  EXPECT_TRUE(fails_with([] { parse_architecture("2x32_se@2"); }, "must ascend"));
  EXPECT_TRUE(fails_with([] { parse_architecture("200x1024"); }, "million parameters"));
}

TEST(Architecture, Policy13HasTheOriginalSize) {
  EXPECT_EQ(parameter_count(parse_architecture("policy13")), (105 + 11 * 256) * 256 * 9 + 12 * 256 + 14 * 256 + 1134);
}

TEST(Initialisation, IsSeededAndStartsNormsAsIdentities) {
  const Architecture architecture = parse_architecture("2x16_fcl4");
  const Network network = initial_network(architecture, 7);
  EXPECT_TRUE(network.tensors == initial_network(architecture, 7).tensors);
  EXPECT_FALSE(network.tensors == initial_network(architecture, 8).tensors);
  EXPECT_EQ(network["blocks.1.norm2.weight"], std::vector<float>(16, 1));
  EXPECT_EQ(network["policy.bias"], std::vector<float>(2187, 0));
  EXPECT_NEAR(std::ranges::max(network["blocks.0.conv1.weight"]), 1 / std::sqrt(16.0 * 9), 1e-3);
}

TEST(NetworkFile, KeepsEverything) {
  const tests::TemporaryFolder folder;
  Network network = tiny();
  network.metadata["note"] = std::string("櫓 \"[[[[[[[[[[\\\n");
  network.norms_folded = true;
  network.int8_ranges = {{-0.25F, 1}, {-0.25F, 2}, {-0.25F, 3}, {-0.25F, 4}};
  save(network, folder / "櫓 net.SafeTensors");
  const Network loaded = load(folder / "櫓 net.SafeTensors");
  EXPECT_EQ(loaded.architecture, network.architecture);
  EXPECT_TRUE(loaded.tensors == network.tensors);
  EXPECT_EQ(loaded.metadata, network.metadata);
  EXPECT_TRUE(loaded.norms_folded);
  EXPECT_EQ(fold(loaded).int8_ranges.at(3).high, 4);
}

TEST(NetworkFile, HalvesAreRoundedOnceAndTakeHalfTheRoom) {
  const tests::TemporaryFolder folder;
  Tensor tensor{{2, 2}, {1.0F / 3, -2049, 6e-8F, 65504}};
  write_safetensors(folder / "full", {{"a", tensor}}, {});
  round_to_half(tensor);
  EXPECT_EQ(tensor.values, (std::vector{0x1.554p-2F, -2048.0F, 0x1p-24F, 65504.0F}));
  write_safetensors(folder / "half", {{"a", tensor}}, {});
  EXPECT_EQ(parse_safetensors(base::read_file(folder / "half")).tensors.at("a"), tensor);
  EXPECT_EQ(file_size(folder / "full") - file_size(folder / "half"), 8);
}

TEST(NetworkFile, TheBuiltInOneIsAFileOfFormatOne) {
  const Network network = built_in_network();
  EXPECT_EQ(network.architecture.family, Family::kResNet);
  EXPECT_TRUE(network.tensors == load(tests::source_path("nets/default.safetensors")).tensors);
}

TEST(NetworkFile, NamesWhatIsWrong) {
  const tests::TemporaryFolder folder;
  const base::Path path = folder / "net.safetensors";
  const auto refused = [&](const std::function<void(Tensors&, Metadata&)>& change, std::string_view cause) {
    Tensors tensors = tiny("1x4_fcl1").tensors;
    Metadata metadata = {{"yagura.format", "1"}, {"yagura.architecture", "resnet1x4_fcl1"}};
    change(tensors, metadata);
    write_safetensors(path, tensors, metadata);
    EXPECT_TRUE(fails_with([&] { load(path); }, cause));
  };
  refused([](auto&, auto& metadata) { metadata.clear(); }, "net.safetensors: not a Yagura network");
  refused([](auto&, auto& metadata) { metadata["yagura.format"] += '0'; }, "needs a newer Yagura");
  refused([](auto& tensors, auto&) { tensors.erase("policy.bias"); }, "policy.bias is missing");
  refused([](auto& tensors, auto&) { tensors["policy.bias"].shape = {27, 81}; }, "is [27,81], where [2187]");
  refused([](auto& tensors, auto&) { tensors["policy.bias"].values[5] = NAN; }, "not finite");
  refused([](auto& tensors, auto&) { tensors["stem.norm.running_var"].values[0] = -1; }, "negative variance");
  refused([](auto& tensors, auto&) { tensors["extra"] = {{1}, {0}}; }, "there are");
  refused([](auto& tensors, auto&) { tensors["int8.ranges"] = {{1, 2}, {0, 1}}; }, "INT8 ranges");
  EXPECT_TRUE(fails_with([&] { load(folder / "net.pth"); }, ".safetensors or .onnx"));
  EXPECT_TRUE(fails_with([&] { load(folder / "absent.onnx"); }, "cannot open"));
}

TEST(Safetensors, RefusesDamagedContainers) {
  const auto refused = [](const std::string& bytes, std::string_view cause) {
    EXPECT_TRUE(fails_with([&] { parse_safetensors(bytes); }, cause));
  };
  const std::string entry = R"({"dtype":"F32","shape":[2],"data_offsets":[0,8]})";
  const std::string header = R"({"a":)" + entry + "}";
  EXPECT_EQ(parse_safetensors(container(header, 8)).tensors.at("a"), (Tensor{{2}, {0, 0}}));
  refused("", "not a safetensors file");
  refused(container(header, 8).substr(0, 20), "cut short inside its header");
  refused(container(header, 5), "3 bytes are missing");
  refused(container(header, 9), "stray bytes");
  refused(container(R"({"a":)" + entry + R"(,"b":)" + entry + "}", 8), "overlap");
  refused(container(R"({"a":{"dtype":"BF16"}})", 0), "only F32 and F16");
  refused(container(R"({"a":{"dtype":"F32","shape":[2000000000,2000000000],"data_offsets":[0,0]}})", 0), "large");
  refused(container(R"({"a":)" + std::string(100'000, '['), 0), "nested");
  refused(container(R"({"a":[)" + std::string(1'000'000, ','), 0), "more than 1000000 values");
}

TEST(Int8, WeightsUseTheWholeByteOfEachOutput) {
  const Int8Weights bytes = to_int8({3, 2, 1, {-2, 0.5F, 0.01F, 0.002F, 0, 0}, {0, 0, 0}});
  EXPECT_EQ(bytes.values, (std::vector<std::int8_t>{-127, 32, 127, 25, 0, 0}));
  EXPECT_FLOAT_EQ(bytes.steps[0], 2.0F / 127);
  EXPECT_EQ(ActivationScale({0, 4}).zero, 0);
  EXPECT_EQ(ActivationScale({-1, 4}).zero, 51);
}

}  // namespace
}  // namespace yagura::weights
