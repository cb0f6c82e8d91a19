#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <vector>

namespace quid::test::model {

/// The numbers of the chances that a run takes, rising.
using Choices = std::vector<std::uint32_t>;

/// What a departure counts towards the bound.
enum class Weight : std::uint8_t {
    /// One of two ways in which the story may go.
    none = 0,
    /// The attacker withholds or spoils something of its own. Also a change of order in a subplot.
    cheat = 1,
    /// Anything else, at a moment at which it is likely to matter.
    timely = 2,
    /// The same at any other moment.
    untimely = 3,
    last = untimely,
};

struct Chance {
    std::uint32_t number = 0;
    Weight weight{};

    static auto fields(auto& self) { return std::tie(self.number, self.weight); }
};

/// Numbers the chances that a run has to depart from its story, and says which it takes.
class Script {
public:
    /// Collects the chances that follow the last choice and weigh no more than `spare`.
    void begin(Choices choices, int spare, bool is_told) {
        choices_ = std::move(choices);
        spare_ = spare;
        is_told_ = is_told;
    }

    /// No more chances are collected.
    void end() { spare_ = 0; }

    /// True if this run takes the chance that the words describe.
    template <class... Args>
    [[nodiscard]] bool departs(Weight weight, fmt::format_string<Args...> words, Args&&... args) {
        ++offered_;
        if (is_played_out()) {
            if (static_cast<int>(weight) <= spare_) {
                chances.push_back({offered_, weight});
            }
            return false;
        }
        if (choices_[departures.size()] != offered_) {
            return false;
        }
        departures.push_back(fmt::format(words, std::forward<Args>(args)...));
        note("CHOICE {}: {}", offered_, departures.back());
        return true;
    }

    template <class... Args>
    void note(fmt::format_string<Args...> words, Args&&... args) {
        if (is_told_) {
            telling += fmt::format("{:9.1f} s  {}\n", seconds, fmt::format(words, std::forward<Args>(args)...));
        }
    }

    [[nodiscard]] bool is_played_out() const { return departures.size() == choices_.size(); }

    /// Since the run began.
    double seconds = 0;
    std::vector<std::string> departures;
    std::vector<Chance> chances;
    std::string telling;

private:
    Choices choices_;
    int spare_ = 0;
    bool is_told_ = false;
    std::uint32_t offered_ = 0;
};

} // namespace quid::test::model
