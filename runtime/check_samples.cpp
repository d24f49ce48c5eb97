#include "runtime/check_samples.h"

#include "shogi/sfen.h"

namespace yagura::runtime {
namespace {

// Played by the policy of a 10x128 network. Random moves would reach positions outside any INT8 calibration.
// NOLINTBEGIN(bugprone-suspicious-missing-comma)
constexpr const char* kGames[] = {
    "startpos moves 7g7f 8c8d 7i6h 3c3d 6g6f 7a6b 5g5f 5c5d 3i4h 5a4b 4i5h 4b3b 5h6g 6a5b 6i7h 3a4b 5i6i 4b3c 3g3f "
    "4c4d 4g4f 2b3a 2i3g 8d8e 2g2f 5b4c 4h4g 8e8f 8g8f 3a8f P*8g 8f4b 1g1f 1c1d 2f2e 7c7d 9g9f 9c9d 4f4e 4d4e 3g4e "
    "3c4d 4g4f 4b6d 6h5g 4d4e 5f5e 4e4f 5g4f P*4e 4f4e 6d5e P*4d 4c4d 4e4d 5e4d G*4e S*3g 4e4d 3g2h B*4c 3b2b 2e2d "
    "2c2d P*2c 2b2c 4c3d+ 2c3b S*3c 3b3a P*4b 4a5a 3d2c R*4i 6i6h 2a3c 4d3c 4i4h+ 6h7i S*2a N*4c 4h4c 3c4c S*3b 4c3b "
    "2a3b S*2b 3a4b 8h9g P*8f 9g8f 8b8f 2c2d P*3c 8g8f P*8g 7h8g N*5e 6g7g P*2c 2d3e G*6g R*8b B*5g 3e5g 6g5g B*3a "
    "4b4c",
    "startpos moves 7g7f 3c3d 2g2f 4c4d 3i4h 3a4b 5g5f 1c1d 3g3f 5c5d 4g4f 4a3b 5i6h 2b1c 4h5g 4b5c 6h7h 2a3c 4i5h "
    "8b4b 2i3g 5a6b 5h4g 6b7b 1g1f 7b8b 9g9f 9c9d 1f1e 1d1e 1i1e 1c2d 1e1a+ P*1f P*1h 4d4e 3g4e 3c4e 4f4e 4b4e P*4f "
    "4e1e 2f2e 2d5a N*2g 1e2e 4g3g N*8d L*2f 2e6e 5g6f 6e6d 8h7g 8d7f 3f3e 3d3e 2g3e 2c2d 7g8f P*3d 8f6d 6c6d R*1b "
    "3b4b 3e2c+ 6d6e 6f7g B*3i 2h3h 3i7e+ 3g4g 2d2e 2f2e P*2f P*2h 7e7d 7g7f 6e6f 6g6f 5d5e N*8f 7d6c 3h3d 6c5b 3d3a+ "
    "5b2e 4g4h 2e5b 5f5e 4b4a 3a3g L*3a P*3b 3a3b 2c3b P*3f 3g3f 4a3b 1b3b+ 5b4b 3b4b 5c4b P*7d 7c7d 8f7d 8b7b B*4e "
    "P*6c",
    "startpos moves 7g7f 3c3d 2g2f 4c4d 3i4h 3a3b 5g5f 8b4b 5i6h 5a6b 6h7h 6b7b 4i5h 7b8b 9g9f 9c9d 4h5g 3b4c 2f2e "
    "2b3c 8h7g 7a7b 7h8h 4c5d 6g6f 6c6d 5h6g 7c7d 7i7h 8a7c 8g8f 8c8d 7h8g 4d4e 6i7h 4a5b 1g1f 5b6c 3g3f 6d6e 6f6e "
    "7c6e 7g3c+ 2a3c 5g6f 4e4f B*3g B*3i 3g4f 4b4f 4g4f 3i2h+ 5f5e 2h4f 5e5d R*4i 6f6e 4f5e S*6f 5e6e 6f6e P*6d 5d5c+ "
    "6c5c 6e7d P*7c P*6b 6a7a R*5a 7c7d 5a5c+ B*4d 5c4d 4i4d+ B*6f 4d4i 6f3c+ S*5h 6g6h S*6g G*7i 6g6h+ 7i6h G*6g "
    "S*7i 6g6h 7i6h 5h6i 7h7i G*5h 3c7g 5h6h 7g6h 6i5h+ 6h7h S*6i 7h7g 4i2i P*5i N*6e 7g5e 2i5i 5e6d 7b7c 6d7c 8b7c "
    "B*3g P*6d",
};
// NOLINTEND(bugprone-suspicious-missing-comma)

}  // namespace

std::vector<Sample> check_samples() {
  std::vector<Sample> samples;
  for (const char* moves : kGames) {
    const shogi::Game game = shogi::parse_usi_game(moves);
    for (std::size_t ply = 3; ply < game.positions().size(); ply += 5)
      samples.push_back(sample_of(game.positions()[ply]));
  }
  return samples;
}

}  // namespace yagura::runtime
