#pragma once

#include "quid/store/schema.hpp"

namespace quid::catalogue::server {

extern store::Schema const schema;

} // namespace quid::catalogue::server
