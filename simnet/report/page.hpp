// A web page that needs no other file, no network and no script. All text is escaped on its way in.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace quid::sim {

struct PlotPoint {
    double x = 0;
    double y = 0;
    /// Draws a bar this far above and below.
    double margin = 0;
};

struct Series {
    std::string name;
    std::vector<PlotPoint> points;
};

struct Plot {
    enum class Style : std::uint8_t { lines, dots };

    std::string title;
    std::string caption;
    std::string x_label;
    std::string y_label;
    std::vector<Series> series;
    Style style = Style::lines;
    /// If there are any, x is a position among these.
    std::vector<std::string> categories;
};

/// The first row holds the headings.
using TextTable = std::vector<std::vector<std::string>>;

class Page {
public:
    explicit Page(std::string_view title);

    void heading(std::string_view text);
    void paragraph(std::string_view text);
    void table(TextTable const& rows);
    void plots(std::vector<Plot> const& plots);
    [[nodiscard]] std::string html() const { return html_ + "</body>\n</html>\n"; }
    /// Each plot as an SVG file of its own, by a name that is safe in a path.
    [[nodiscard]] std::map<std::string, std::string> const& figures() const { return figures_; }

private:
    std::string html_;
    std::map<std::string, std::string> figures_;
};

} // namespace quid::sim
