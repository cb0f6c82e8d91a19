#pragma once

#include "quid/daemon/http/bell.hpp"

#include <memory>
#include <string>

namespace quid::http {

/// Gives an answer's body in parts, so that the server need not hold it, and no worker waits for it. The server lets go
/// of it after the last byte, and when the client hangs up.
class BodySource {
public:
    /// With neither bytes nor a bell, the rest cannot come, and the connection ends.
    struct Part {
        std::string bytes;
        /// Rings when it is worth asking again.
        std::shared_ptr<Bell> bell;
    };

    virtual ~BodySource() = default;

    [[nodiscard]] virtual std::int64_t size() const = 0;
    /// Runs on the network thread, so it must not wait. The parts add up to `size`.
    [[nodiscard]] virtual Part next() = 0;
};

} // namespace quid::http
