// What the operator's decisions do.
#include "kept.hpp"

#include "quid/base/text.hpp"

namespace quid::test {

TEST_CASE_METHOD(KeptAnywhere, "A removed torrent stays out, or goes to another publisher if the operator says so") {
    must(publish(ann, 1, "A squatter's words"));
    must(report(bob, 1));
    must(keeper->remove(now, first, Barred::its_publisher));
    REQUIRE(read().entries.empty());
    REQUIRE(keeper->reports().empty());
    require_refused(publish(ann, 1, "Other words"), "has removed");
    must(publish(bob, 1, "Right words"));

    must(keeper->remove(now, first, Barred::everyone));
    require_refused(publish(bob, 1), "has removed");
    require_refused(publish(numbered<Pseudonym>(3), 1), "has removed");
    require_refused(keeper->remove(now, first, Barred::everyone), "not in the catalogue");
    REQUIRE(keeper->bars().size() == 2);
    REQUIRE(read().all_bytes.find("words") == std::string::npos);

    must(keeper->unbar(must(keeper->find_torrent(to_hex(first)))));
    require_refused(keeper->unbar(first), "not barred");
    must(publish(ann, 1));
}

TEST_CASE_METHOD(KeptAnywhere, "Reports about a withdrawn entry do not take down the next publisher's") {
    must(publish(ann, 1, "A squatter's words"));
    must(report(bob, 1));
    must(keeper->withdraw(ann, first));
    must(publish(bob, 1, "Right words"));
    require_refused(keeper->remove(now, first, Barred::everyone), "another member has published it since");
    REQUIRE(read().name_of(1) == "Right words");
    keeper->dismiss(first);
    REQUIRE(must(keeper->remove(now, first, Barred::everyone)) == bob);
}

TEST_CASE_METHOD(KeptAnywhere, "A stopped publisher can only withdraw, until it is reinstated") {
    for (int number = 1; number <= 3; ++number) {
        must(publish(ann, number));
    }
    must(publish(bob, 4));
    approve_first(true);
    must(publish(ann, 5));
    keeper->stop(ann);
    REQUIRE(keeper->show_submissions().empty());
    require_refused(publish(ann, 6), "has stopped you");
    require_refused(publish(ann, 1, "An edit"), "has stopped you");
    must(keeper->withdraw(ann, first));
    auto const summary = keeper->publishers().at(0);
    REQUIRE((summary.publisher == ann && summary.entries == 2 && summary.is_stopped));
    REQUIRE_FALSE(keeper->publishers().at(1).is_stopped);

    REQUIRE(keeper->remove_all_of(now, ann, Barred::everyone) == 2);
    REQUIRE(read().entries.size() == 1);
    REQUIRE(keeper->entries().at(0).publisher == bob);
    must(keeper->reinstate(must(keeper->find_publisher(to_hex(ann).substr(0, 16)))));
    require_refused(keeper->reinstate(ann), "not stopped");
    must(publish(ann, 6));
    require_refused(publish(ann, 2), "has removed");
}

TEST_CASE_METHOD(KeptAnywhere, "Under approve-first, only words that the operator was shown reach the feed") {
    approve_first(true);
    REQUIRE(must(publish(ann, 1, "Harmless")) == Publication::awaits_approval);
    require_refused(publish(bob, 1), "awaits approval");
    require_refused(report(bob, 1), "does not list");
    require_refused(keeper->approve(now, first), "read them with");
    REQUIRE(keeper->show_submissions().at(0).words.entry.listing.name == "Harmless");

    bool const withdraws = GENERATE(false, true);
    must(withdraws ? keeper->withdraw(ann, first) : Result<>());
    must(publish(ann, 1, "Swapped"));
    must(publish(bob, 2, "Came later"));
    require_refused(keeper->approve(now, first), "have changed");
    REQUIRE(keeper->approve_shown(now) == 0);
    REQUIRE(read().position.length == 0);

    auto const shown = keeper->show_submissions();
    REQUIRE(std::ranges::count_if(shown, &catalogue::server::Submission::was_swapped) == (withdraws ? 0 : 1));
    REQUIRE(must(publish(ann, 1, "Swapped")) == Publication::awaits_approval);
    REQUIRE(keeper->approve_shown(now) == 2);
    REQUIRE(must(publish(ann, 1, "Swapped")) == Publication::listed);
    require_refused(keeper->approve(now, first), "does not await");

    REQUIRE(must(publish(ann, 1, "An edit")) == Publication::awaits_approval);
    REQUIRE(keeper->show_submissions().at(0).is_edit);
    REQUIRE(read().name_of(1) == "Swapped");
    must(keeper->approve(now, first));
    REQUIRE(read().name_of(1) == "An edit");
}

TEST_CASE_METHOD(KeptAnywhere, "Rejected words cannot come again, and hold no torrent") {
    must(publish(ann, 1, "Listed"));
    approve_first(true);
    must(publish(ann, 1, "A bad edit"));
    must(publish(ann, 2, "A bad entry"));
    must(keeper->reject(first));
    must(keeper->reject(numbered<TorrentId>(2)));
    require_refused(keeper->reject(first), "does not await");
    REQUIRE(read().name_of(1) == "Listed");
    must(publish(bob, 2));

    approve_first(false);
    require_refused(publish(ann, 1, "A bad edit"), "has rejected");
    REQUIRE(read().name_of(2).empty());
    REQUIRE(must(publish(bob, 2)) == Publication::listed);
    REQUIRE(keeper->totals().submissions == 0);
}

TEST_CASE_METHOD(KeptAnywhere, "A hash is found as operators type it") {
    auto listing = listing_of(1);
    for (auto const* const hash :
         {"abcde00000000000000000000000000000000000", "abcdffffffffffffffffffffffffffffffffffff"}) {
        std::ranges::copy(must(from_hex(hash)), listing.torrent.bytes.begin());
        must(keeper->publish(now, ann, listing));
        REQUIRE(must(keeper->find_torrent(hash)) == listing.torrent);
    }
    REQUIRE(must(keeper->find_torrent(" ABCDF\r\n")) == listing.torrent);
    require_refused(keeper->find_torrent("abcd"), "give more digits");
    require_refused(keeper->find_torrent("abce"), "knows no torrent");
    for (auto const& typed : {std::string("abc"), std::string("abcd%"), std::string(41, 'a'), std::string()}) {
        require_refused(keeper->find_torrent(typed), "4 to 40 of its first digits");
    }
}

TEST_CASE_METHOD(KeptAnywhere, "Notices are tidied and bounded, and no number is used twice") {
    REQUIRE(must(keeper->post_notice(now, "\xEF\xBB\xBFTwo\r\nlines\r\n")) == 1);
    REQUIRE(read().profile.notices.at(0).text == "Two\nlines");
    require_refused(keeper->post_notice(now, " \n"), "is empty");
    require_refused(keeper->post_notice(now, "\033[2J"), "control character");
    require_refused(keeper->post_notice(now, std::string(2049, 'a')), "2049 bytes");
    for (int number = 2; number <= 20; ++number) {
        must(keeper->post_notice(now, "More"));
    }
    require_refused(keeper->post_notice(now, "Too many"), "20 notices");
    must(keeper->remove_notice(20));
    require_refused(keeper->remove_notice(20), "no notice 20");
    REQUIRE(must(keeper->post_notice(now, "The last")) == 21);
}

} // namespace quid::test
