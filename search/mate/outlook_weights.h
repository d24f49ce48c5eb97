#pragma once

// What each feature adds to Outlook::Costs.
//
// They come from half a million moves that the solver met, in the endings of engine games and in 150 composed problems.
// Each move was searched alone, for up to 4,000 nodes. A logistic regression then predicted 1 / sqrt(nodes) for a proof
// and 0 for anything else, and likewise for a disproof. A weight is minus its coefficient, times 0.5 to 1.

namespace yagura::search {

struct Weights {
  int check_proof = 0;
  int check_disproof = 0;
  int defence_proof = 0;
  int defence_disproof = 0;
};

// Of the position before the move.
constexpr Weights kAlways{76, -17, 45, -14};
constexpr Weights kHeld{-1, 3, -1, 2};     // Pieces in hand, pawns aside.
constexpr Weights kChoices{-3, 7, -1, 1};  // Twice the logarithm of the number of moves.
constexpr Weights kGuards{4, -2, 2, -2};   // Golds and silvers within two steps of their king.
constexpr Weights kMajors{-3, 6, -1, 6};   // The attacker's rooks and bishops on the board.

// Of the position after it. The ring is within one step of the king, and the area within two.
constexpr Weights kKingRank{1, -2, 2, -3};
constexpr Weights kFlights{7, -2, 11, 1};
constexpr Weights kRoom{4, 0, 1, -1};  // Squares of the area that are neither attacked nor walled up.
constexpr Weights kRingAttacked{1, -2, 1, 6};
constexpr Weights kRingAttackedTwice{-5, 6, -6, 9};
constexpr Weights kRingOpen{-1, 1, -4, 1};  // Squares that only the king defends.
constexpr Weights kAreaAttacked{0, 1, -1, 2};
constexpr Weights kHolds[] = {
    {},                  // none
    {0, -3, 0, -2},      // pawn
    {0, 1, 0, 5},        // lance
    {0, 8, -1, 13},      // knight
    {-4, 23, -6, 30},    // silver
    {-3, 23, -5, 31},    // bishop
    {-8, 25, -12, 36},   // rook
    {-13, 25, -20, 36},  // gold
};

// Of the move.
constexpr Weights kCaptures{-7, 9, 3, -5};
constexpr Weights kTakesMajor{-1, 14, 17, -13};
constexpr Weights kPromotes{6, -5, 3, -4};
constexpr Weights kDrops[] = {
    {},                 // none
    {-4, 5, 9, -3},     // pawn
    {6, -9, 10, -10},   // lance
    {-7, -10, 12, -8},  // knight
    {0, -3, 6, 4},      // silver
    {4, -10, 8, 7},     // bishop
    {4, -12, 5, 12},    // rook
    {3, -9, 6, 10},     // gold
};
constexpr Weights kMoves[] = {
    {},                 // none
    {-10, 19, 6, -11},  // pawn
    {1, 10, -2, -5},    // lance
    {-4, 4, -1, -6},    // knight
    {-1, 4, -2, -2},    // silver
    {3, -3, -3, -2},    // bishop
    {7, -6, -5, -4},    // rook
    {3, 5, -3, -2},     // gold
    {-4, -3, -18, 10},  // king
    {2, 7, -1, -3},     // promoted pawn
    {5, 6, 2, 1},       // promoted lance
    {3, 7, 1, 2},       // promoted knight
    {1, 4, 2, -3},      // promoted silver
    {20, -10, -3, -1},  // horse
    {18, -13, 1, 0},    // dragon
};
// By its square: how many enemies attack it, whether a friend does, and whether it touches the king.
constexpr Weights kExchanges[3][2][2] = {
    {{{-4, 14, -5, -4}, {2, -8, 6, -9}}, {{-9, 13, 3, -8}, {-16, 4, 7, -11}}},
    {{{6, -2, 8, 6}, {10, -15, -3, 5}}, {{6, -1, 16, -7}, {-2, -1, 3, -1}}},
    {{{16, -1, 0, 14}, {18, -16, -18, 12}}, {{15, -1, 12, -5}, {9, -2, 1, -5}}},
};

}  // namespace yagura::search
