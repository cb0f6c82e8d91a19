#include "quid/cashlib/arbiter/arbiter.hpp"
#include "quid/cashlib/arbiter/store.hpp"
#include "quid/cashlib/bank/ledger_source.hpp"
#include "quid/cashlib/bank/messages.hpp"
#include "quid/cashlib/bank/parameters_source.hpp"
#include "quid/cashlib/bank/store.hpp"
#include "quid/cashlib/ledger/auditor.hpp"
#include "quid/p2p/trader/channel.hpp"
#include "quid/tests/cash_fixtures/economy.hpp"
#include "quid/tests/fuzz/targets/targets.hpp"
#include "quid/tests/support/disputed_trade.hpp"

namespace quid::test {
namespace {

/// Decodes, and insists that the value has no other encoding.
template <class T>
bool is_canonical(ByteView input) {
    auto const value = decode<T>(input);
    if (value && !std::ranges::equal(encode(*value), input)) {
        throw std::logic_error("a value has two encodings");
    }
    return value.has_value();
}

/// A real community in the middle of a purchase, with what its buyer and the bank have said to each other.
struct Scene {
    Scene() {
        buyer.intercept = seller.intercept = [this](ByteView request) {
            requests.push_back(to_bytes(request));
            return replies.emplace_back(economy.bank->answer(economy.now, request));
        };
        or_throw(buyer->join(economy.now, economy.invite(20)));
        buyer.settle();
        economy.pay(buyer, seller, 1);
        seller.settle();
        offer = economy.offer(buyer, seller, 1);
    }

    Economy economy;
    Purser& seller = economy.add_member(0);
    Purser& buyer = economy.add_wallet();
    OfferedSetup offer;
    std::vector<Bytes> requests;
    std::vector<Bytes> replies;
};

FuzzTarget frame_target() {
    auto chunk = p2p::chunk_header({OrderId{1}, true});
    chunk.resize(40);
    return {{p2p::hello_frame({true, p2p::Greeting::from({}, {})}), chunk, Bytes(40, 1)},
            [](ByteView input) { return p2p::parse_frame(input).has_value(); }};
}

FuzzTarget message_target() {
    FuzzTarget target{{}, is_canonical<Message>};
    for (auto const& message :
         {Message(Terms{Price::standard}), Message(Tickets()), Message(Pledge()),
          Message(Order{.pieces = {PieceIndex{1}}, .funding = Funding()}), Message(Acceptance()), Message(Refusal()),
          Message(Offer{{}, {{{.return_goods = LotSummary()}}}}), Message(Commitment{{{{}, EscrowedKey()}}}),
          Message(Reveal()), Message(Payment()), Message(Introduction())}) {
        target.samples.push_back(encode(message));
    }
    return target;
}

FuzzTarget record_target() {
    ReceivedLot const lot{{}, {{HashKind::v2, {PieceFacts()}}, {Digest()}}, StreamKey()};
    return {{encode(ExchangeRecord(PurchaseRecord{.goods = lot})),
             encode(ExchangeRecord(SaleRecord{.commitment = Commitment(), .return_goods = lot})),
             encode(ExchangeRecord(PurchaseRecord::upgrade({.goods = lot})))},
            is_canonical<ExchangeRecord>};
}

FuzzTarget bank_request_target() {
    auto const scene = std::make_shared<Scene>();
    scene->economy.bank->close_period(scene->economy.now);
    scene->requests.push_back(encode(bank::Request(bank::RowRequest{1})));
    scene->requests.push_back(encode(bank::Request(bank::SheetsRequest{1, 0})));
    return {scene->requests, [scene](ByteView input) {
                auto const reply =
                    or_throw(decode<bank::Reply>(scene->economy.bank->answer(scene->economy.now, input)));
                if (!scene->economy.bank->audit().is_balanced()) {
                    throw std::logic_error("a request unbalanced the books");
                }
                return !std::holds_alternative<bank::Refusal>(reply);
            }};
}

/// The wallet gets the input wherever it expects a reply of that kind, and the truth elsewhere.
FuzzTarget bank_reply_target() {
    auto const scene = std::make_shared<Scene>();
    return {scene->replies, [scene](ByteView input) {
                scene->buyer.intercept = [&](ByteView request) {
                    auto truth = scene->economy.bank->answer(scene->economy.now, request);
                    return input.size() > 1 && input[1] == truth[1] ? to_bytes(input) : truth;
                };
                scene->buyer->refresh();
                scene->buyer->maintain(scene->economy.now);
                return is_canonical<bank::Reply>(input);
            }};
}

/// An auditor gets the input in place of the bank's reply of that kind.
FuzzTarget ledger_target() {
    auto const scene = std::make_shared<Scene>();
    auto& economy = scene->economy;
    economy.bank->close_period(economy.now);
    community::Charter charter(economy.bank->parameters().id());
    or_throw(charter.add(or_throw(bank::BankStore::open(economy.bank_file))->parameters_after(0, 1).at(0)));
    auto const truth = [scene](bank::Request const& request) {
        return scene->economy.bank->answer(scene->economy.now, encode(request));
    };
    auto const sheets = truth(bank::SheetsRequest{1, 0});
    return {{truth(bank::RowRequest{1}), sheets}, [=](ByteView input) {
                ledger::Auditor auditor(bank::ledger_source([&](bank::Request const& request) {
                                            auto const reply = truth(request);
                                            return decode<bank::Reply>(
                                                input.size() > 1 && input[1] == reply[1] ? input : ByteView(reply));
                                        }),
                                        charter);
                bool const passes = auditor.advance().value_or(false);
                if (passes && input.size() > 1 && input[1] == sheets[1] && !std::ranges::equal(input, sheets)) {
                    throw std::logic_error("a changed sheet passed");
                }
                return passes;
            }};
}

FuzzTarget pass_target() {
    auto const scene = std::make_shared<Scene>();
    auto const genuine = encode(or_throw(scene->buyer->show_pass(scene->economy.now, PassScope::peer, {}, {})));
    return {{genuine}, [scene, genuine](ByteView input) {
                bool const passes = is_canonical<ShownPass>(input) &&
                                    scene->seller->check_pass(scene->economy.now, *decode<ShownPass>(input), {});
                if (passes && !std::ranges::equal(input, genuine)) {
                    throw std::logic_error("a changed pass was taken");
                }
                return passes;
            }};
}

FuzzTarget ticket_book_target() {
    auto const scene = std::make_shared<Scene>();
    return {{scene->offer.book.bytes}, [scene](ByteView input) {
                auto const setup = scene->buyer->make_setup(scene->economy.now, {}, {to_bytes(input)}, Credits{}, {});
                if (setup) {
                    scene->buyer->close_setup(scene->economy.now, setup->facts.id);
                }
                return setup.has_value();
            }};
}

FuzzTarget setup_target() {
    auto const scene = std::make_shared<Scene>();
    return {{scene->offer.setup.encoded.bytes}, [scene](ByteView input) {
                EncodedSetup const setup{to_bytes(input)};
                std::ignore = scene->economy.keeper->release(setup, scene->offer.setup.escrows);
                bool const passes = scene->seller->check_setup(setup, scene->offer.id, scene->offer.book).has_value();
                if (passes && setup.bytes.size() > 1000 && setup.bytes != scene->offer.setup.encoded.bytes) {
                    throw std::logic_error("a changed coin passed");
                }
                return passes;
            }};
}

FuzzTarget payment_target() {
    auto const scene = std::make_shared<Scene>();
    auto const& offer = scene->offer;
    scene->economy.sign_contract(scene->buyer, offer);
    return {{to_bytes(or_throw(scene->buyer->spend(scene->economy.now, offer.setup.facts.id))),
             encode(scene->economy.award(offer)), offer.setup.escrows.bytes},
            [scene, &offer](ByteView input) {
                auto const receives = [&](std::variant<Endorsements, Award> const& payment) {
                    return scene->seller->receive(scene->economy.now, offer.setup.encoded, offer.id, payment, {})
                        .has_value();
                };
                auto const award = decode<Award>(input);
                return receives(Endorsements{{input.begin(), input.end()}}) || (award && receives(*award)) ||
                       scene->seller->check_escrows(offer.setup.encoded, {to_bytes(input)});
            }};
}

/// A party can sign whatever it likes, so its requests are signed again, and mutations get past the signature.
void sign_as_party(DisputeRequest& request, DisputedTrade const& trade) {
    if (auto* const resolve = std::get_if<Signed<Resolve>>(&request)) {
        *resolve = sign(trade.setup.signing_key, resolve->value);
    } else if (auto* const claim = std::get_if<Signed<MakeClaim>>(&request)) {
        *claim = sign(trade.seller, claim->value);
    } else if (auto* const evidence = std::get_if<Evidence>(&request)) {
        auto const& header = evidence->header.value;
        evidence->header =
            sign(header.kind == EvidenceKind::complaint ? trade.setup.signing_key : trade.seller, header);
    } else if (auto* const opening = std::get_if<Signed<first_release::OpenClaim>>(&request)) {
        *opening = sign(trade.seller, opening->value);
    }
}

FuzzTarget dispute_target() {
    auto const scene = std::make_shared<Scene>();
    auto& economy = scene->economy;
    auto const trade = std::make_shared<DisputedTrade const>(
        scene->offer.setup, economy.now + economy.settings.windows.claim, EncryptedLot(3, {2}));
    auto const claim = trade->claim(trade->pass(*scene->seller, economy.now, PassScope::seller_at_arbiter));
    auto const resolve = trade->resolve(trade->pass(*scene->buyer, economy.now, PassScope::buyer_at_arbiter));
    auto claims = arbiter::in_memory_store();
    claims->set_first_release_cutoff(economy.now + arbiter::first_release_grace);
    auto const judge = std::make_shared<arbiter::Arbiter>(std::move(claims), economy.arbiter_secrets, economy.keeper,
                                                          bank::parameters_source(*economy.bank));
    FuzzTarget target{{}, [scene, judge, trade](ByteView input) {
                          std::ignore = is_canonical<DisputeAnswer>(input);
                          auto request = decode<DisputeRequest>(input);
                          if (request) {
                              sign_as_party(*request, *trade);
                          }
                          return request && judge->answer(scene->economy.now, *request);
                      }};
    for (auto const& request : std::vector<DisputeRequest>{claim, trade->show(0), resolve, trade->fetch(),
                                                           trade->collect(), trade->complain(2), trade->confirm()}) {
        target.samples.push_back(encode(request));
    }
    return target;
}

} // namespace

FuzzTargets money_fuzz_targets() {
    return {{"peer-frame", frame_target},
            {"peer-message", message_target},
            {"exchange-record", record_target},
            {"bank-request", bank_request_target},
            {"bank-reply", bank_reply_target},
            {"ledger", ledger_target},
            {"ticket-book", ticket_book_target},
            {"setup", setup_target},
            {"payment", payment_target},
            {"dispute", dispute_target},
            {"pass", pass_target}};
}

} // namespace quid::test
