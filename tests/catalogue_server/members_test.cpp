// What members can and cannot do to a catalogue.
#include "kept.hpp"

#include "quid/tests/support/traces.hpp"

#include <random>

namespace quid::test {

TEST_CASE_METHOD(KeptAnywhere, "Only its publisher changes or withdraws an entry") {
    REQUIRE(must(publish(ann, 1, "Old words")) == Publication::listed);
    require_refused(publish(bob, 1, "Bob's words"), "another member has published");
    require_refused(publish(bob, 1, "Old words"), "quid report " + to_hex(first));
    require_refused(keeper->withdraw(bob, first), "only the member who published");
    REQUIRE(read().name_of(1) == "Old words");

    must(publish(ann, 1, "New words"));
    REQUIRE(read().name_of(1) == "New words");
    REQUIRE(read().all_bytes.find("Old words") == std::string::npos);

    must(keeper->withdraw(ann, first));
    must(keeper->withdraw(ann, first));
    REQUIRE(read().removals == std::vector{first});
    REQUIRE(read().all_bytes.find("words") == std::string::npos);
    must(publish(bob, 1, "Bob's words"));
    REQUIRE(read().name_of(1) == "Bob's words");
}

TEST_CASE_METHOD(KeptAnywhere, "A hybrid torrent is the same under either of its names") {
    auto hybrid = listing_of(1);
    hybrid.v2_hash = numbered<Digest>(2);
    auto only_v2 = listing_of(2);
    only_v2.has_v1 = false;
    only_v2.v2_hash = hybrid.v2_hash;
    must(keeper->publish(now, ann, hybrid));
    require_refused(keeper->publish(now, bob, only_v2), to_hex(first));
    require_refused(keeper->publish(now, ann, only_v2), "with other hashes");
    require_refused(publish(ann, 1), "with other hashes");
    REQUIRE(must(keeper->find_torrent(to_hex(*hybrid.v2_hash))) == first);

    must(keeper->remove(now, first, Barred::everyone));
    require_refused(keeper->publish(now, bob, only_v2), "has removed");
    require_refused(publish(bob, 1), "has removed");

    // Nothing proves that the two names belong together.
    must(keeper->unbar(must(keeper->find_torrent(to_hex(only_v2.torrent)))));
    must(keeper->publish(now, bob, only_v2));
    require_refused(publish(bob, 1), "has removed");
}

TEST_CASE_METHOD(KeptAnywhere, "A report keeps the words that it was about") {
    must(publish(ann, 1, "Abuse"));
    must(report(bob, 1));
    must(publish(ann, 1, "Harmless"));
    REQUIRE(keeper->reports().at(0).words.entry.listing.name == "Abuse");
}

TEST_CASE_METHOD(Kept, "Each request needs the pass of its own scope") {
    using namespace catalogue;
    must(publish(ann, 1));
    for (Request const& request : {Request(Read{}), Request(Report{first, "Fake"}), Request(AskFor{})}) {
        require_refused(keeper->answer(now, PassScope::publisher, ann, request, key), "another kind of pass");
        must(keeper->answer(now, PassScope::catalogue_reader, ann, request, key));
    }
    for (Request const& request : {Request(Publish{listing_of(2)}), Request(Withdraw{first})}) {
        require_refused(keeper->answer(now, PassScope::catalogue_reader, ann, request, key), "another kind of pass");
        must(keeper->answer(now, PassScope::publisher, ann, request, key));
    }
    REQUIRE(read().entries.size() == 1);
}

TEST_CASE_METHOD(KeptAnywhere, "Hostile text is refused, or stays text") {
    std::string const sql = "'); DROP TABLE feed; -- $1 ? \\ %";
    must(publish(ann, 1, sql));
    must(report(bob, 1, sql));
    REQUIRE(read().name_of(1) == sql);
    REQUIRE(keeper->reports().at(0).reason == sql);
    for (auto const& text : {std::string("\033[2J"), std::string("a\0b", 3), std::string("\xFF")}) {
        require_refused(publish(ann, 2, text), "control character");
        require_refused(report(bob, 1, text), "control character");
    }
    require_refused(publish(ann, 2, std::string(513, 'a')), "513 bytes");
    require_refused(report(bob, 1, "two\nlines"), "one line");
    require_refused(report(bob, 2), "does not list");
}

TEST_CASE_METHOD(KeptAnywhere, "Edits count towards the day's quota, and repeats do not") {
    for (int number = 1; number < 100; ++number) {
        must(publish(ann, number));
    }
    must(publish(ann, 1));
    must(publish(ann, 1, "An edit"));
    require_put_off(publish(ann, 100), "100 entries a day");
    require_put_off(publish(ann, 1, "Another edit"), "100 entries a day");
    must(publish(ann, 1, "An edit"));
    must(keeper->withdraw(ann, first));
    require_put_off(publish(ann, 1), "a day");
    REQUIRE(read().position.length == 101);
    must(publish(bob, 100));

    now += 24h;
    must(publish(ann, 1));
    keeper->set_daily_entries(1);
    keeper->tidy(now);
    require_put_off(publish(ann, 101), "1 entries a day");
    keeper->set_daily_entries(0);
    require_put_off(publish(bob, 101), "closed the catalogue");
}

TEST_CASE_METHOD(KeptAnywhere, "A wish counts once for each pseudonym, within a quota, until it expires") {
    auto const swarm = [](int number) { return static_cast<tracker::TagStart>(number); };
    for (int number = 0; number < 20; ++number) {
        must(keeper->ask_for(now, ann, swarm(number)));
        must(keeper->ask_for(now, ann, swarm(0)));
    }
    require_put_off(keeper->ask_for(now, ann, swarm(20)), "20 torrents a day");
    must(keeper->ask_for(now + 24h, bob, swarm(0)));
    keeper->tidy(now + catalogue::wish_lifetime - 1h);
    REQUIRE(read().wishes.size() == 21);

    now += catalogue::wish_lifetime;
    keeper->tidy(now);
    REQUIRE(read().wishes.size() == 1);
    must(keeper->ask_for(now, ann, swarm(0)));
    REQUIRE(read().wishes.size() == 2);
    REQUIRE(keeper->totals().wishes == 2);
}

TEST_CASE_METHOD(KeptAnywhere, "Reports have a quota, and outlast a withdrawal") {
    for (int number = 1; number <= 21; ++number) {
        must(publish(ann, number));
    }
    must(report(bob, 1, "First thoughts"));
    for (int number = 1; number < 20; ++number) {
        must(report(bob, number));
        must(report(bob, number));
    }
    require_put_off(report(bob, 21), "20 entries a day");
    REQUIRE(keeper->totals().reports == 19);

    must(keeper->withdraw(ann, first));
    REQUIRE(keeper->totals().reports == 19);
    REQUIRE(must(keeper->remove(now, first, Barred::everyone)) == ann);
    require_refused(publish(ann, 1), "has removed");
    REQUIRE(keeper->dismiss(numbered<TorrentId>(2)) == 1);
    REQUIRE(keeper->dismiss(std::nullopt) == 17);
}

TEST_CASE_METHOD(Kept, "The operator's queues have an end") {
    must(publish(ann, 1));
    approve_first(true);
    keeper->at_once([&] {
        for (int number = 0; number < 1000; ++number) {
            or_throw(report(numbered<Pseudonym>(number), 1));
            or_throw(publish(numbered<Pseudonym>(number / 100), 10 + number));
        }
        return 0;
    });
    now += 24h;
    require_put_off(report(bob, 1), "too many reports");
    require_put_off(publish(bob, 2), "too many entries await");
    require_put_off(publish(numbered<Pseudonym>(0), 2), "100 of your entries");
    must(publish(numbered<Pseudonym>(0), 10, "An edit takes no further place"));
    must(keeper->reject(numbered<TorrentId>(10)));
    must(publish(ann, 2));
}

TEST_CASE_METHOD(KeptAnywhere, "A long feed comes in pages, and any start gets a signed answer") {
    keeper->set_daily_entries(1000);
    keeper->at_once([&] {
        for (int number = 0; number < 700; ++number) {
            auto listing = listing_of(number);
            listing.description.assign(number < 600 ? 2000 : 4096, 'a');
            or_throw(keeper->publish(now, ann, listing));
        }
        return 0;
    });
    auto const copy = read();
    REQUIRE(copy.entries.size() == 700);
    REQUIRE(copy.pages == 2);
    auto const beyond = keeper->page({UINT64_MAX, digest_of(copy.profile)}, key);
    REQUIRE(beyond.items.empty());
    REQUIRE(beyond.head.value.position == copy.position);
    REQUIRE_FALSE(beyond.profile);
}

TEST_CASE_METHOD(Kept, "The store has no exact time, and no reader's pseudonym after the day") {
    must(publish(ann, 1));
    must(report(bob, 1));
    must(keeper->ask_for(now, bob, {}));
    approve_first(true);
    must(publish(ann, 2));
    auto const hour = now - 17min - 3s;
    CHECK(read().entries.at(first).date == hour);
    CHECK(read().wishes.at(0).date == hour);
    CHECK(keeper->reports().at(0).date == hour);
    CHECK(keeper->show_submissions().at(0).words.entry.date == hour);
    CHECK(read().all_bytes.find(as_text(ann)) == std::string::npos);
    REQUIRE(has_trace(file, bob));
    keeper->tidy(now + 24h);
    REQUIRE_FALSE(has_trace(file, bob));
}

TEST_CASE_METHOD(Kept, "Words that are withdrawn, removed, rejected or replaced leave no trace in the files") {
    std::mt19937 dice(GENERATE(1, 2, 3));
    keeper->set_daily_entries(10'000);
    std::vector<std::string> said;
    auto const new_words = [&] {
        std::string words;
        auto const& marker = said.emplace_back(fmt::format("<said {}>", said.size()));
        for (auto repeats = 1 + dice() % 40; repeats > 0; --repeats) {
            words += marker;
        }
        return words;
    };
    for (int step = 0; step < 2000; ++step) {
        auto listing = listing_of(static_cast<std::int64_t>(dice() % 200));
        auto const choice = dice() % 20;
        if (choice < 11) {
            listing.description = new_words();
            std::ignore = keeper->publish(now, ann, listing);
        } else if (choice < 14) {
            std::ignore = keeper->report(now, numbered<Pseudonym>(step), {listing.torrent, new_words()});
        } else if (choice < 16) {
            must(keeper->withdraw(ann, listing.torrent));
        } else if (choice == 16) {
            std::ignore = keeper->remove(now, listing.torrent, Barred::everyone);
            std::ignore = keeper->unbar(listing.torrent);
        } else if (choice == 17) {
            std::ignore = keeper->reject(listing.torrent);
        } else if (choice == 18) {
            keeper->dismiss(listing.torrent);
        } else {
            std::ignore = keeper->show_submissions();
            keeper->approve_shown(now);
            approve_first(dice() % 2 == 0);
        }
    }
    auto kept = read().all_bytes;
    for (auto const& open : keeper->reports()) {
        kept += open.reason + open.words.entry.listing.description;
    }
    for (auto const& submission : keeper->show_submissions()) {
        kept += submission.words.entry.listing.description;
    }
    auto stored = must(read_file(file, 1 << 30));
    std::ranges::copy(must(read_file(file.string() + "-wal", 1 << 30)), std::back_inserter(stored));
    std::vector<std::string> wrong;
    std::ranges::copy_if(said, std::back_inserter(wrong), [&](std::string const& marker) {
        return (as_text(stored).find(marker) == std::string::npos) != (kept.find(marker) == std::string::npos);
    });
    REQUIRE(kept.find("<said") != std::string::npos);
    CAPTURE(wrong);
    REQUIRE(wrong.empty());
}

TEST_CASE_METHOD(Kept, "One member adds less than a MiB to the store in a day") {
    auto const bytes = [&] {
        keeper->tidy(now);
        return file_size(file);
    };
    auto const before = bytes();
    auto const length = GENERATE(as<std::size_t>(), 100, 2500, 4096);
    for (int number = 0; number < 100; ++number) {
        auto listing = listing_of(number, std::string(catalogue::longest_name, 'n'));
        listing.v2_hash = numbered<Digest>(1000 + number);
        listing.description.assign(length, 'd');
        listing.tags.assign(catalogue::max_tags, std::string(catalogue::longest_tag, 't'));
        must(keeper->publish(now, ann, listing));
    }
    // At the turn of a week, a member has two pseudonyms as a reader.
    for (int number = 0; number < 40; ++number) {
        must(report(numbered<Pseudonym>(number % 2), number, std::string(catalogue::longest_reason, 'r')));
        must(keeper->ask_for(now, numbered<Pseudonym>(number % 2), static_cast<tracker::TagStart>(number)));
    }
    REQUIRE(bytes() - before < 1 << 20);
}

} // namespace quid::test
