// One member's way from a recovery phrase to a disputed contract, and all else that is hashed, derived or signed.
#include "vectors.hpp"

#include "quid/cashlib/arbiter/arbiter.hpp"
#include "quid/cashlib/arbiter/store.hpp"
#include "quid/cashlib/bank/bookkeeper.hpp"
#include "quid/cashlib/bank/teller.hpp"
#include "quid/cashlib/ecash/cl/cl_scheme.hpp"
#include "quid/cashlib/ecash/escrow_keeper.hpp"
#include "quid/cashlib/ecash/setup.hpp"
#include "quid/cashlib/exchange/introductions.hpp"
#include "quid/cashlib/primitives/cl_signature.hpp"
#include "quid/cashlib/primitives/verifiable_encryption.hpp"
#include "quid/cashlib/wallet/claiming.hpp"
#include "quid/cashlib/wallet/machine_note.hpp"
#include "quid/daemon/node/metadata/messages.hpp"
#include "quid/p2p/trader/channel.hpp"
#include "quid/tests/cash_fixtures/bank_key.hpp"
#include "quid/zkp/math/generate.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;

constexpr Instant founding(std::chrono::days(20'000));
constexpr DisputeWindows known_windows{1h, 2h};

template <class T>
void check_signature(std::string const& name, T const& value) {
    check_known(name, sign(counting_from<SigningKey>(200), value).signature);
}

/// No bank takes it any more, but its vector still pins how a request is signed.
struct FirstReleaseRequest {
    static constexpr std::string_view signing_label = "quid member request";

    CommunityId community;
    ecash::AccountKey account;
    bank::MemberRequest::Order order;

    static auto fields(auto& self) { return std::tie(self.community, self.account, self.order); }
};

struct KnownCommunity {
    community::Charter make_charter() const {
        community::Parameters const parameters{
            .root_key = verifying_key(root),
            .version = 1,
            .bank = server,
            .bank_feed_key = counting_from<VerifyingKey>(6),
            .bank_keys = {bank.key},
            .era = {founding},
            .schedule = {.ledger_period = 24h, .key_lifetime = 2400h},
            .arbiter = arbiter,
            .windows = known_windows,
            .purse_sizes = {1, 10},
            .largest_denomination = Credits{1024},
        };
        community::Charter made(parameters.id());
        must(made.add(sign(root, parameters)));
        return made;
    }

    ecash::Scheme& scheme = ecash::cl_scheme();
    /// Without its proof, which is large. The released folders hold two.
    ecash::BankKeyPair bank =
        known("bank key", [] { return ecash::BankKeyPair{test_bank_key().key, test_bank_key().secret}; });
    SigningKey root = counting_from<SigningKey>(1);
    community::Server server{"https://bank.example.org:7450", counting_from<community::TlsPin>(2)};
    community::ArbiterSecrets secrets{.escrow = counting_from<ecash::EscrowSecret>(3),
                                      .barter = counting_from<AgreementSecret>(4),
                                      .feed = counting_from<SigningKey>(5)};
    community::ArbiterDescription arbiter = secrets.describe(server);
    community::Charter charter = make_charter();
    std::string phrase = wallet::to_phrase(counting_from<wallet::Seed>(7));
    wallet::Credentials member{must(wallet::parse_phrase(phrase)), charter, scheme};
};

struct KnownPurse : KnownCommunity {
    ecash::PurseShape shape{ecash::id_of(bank.key), 10, Credits{4}};
    ecash::PurseSecret secret =
        member.purse_secret({.number = 3, .shape = shape, .salt = counting_from<bank::PurseSalt>(8)});
    ecash::PurseRequest request =
        known("purse request", [&] { return scheme.request_purse(bank.key, shape, member.secret, secret); });
    ecash::PurseAnswer answer = known(
        "purse answer", [&] { return must(scheme.sign_purse(bank.key, bank.secret, shape, member.account, request)); });
    ecash::Purse purse = must(scheme.accept_purse(bank.key, shape, member.secret, secret, answer));
};

struct KnownCoin : KnownPurse {
    ecash::OwnCoin make_coin(std::string const& name, std::uint32_t book) {
        auto const session = counting_from<SessionId>(9);
        auto const ticket = member.ticket({session, book}, 1);
        ecash::CoinTerms const terms{.community = charter.id(),
                                     .parameters_version = 1,
                                     .shape = shape,
                                     .index = 7,
                                     .ticket = ticket,
                                     .session = ecash::mark_for(session, ticket),
                                     .date = founding};
        check_known(name + " terms", encode(terms));
        std::optional<ecash::OwnCoin> fresh;
        auto const made = [&]() -> auto const& {
            return fresh ? *fresh : fresh.emplace(scheme.make_coin(bank.key, purse, terms));
        };
        return {{terms, known(name, [&] { return made().coin.body; })},
                known(name + " endorsement", [&] { return made().endorsement; }),
                known(name + " owner", [&] { return made().owner; })};
    }

    ecash::OwnCoin own = make_coin("coin", 1);
    SigningKey buyer = counting_from<SigningKey>(10);
    ecash::Escrow escrow =
        known("escrow", [&] { return scheme.make_escrow(arbiter.escrow_key, own, verifying_key(buyer)); });
};

/// Of more pieces than a claim has to show.
Manifest known_lot(StreamKey const& key, HashKind kind) {
    Manifest lot;
    lot.hash_kind = kind;
    for (std::uint8_t index = 0; index < 45; ++index) {
        Bytes piece(100 + index, index);
        lot.pieces.push_back({PieceIndex{2U * index}, 100U + index, hash_piece(kind, 1, piece), 1});
        transform_piece(key, lot.pieces.back(), piece, piece);
        lot.ciphertext_hashes.push_back(hash_ciphertext(kind, piece));
    }
    return lot;
}

} // namespace

TEST_CASE_METHOD(KnownCommunity, "Known answers: a community") {
    check_known("bank key id", ecash::id_of(bank.key));
    check_known("community id", charter.id());
    check_known("charter digest", charter.digest_at(1));
    check_signature("parameters signature", charter.current());
    check_known("arbiter description", as_bytes(to_text(arbiter)));
    auto const code = counting_from<community::InviteCode>(11);
    check_known("invite link", as_bytes(community::to_link({server.url, charter.id(), code})));
    check_known("invite hash", bank::hash_of_code(code));
    auto const position = community::FeedPosition().after(as_bytes("first")).after(as_bytes("second"));
    check_known("feed position", position.digest);
    check_signature("feed head signature", community::FeedHead{community::FeedName::claims, position, founding});
    check_signature("claims gap signature", community::ClaimsGap{founding});
}

TEST_CASE_METHOD(KnownCommunity, "Known answers: a pass") {
    ecash::Showing const showing{charter.id(), Day{20'000}, PassScope::seller_at_arbiter, counting_from<Digest>(12)};
    auto const day = showing.day;
    auto const request = known("pass request", [&] { return scheme.request_pass(bank.key, day, member.secret); });
    auto const fresh = must(scheme.sign_pass(bank.key, bank.secret, day, member.account, request));
    auto const answer = known("pass answer", [&] { return ecash::PassAnswer(fresh); });
    auto const pass = must(scheme.accept_pass(bank.key, day, member.secret, answer));
    check_known("pass", sha256(pass));
    check_known("pseudonym", scheme.show_pass(bank.key, pass, showing).pseudonym);
    auto const shown = known("shown pass", [&] { return scheme.show_pass(bank.key, pass, showing); });
    must(scheme.check_pass(bank.key, showing, shown.pseudonym, shown.proof));
}

TEST_CASE_METHOD(KnownCommunity, "Known answers: from a phrase to an account") {
    check_known("phrase", as_bytes(phrase));
    check_known("account key", member.account);
    check_known("request key", verifying_key(member.request_key));
    auto const ticket = hash_of<ecash::Ticket>("quid return ticket", member.account);
    check_known("return ticket", ticket);
    CHECK(bank::return_payee(charter.id(), member.account) ==
          ecash::CoinTerms{.community = charter.id(), .ticket = ticket}.payee());
    check_known("order digest", bank::digest_of(bank::PursesRequest{5}));
    check_signature("slip signature", bank::Slip{member.account});
    check_signature("gap signature", ledger::Gap{founding, 2, 18});
    check_signature("replay signature", bank::Replay{});
    check_known("sealed salt", bank::toggle_seal(real_primitives(), counting_from<SigningKey>(200), {}, {}));
    check_known("time to change coins", encode(member.time_to_change_coins()));
    auto const context = bank::JoinRequest{.request_key = verifying_key(member.request_key)}.context(charter.id());
    auto const proof = known("account proof", [&] { return scheme.prove_account(member.secret, context); });
    must(scheme.check_account(member.account, proof, context));
    check_signature("member request signature",
                    FirstReleaseRequest{charter.id(), member.account, bank::PursesRequest{5}});
    check_signature("machine request signature",
                    bank::MemberRequest{charter.id(), member.account, bank::PursesRequest{5}});
}

TEST_CASE_METHOD(KnownCommunity, "Known answers: machines and gifts") {
    auto const& primitives = member.primitives;
    community::Invite link{"https://bank.example:7450", charter.id(), counting_from<community::InviteCode>(7),
                           community::LinkKind::machine};
    auto const second = member.of_machine(bank::MachineNumber{2}, scheme);
    check_known("machine link", as_bytes(to_link(link)));
    check_known("machine removal context", bank::UnlinkMachine::context(charter.id()));
    check_known("machine seed", second.seed);
    check_known("link ticket hash", bank::hash_of_ticket(wallet::ticket_of(primitives, link)));
    check_known("machine parcel",
                Bytes(wallet::seal_parcel(primitives, link, {second.seed, {second.machine, second.secret}})));
    auto const note = known(
        "machine note", [&] { return bank::ParcelReply{wallet::seal_note(second, {.coins = Credits{5}}, scheme)}; });
    CHECK(wallet::open_note(member, {.number = second.machine, .note = note.parcel}).value().coins == Credits{5});

    auto const claim = wallet::claim_for(member, *link.code, {});
    check_known("gift claim", encode(claim));
    check_known("gift ticket", bank::GiftCoins{charter.id(), claim.gift, Credits{5}}.ticket());
    check_known("claim token", wallet::joining_token(member, link));
    check_known("paid invite", bank::hash_of_code(claim.gift));
}

TEST_CASE_METHOD(KnownCommunity, "Known answers: a new phrase, and a phrase that is kept elsewhere") {
    check_known("retirement context", community::retirement_context(charter.id()));
    check_known("move context",
                bank::Move{.next_withdrawal = 5, .withdrawn = ledger::Flow{6}}.context(charter.id(), member.account));

    auto opened = store::Database::in_memory(wallet::schema);
    auto& database = *opened;
    wallet::WalletStore sealed(std::move(opened));
    sealed.save(member.seed);
    sealed.keep_seed_in(wallet::SeedPlace::keyring, {});
    database.execute("UPDATE seed_elsewhere SET witness = ?", known_bytes("seed witness", [&] {
                         return database.find<Bytes>("SELECT witness FROM seed_elsewhere").value();
                     }));
    CHECK(sealed.unlock(member.seed));
}

TEST_CASE_METHOD(KnownPurse, "Known answers: a purse") {
    must(scheme.sign_purse(bank.key, bank.secret, shape, member.account, request));
    check_known("purse", purse);
    check_known("serial", scheme.serial(purse, 7));
    check_known("serial hash", ecash::short_hash(scheme.serial(purse, 7)));
}

TEST_CASE_METHOD(KnownCoin, "Known answers: a coin") {
    must(scheme.check_coin(bank.key, own.coin));
    auto const opened = must(scheme.open_coin(arbiter.escrow_key, {own.coin, own.endorsement}));
    CHECK(opened.serial == scheme.serial(purse, 7));
    check_known("payee", opened.payee);
    check_known("spending tag", opened.tag);

    ecash::ReturnTerms const returned{charter.id(), shape, member.account, opened.serial, founding};
    must(scheme.check_return(bank.key, {returned, known("return proof", [&] {
                                            return scheme.prove_return(bank.key, purse, 7, returned);
                                        })}));
    std::array const revoked{scheme.account_key(counting_from<ecash::AccountSecret>(12))};
    must(scheme.check_unrevoked(own.coin, revoked,
                                known("revocation proof", [&] { return scheme.prove_unrevoked(own, revoked); })));

    auto const release =
        known("release", [&] { return must(scheme.release(secrets.escrow, own.coin, verifying_key(buyer), escrow)); });
    ecash::ReleasedEscrow const released{verifying_key(buyer), escrow, release};
    CHECK(must(scheme.open_coin(arbiter.escrow_key, {own.coin, released})).serial == opened.serial);

    auto const again = make_coin("second coin", 2);
    CHECK(must(scheme.identify(opened, must(scheme.open_coin(arbiter.escrow_key, {again.coin, again.endorsement})))) ==
          member.account);
}

TEST_CASE_METHOD(KnownCoin, "Known answers: a contract of the first release, and its dispute") {
    EncodedSetup const setup{
        encode(ecash::SetupV1{verifying_key(buyer), 1, known_windows, arbiter.barter_key, {{own.coin, escrow, {}}}})};
    auto const seller = counting_from<SigningKey>(13);
    auto const key = counting_from<StreamKey>(14);
    auto const return_key = counting_from<StreamKey>(15);
    auto const goods = known_lot(key, HashKind::v2);
    ContractTerms const contract{id_of(setup),  verifying_key(seller), Credits{4},
                                 founding + 1h, goods.summary(),       known_lot(return_key, HashKind::v1).summary()};
    auto const id = first_release::id_of(contract);
    check_known("setup id", contract.setup);
    check_known("v2 lot root", contract.goods.root);
    check_known("v1 lot root", contract.return_goods->root);
    check_known("contract id", id);

    auto const escrowed =
        known("escrowed key", [&] { return escrow_key(return_key, arbiter.barter_key, return_key_label(id)); });
    CHECK(equal_secrets(must(open_escrowed_key(escrowed, secrets.barter, return_key_label(id))), return_key));
    first_release::OpenClaim const claim{setup, sign(buyer, first_release::Agreement{contract, escrowed}), key};
    check_known("contract signature", claim.agreement.signature);

    auto claims = arbiter::in_memory_store();
    claims->set_first_release_cutoff(contract.deadline);
    arbiter::Arbiter court(std::move(claims), secrets, ecash::make_escrow_keeper(secrets.escrow));
    check_known("claim draw", encode(must(court.answer(founding, sign(seller, claim)))));
    auto const evidence = goods.evidence(44, {1, 2, 3});
    check_signature("open claim signature", claim);
    check_signature("show piece signature", first_release::ShowPiece{id, evidence});
    check_signature("fetch key signature", FetchKey{id});
    check_signature("complaint signature", first_release::Complaint{id, evidence});
    check_signature("collect award signature", first_release::CollectAward{id, evidence});
}

TEST_CASE("Known answers: ciphertext in blocks") {
    check_known("ciphertext hash in blocks", hash_ciphertext(HashKind::v2_in_blocks, Bytes(300'000, 7)));
    check_known("lot root in blocks", known_lot(counting_from<StreamKey>(14), HashKind::v1_in_blocks).summary().root);
}

TEST_CASE_METHOD(KnownCoin, "Known answers: a coin's stub") {
    must(scheme.check_stub(known("coin stub", [&] {
        return ecash::CoinStub{own.coin.terms.shape,
                               {ecash::cl::to_point<ecash::Serial>(ecash::cl::curve().g.pow(2)),
                                {ecash::cl::to_point(ecash::cl::curve().g.pow(3)).bytes},
                                own.coin.terms.payee()},
                               ecash::cl::prove_stub(own.coin.terms, 2, 3)};
    })));
}

TEST_CASE_METHOD(KnownCoin, "Known answers: an offer and its dispute") {
    EncodedSetup const setup{
        encode(ecash::Setup{verifying_key(buyer), 1, known_windows, arbiter.barter_key, {{own.coin, {}}}})};
    auto const seller = counting_from<SigningKey>(13);
    auto const key = counting_from<StreamKey>(14);
    auto const goods = known_lot(key, HashKind::v2);
    ContractTerms const terms{id_of(setup), verifying_key(seller), Credits{4}, founding + 1h, goods.summary()};
    check_known("key label", terms.key_label());
    Contract const contract{
        terms, known("offered key", [&] { return escrow_key(key, arbiter.barter_key, terms.key_label()); })};
    CHECK(equal_secrets(must(open_escrowed_key(contract.key, secrets.barter, terms.key_label())), key));
    auto const id = contract.id();
    check_known("offered contract id", id);
    check_known("claim pass context", claim_pass_context(id));
    check_known("session pass context", session_pass_context(counting_from<SessionId>(9), true));

    ClaimPapers const papers{
        setup, sign(seller, contract), {sign(buyer, Agreement{id}), {encode(ecash::EscrowList{escrow})}}};
    check_known("offer signature", papers.offer.signature);
    check_known("agreement signature", papers.commitment.agreement.signature);
    check_signature("resolve signature", Resolve{papers});
    check_signature("make claim signature", MakeClaim{papers});
    check_signature("confirm signature", Confirm{id});
    check_signature("collect signature", Collect{id});
    check_known("evidence signature", Evidence::sign(real_primitives(), buyer, id, EvidenceKind::complaint,
                                                     goods.hash_kind, goods.evidence(44, {1, 2, 3}))
                                          .header.signature);
}

TEST_CASE_METHOD(KnownCommunity, "Known answers: a row of the ledger") {
    ledger::Row fresh{.community = charter.id(),
                      .number = 1,
                      .time = founding,
                      .granted = Credits{100},
                      .keys = {{ecash::id_of(bank.key), ledger::Flow{50}, ledger::Flow{10}}},
                      .accounts = 1};
    auto const sheet = known("ledger sheet", [&] {
        return ledger::prove_row(fresh, std::array{ledger::Holding{member.account, Credits{60}}}, {}).at(0);
    });
    auto const row = known("ledger row", [&] { return fresh; });
    must(ledger::check_ranges(row, 0, sheet));
    must(ledger::check_sum(row, {sheet.cells}));
    CHECK(ledger::holds(sheet.cells.at(0), member.secret, Credits{60}));
    CHECK(sheet.digest_after({}) == row.sheets);
    check_signature("ledger head signature", row.head());
}

TEST_CASE("Known answers: a session between peers") {
    auto const community = counting_from<CommunityId>(16);
    auto const ours = counting_from<AgreementSecret>(17);
    auto const theirs = counting_from<AgreementSecret>(18);
    check_known("hello frame", p2p::hello_frame({true, p2p::Greeting::from(ours, community)}));
    check_known("chunk header", p2p::chunk_header({OrderId{9}, true}));
    auto sender = must(p2p::Channel::establish(ours, agreement_key(theirs), community));
    auto receiver = must(p2p::Channel::establish(theirs, agreement_key(ours), community));
    check_known("session id", sender.session());
    check_known("metadata pass context", node::sealed_metadata::pass_context(sender));
    for (auto const* const name : {"first sealed frame", "second sealed frame"}) {
        auto const frame = sender.frame(Cancellation{OrderId{9}});
        check_known(name, frame);
        auto const message = must(receiver.open(std::get<p2p::SealedMessage>(must(p2p::parse_frame(frame)))));
        CHECK(std::get<Cancellation>(message).order == OrderId{9});
    }
}

TEST_CASE("Known answers: the libraries' groups, signatures and encryption") {
    using namespace primitives;
    constexpr std::size_t toy_bits = 640;
    auto const label = as_bytes("label");
    auto const curve = zkp::with_hashed_generators(zkp::Group::p256(), 2);
    check_known("hashed generators", curve.id());

    std::optional<ClKeyPair> signer;
    auto const cl = must(ClKey::check(
        known("CL key", [&] { return signer.emplace(generate_cl_key(2, toy_bits)).public_key; }), toy_bits));
    HolderView const messages{Opening{41, 42}, Integer(43)};
    auto const request = known("CL request", [&] { return must(cl.request(messages, label)); });
    must(cl.check_request(public_view(messages), request.proof, label));
    auto const answer = known("CL answer", [&] {
        return must(cl.sign(signer.value().secret_key, public_view(messages), request.proof, label));
    });
    auto const signature = must(cl.accept(messages, request, answer, label));
    must(cl.verify(public_view(messages),
                   known("CL showing", [&] { return must(cl.show(signature, messages, label)); }), label));

    std::optional<CsKeyPair> reader;
    auto const cs = must(CsKey::load(
        known("CS key", [&] { return reader.emplace(generate_cs_key(2, toy_bits)).public_key; }), curve, toy_bits));
    auto const secret = known("CS secret", [&] { return reader.value().secret_key; });
    std::vector<Integer> const plain{44, 45};
    auto const sealed = known("CS ciphertext", [&] { return must(cs.encrypt(plain, label)); });
    must(cs.verify(sealed, must(cs.commit(plain)), label));
    CHECK((must(cs.decrypt(secret, sealed.ciphertext, label)) == plain));
}

} // namespace quid::test
