#pragma once

// Pages of line charts that need no script, font or network.

#include <string>
#include <string_view>
#include <vector>

namespace yagura::trainer {

struct Curve {
  struct Point {
    double x;
    double y;
  };

  std::string name;
  std::vector<Point> points;
};

struct Chart {
  std::string title;
  std::string x_name;
  std::vector<Curve> curves;
};

// All of it is plain text.
struct Page {
  std::string title;
  std::string summary;
  std::vector<std::string> warnings;
  std::vector<Chart> charts;  // Those with no points are left out.
  std::string details;        // Shown as it is laid out.
};

std::string to_html(const Page& page);

}  // namespace yagura::trainer
