#include "quid/certificates/circuit/dates.hpp"

namespace quid::cert {
namespace {

/// The number that two digits make.
Wire two_digits(Circuit& circuit, Wire const& tens, Wire const& ones) {
    for (auto const* const digit : {&tens, &ones}) {
        require_at_most(circuit, '0', *digit, 4);
        require_at_most(circuit, *digit, '9', 4);
    }
    return (tens - '0') * 10 + ones - '0';
}

Wire days_in(Circuit& circuit, Wire const& century, Wire const& year, Wire const& month) {
    auto const is_round = is_equal(circuit, year, 0);
    auto const bits = to_bits(circuit, select(circuit, is_round, century, year), 7);
    auto const is_leap = circuit.product(1 - bits[0], 1 - bits[1]);
    Wire days = 31;
    for (int const short_month : {4, 6, 9, 11}) {
        days -= is_equal(circuit, month, short_month);
    }
    auto const is_february = is_equal(circuit, month, 2);
    return days - circuit.product(is_february, 3 - is_leap);
}

} // namespace

Element date_number(Instant time) {
    using namespace std::chrono;
    auto const midnight = floor<days>(time);
    year_month_day const date(midnight);
    hh_mm_ss const clock(floor<seconds>(time - midnight));
    std::int64_t number = static_cast<int>(date.year());
    for (auto const part :
         std::initializer_list<std::int64_t>{static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                                             clock.hours().count(), clock.minutes().count(), clock.seconds().count()}) {
        number = 100 * number + part;
    }
    return number;
}

Wire take_date(Circuit& circuit, DerReader& reader) {
    constexpr int utc_time = 0x17;
    constexpr std::size_t short_size = 13;
    auto const field = reader.take({{}, short_size + 2, short_size + 2});
    auto const has_century = to_bits(circuit, field.tag - utc_time, 1)[0];
    circuit.require_equal(field.length, has_century * 2 + short_size);
    auto const text = shifted(circuit, field.head, has_century * 2, 2, short_size);
    circuit.require_equal(text.back(), 'Z');
    Wires parts;
    for (std::size_t place = 0; place + 1 < short_size; place += 2) {
        parts.push_back(two_digits(circuit, text[place], text[place + 1]));
    }
    // Without a century, the years 50 to 99 are those of the 1900s.
    auto const implied = is_at_most(circuit, parts[0], 49, 7) + 19;
    auto const century = select(circuit, has_century, two_digits(circuit, field.head[0], field.head[1]), implied);
    std::array<Wire, 6> const highest{99, 12, days_in(circuit, century, parts[0], parts[1]), 23, 59, 59};
    require_nonzero(circuit, circuit.product(parts[1], parts[2]));
    auto number = century;
    for (std::size_t place = 0; place < parts.size(); ++place) {
        require_at_most(circuit, parts[place], highest[place], 7);
        number = number * 100 + parts[place];
    }
    return circuit.named(number);
}

} // namespace quid::cert
