// What follows from the settings for the daemon. The settings themselves are part of the control API's schema.
#pragma once

#include "quid/daemon/http/route.hpp"
#include "quid/daemon/rpc/schema/settings.hpp"

namespace quid::node {

using api::all_settings;
using api::bytes_per_kb;
using api::find_setting;
using api::Setting;
using api::Settings;

/// Checks the rules that span several settings.
[[nodiscard]] Result<> check_together(Settings const& settings);
[[nodiscard]] http::Route route_of(Settings const& settings, bool isolated);
/// The way to the bank and the arbiter.
[[nodiscard]] http::Route bank_route_of(Settings const& settings, bool isolated);

} // namespace quid::node
