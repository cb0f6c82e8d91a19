// Private to this library.
#pragma once

#include "quid/daemon/http/tls.hpp"

#include <openssl/types.h>

namespace quid::http {

[[nodiscard]] KeyPin key_pin(X509 const& certificate);

} // namespace quid::http
