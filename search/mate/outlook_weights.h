#pragma once

// What each feature adds to Outlook::Costs.
//
// They come from 460,000 moves that the solver met in the endings of engine games. Each move was searched alone, for up
// to 1,000 or 4,000 nodes. A logistic regression then predicted 1 / sqrt(nodes) for a proof and 0 for anything else,
// and likewise for a disproof. The four columns are its coefficients times -0.6, -1, -0.5 and -0.8, and kAlways also
// triples the first column's guess and doubles the third's. Those factors were found by trial.

namespace yagura::search {

struct Weights {
  int check_proof = 0;
  int check_disproof = 0;
  int defence_proof = 0;
  int defence_disproof = 0;
};

// Of the position before the move.
constexpr Weights kAlways{78, -26, 46, -20};
constexpr Weights kHeld{-1, 3, -1, 3};     // Pieces in hand, pawns aside.
constexpr Weights kChoices{-3, 7, -1, 1};  // Twice the logarithm of the number of moves.
constexpr Weights kGuards{4, -2, 2, -2};   // Golds and silvers within two steps of their king.
constexpr Weights kMajors{-3, 5, -1, 6};   // The attacker's rooks and bishops on the board.

// Of the position after it. The ring is within one step of the king, and the area within two.
constexpr Weights kKingRank{1, -4, 2, -5};
constexpr Weights kFlights{7, -1, 11, 2};
constexpr Weights kRoom{3, 0, 1, 0};  // Squares of the area that are neither attacked nor walled up.
constexpr Weights kRingAttacked{1, 0, 1, 7};
constexpr Weights kRingAttackedTwice{-5, 7, -6, 8};
constexpr Weights kRingOpen{-1, 0, -4, 0};  // Squares that only the king defends.
constexpr Weights kAreaAttacked{-1, 2, -1, 2};
constexpr Weights kHolds[] = {
    {},                  // none
    {1, 4, 0, 5},        // pawn
    {0, 2, 0, 5},        // lance
    {0, 10, -1, 14},     // knight
    {-4, 23, -6, 30},    // silver
    {-3, 24, -5, 30},    // bishop
    {-8, 26, -12, 35},   // rook
    {-13, 26, -20, 35},  // gold
};

// Of the move.
constexpr Weights kCaptures{-7, 9, 3, -4};
constexpr Weights kTakesMajor{-1, 12, 18, -14};
constexpr Weights kPromotes{7, -6, 5, -4};
constexpr Weights kDrops[] = {
    {},                // none
    {-3, 9, 11, -12},  // pawn
    {5, -7, 10, -10},  // lance
    {-7, -8, 12, -8},  // knight
    {0, -2, 9, 1},     // silver
    {4, -7, 8, 8},     // bishop
    {4, -11, 6, 11},   // rook
    {3, -9, 6, 12},    // gold
};
constexpr Weights kMoves[] = {
    {},                 // none
    {-10, 20, 6, -11},  // pawn
    {1, 9, -2, -6},     // lance
    {-5, 5, -1, -7},    // knight
    {-2, 4, -2, -4},    // silver
    {3, -3, -3, -3},    // bishop
    {7, -8, -5, -6},    // rook
    {3, 3, -3, -3},     // gold
    {-4, 4, -17, 9},    // king
    {3, 3, -1, -4},     // promoted pawn
    {6, 2, -2, 4},      // promoted lance
    {5, 1, 0, 8},       // promoted knight
    {1, 2, 1, 2},       // promoted silver
    {20, -14, -3, -2},  // horse
    {19, -17, 1, -1},   // dragon
};
// By its square: how many enemies attack it, whether a friend does, and whether it touches the king.
constexpr Weights kExchanges[3][2][2] = {
    {{{-3, 11, -5, -4}, {2, -7, 6, -10}}, {{-8, 10, 3, -9}, {-16, 4, 6, -11}}},
    {{{6, -1, 8, 4}, {10, -15, -3, 4}}, {{6, -2, 15, -7}, {-2, -2, 3, -1}}},
    {{{16, -2, 1, 10}, {17, -17, -17, 11}}, {{15, -3, 11, -5}, {9, -3, 1, -4}}},
};

}  // namespace yagura::search
