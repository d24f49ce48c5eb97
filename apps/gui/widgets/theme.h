#pragma once

namespace yagura::apps {

// The table and the graph are dark, so that the wood stands out.
inline constexpr const char* kTextColour = "#ece6d8";
inline constexpr const char* kQuietColour = "#a3a596";
inline constexpr const char* kGoldColour = "#e2b659";
inline constexpr const char* kAlarmColour = "#ff7565";
inline constexpr const char* kPanelColour = "#181b19";
// Moves are written on paper, where ▲ is black and △ white.
inline constexpr const char* kPaperColour = "#fbf7ec";
inline constexpr const char* kFaintInkColour = "#7a7163";
inline constexpr const char* kRedInkColour = "#a5321f";

// Style, colours and font, for the whole application. Call it once the locale is set.
void apply_theme();

}  // namespace yagura::apps
