// What members can make a catalogue store. docs/moderation.md explains these.
#pragma once

#include <cstddef>
#include <cstdint>

namespace quid::catalogue::server {

// For one pseudonym in one UTC day. The operator can change the first.
constexpr std::int64_t usual_daily_entries = 100;
constexpr std::int64_t daily_reports = 20;
constexpr std::int64_t daily_wishes = 20;

// What may wait for the operator. One publisher cannot fill the queue of all.
constexpr std::int64_t max_submissions = 1000;
constexpr std::int64_t max_submissions_per_publisher = 100;
constexpr std::int64_t max_open_reports = 1000;

// The operator's texts, in bytes of UTF-8.
constexpr std::size_t longest_community_name = 128;
constexpr std::size_t longest_contact = 256;
constexpr std::size_t longest_notice = 2048;

} // namespace quid::catalogue::server
