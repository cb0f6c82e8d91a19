#include "quid/cashlib/exchange/supplying.hpp"
#include "quid/tests/bazaar/bazaar.hpp"

namespace quid::test {

Trader::Trader(Bazaar& bazaar, Purser& purser, std::string trader_name)
    : SeededNotary(bazaar.economy.scheme), wallet(purser), name(std::move(trader_name)), pieces(bazaar.piece_count()),
      bazaar_(bazaar) {}

Trader::~Trader() = default;

Trader& Trader::holding(std::size_t first, std::size_t end) {
    pieces.set(first, end - first, true);
    return *this;
}

Trader& Trader::seeding() {
    return holding(0, pieces.size()).start();
}

Trader& Trader::start() {
    store_ = or_throw(p2p::TradeStore::open(bazaar_.economy.folder / (name + ".db")));
    auto records = store_->records();
    std::erase_if(spools, [&](auto const& spool) {
        return std::ranges::none_of(records, [&](ExchangeRecord const& record) {
            return received_lot_of(record) && received_lot_of(record)->spool == spool.first;
        });
    });
    market_.emplace(p2p::MarketParts{*this, *wallet, *this, *this, *this, *this, *this, tied_up_cap, sold_cap,
                                     transit_allowance, quota});
    auto const date = bazaar_.now() + clock_error;
    market_->set_date(bazaar_.now(), date);
    market_->resume(bazaar_.now(), std::move(records), store_->spent_on(date), store_->conducts(date));
    wallet->refresh();
    maintain_wallet();
    open_torrent();
    return *this;
}

void Trader::remove_torrent(p2p::PaidPieces paid) {
    market_->forget(bazaar_.now(), {});
    cut_connections();
    store_->forget({}, paid);
}

void Trader::open_torrent() {
    swarm().close(bazaar_.now());
    cut_connections();
    p2p::Picker picker(std::vector(pieces.size(), bazaar_.facts_.front().length), bazaar_.random());
    p2p::for_each_piece(pieces, [&](PieceIndex piece) { picker.mark_had(piece); });
    swarm().tally() = tally();
    swarm().paid() = store_->paid_record({});
    swarm().set_terms(terms, std::nullopt);
    swarm().open("a torrent", std::move(picker), *this);
}

void Trader::cut_connections() {
    for (auto& pipe : bazaar_.pipes) {
        if (&pipe.from == this) {
            pipe.is_open = false;
            pipe.peer = nullptr;
        }
    }
}

void Trader::crash() {
    cut_connections();
    lanes_.clear();
    tasks_.clear();
    lagging_save_ = nullptr;
    market_.reset();
    store_.reset();
    wallet.restart();
}

void Trader::set_terms(p2p::TorrentTerms const& changed) {
    terms = changed;
    swarm().set_terms(terms, std::nullopt);
}

p2p::Swarm& Trader::swarm() {
    return market_->swarm({});
}

Tally Trader::tally() {
    return store_->tally({});
}

Pseudonym Trader::pseudonym() {
    return or_throw(wallet->show_pass(bazaar_.now() + clock_error, PassScope::peer, {}, std::nullopt)).pseudonym;
}

std::size_t Trader::told(std::string_view words) const {
    return std::ranges::count_if(news, [&](auto const& event) { return event.text.find(words) != std::string::npos; });
}

void Trader::entered(TorrentId const& /*torrent*/, ContractId const& /*contract*/, std::string_view state) {
    states.emplace_back(state);
}

void Trader::tell(Instant now, TorrentId const& /*torrent*/, Gravity gravity, std::string const& text) {
    news.push_back({now, text, gravity == Gravity::warning});
}

void Trader::tick() {
    if (is_running() && !is_frozen) {
        catch_up_journal();
        market_->set_date(bazaar_.now(), bazaar_.now() + clock_error);
        maintain_wallet();
        market_->tick(bazaar_.now());
    }
}

void Trader::maintain_wallet() {
    auto const date = bazaar_.now() + clock_error;
    while (wallet->maintain(date) <= date) {
    }
    market_->funds_changed();
}

void Trader::catch_up_journal() {
    if (auto const save = std::exchange(lagging_save_, nullptr)) {
        save();
    }
}

void Trader::boundary(Boundary kind) {
    if (on_boundary) {
        on_boundary(kind);
    }
    if (kind != Boundary::after_send && ++boundaries == crash_at) {
        throw Crash();
    }
}

void Trader::submit(Lane lane, std::function<Completion()> job) {
    lanes_[lane].emplace_back([this, lane, job = std::move(job)] {
        auto const coins = [&] {
            return lane == Lane::store || lane == Lane::proofs ? wallet->standing() : Standing();
        };
        auto const before = coins();
        tasks_.emplace_back([this, completion = job()] { completion(bazaar_.now()); });
        auto const after = coins();
        if (std::tie(before.promised, before.undeposited) != std::tie(after.promised, after.undeposited)) {
            boundary(Boundary::after_coins_moved);
        }
    });
}

void Trader::before_store() {
    boundary(Boundary::before_store);
    catch_up_journal();
    if (on_store) {
        on_store();
    }
    if (++stores == disk_full_at) {
        disk_full_until_ = bazaar_.now() + std::chrono::seconds(10);
    }
    if (bazaar_.now() < disk_full_until_) {
        throw Failure({"database or disk is full", ErrorKind::try_again});
    }
}

void Trader::save(ContractId const& id, ExchangeRecord const& record, std::optional<Outcome> const& outcome) {
    before_store();
    lagging_save_ = [this, id, record, outcome] { store_->save(id, record, outcome); };
    if (!journal_lags) {
        catch_up_journal();
    }
    note_unsigned_barter(id, record);
    if (on_record) {
        on_record(record);
    }
    boundary(Boundary::after_store);
}

void Trader::note_unsigned_barter(ContractId const& id, ExchangeRecord const& record) {
    auto const* const sale = std::get_if<SaleRecord>(&record);
    if (sale == nullptr || !sale->return_goods || sale->is_signed()) {
        return;
    }
    auto const offered = barters_offered_.try_emplace(id, bazaar_.now()).first->second;
    if (sale->return_goods->key && bazaar_.now() >= offered + signature_patience) {
        late_barters[id] = sale->return_goods->manifest.indices();
    }
}

void Trader::erase(ContractId const& id, std::optional<Outcome> const& outcome) {
    before_store();
    store_->erase(id, outcome);
    boundary(Boundary::after_store);
}

void Trader::reserve(std::int64_t bytes, Then<SpoolId> then) {
    auto allocate = [this, bytes] {
        SpoolId const spool{++spools_made_};
        spools[spool].resize(bazaar_.is_hollow() ? 0 : bytes);
        return Result<SpoolId>(spool);
    };
    run(Lane::bulk, allocate, std::move(then));
}

void Trader::verify(ReceivedLot const& lot, Then<> then) {
    run(
        Lane::bulk,
        [this, lot] { return bazaar_.is_hollow() ? Result<>() : check_ciphertext(lot.manifest, spools.at(lot.spool)); },
        std::move(then));
}

void Trader::inspect(ReceivedLot const& lot, StreamKey const& key, Then<std::optional<PieceEvidence>> then) {
    run(
        Lane::bulk,
        [this, lot, key] {
            return bazaar_.is_hollow() ? std::optional<PieceEvidence>()
                                       : find_wrong_piece(lot.manifest, spools.at(lot.spool), key);
        },
        std::move(then));
}

void Trader::deliver(TorrentId const& /*torrent*/, ReceivedLot const& lot, Then<> then) {
    auto write = [this, lot, then = std::move(then)](Instant now, Result<> const&) {
        ByteView ciphertext = spools.at(lot.spool);
        for (auto const& piece : lot.manifest.pieces) {
            if (bazaar_.is_hollow()) {
                gain(piece.index);
                continue;
            }
            Bytes plaintext(piece.length);
            transform_piece(*lot.key, piece, ciphertext.first(piece.length), plaintext);
            if (!std::ranges::equal(plaintext, bazaar_.piece(piece.index))) {
                throw std::logic_error("a wrong piece was delivered");
            }
            ciphertext = ciphertext.subspan(piece.length);
            gain(piece.index);
        }
        if (on_delivery) {
            on_delivery(lot);
        }
        boundary(Boundary::after_delivery);
        then(now, {});
    };
    run(Lane::bulk, [] { return Result<>(); }, std::move(write));
}

void Trader::gain(PieceIndex piece) {
    pieces.set(position(piece));
    swarm().edit_picker().mark_had(piece);
    for (auto& pipe : bazaar_.pipes) {
        // With hollow pieces, these notes would be most of the events.
        if (&pipe.from == this && pipe.is_open && !(bazaar_.is_hollow() && pipe.to.is_complete())) {
            pipe.in_flight.emplace_back([&pipe, piece] { pipe.to.swarm().add_piece(*pipe.back->peer, piece); });
        }
    }
}

Bytes Trader::encrypt(PieceFacts const& piece, StreamKey const& key) const {
    auto bytes = to_bytes(bazaar_.piece(piece.index));
    if (spoils && spoils(piece.index)) {
        bytes.back() ^= 1U;
    }
    transform_piece(key, piece, bytes, bytes);
    return bytes;
}

void Trader::testify(TorrentId const& /*torrent*/, Manifest const& lot, StreamKey const& key, std::size_t position,
                     Then<PieceEvidence> then) {
    auto prove = [this, lot, key, position] {
        return Result<PieceEvidence>(lot.evidence(position, encrypt(lot.pieces.at(position), key)));
    };
    run(Lane::bulk, prove, std::move(then));
}

Result<DisputeAnswer> Trader::ask(DisputeRequest const& request) {
    if (bazaar_.economy.arbiter_down || (filter_requests && !filter_requests(request))) {
        return fail_for_now("cannot reach the arbiter");
    }
    if (bazaar_.arbiter_error) {
        return tl::unexpected(*bazaar_.arbiter_error);
    }
    auto answer = courier ? courier(request) : bazaar_.ask_arbiter(request);
    boundary(Boundary::after_request);
    if (bazaar_.loses_arbiter_reply && bazaar_.loses_arbiter_reply()) {
        return fail_for_now("the reply was lost");
    }
    return answer;
}

EscrowedKey Trader::escrow(StreamKey const& key, AgreementKey const& arbiter, EscrowLabel const& label) {
    auto escrowed = Notary::escrow(key, arbiter, label);
    if (spoils_escrow) {
        spoils_escrow(escrowed);
    }
    return escrowed;
}

LotContents Trader::describe(PieceList const& list) const {
    LotContents lot{bazaar_.options_.hash_kind};
    for (auto const piece : list) {
        lot.pieces.push_back(bazaar_.facts_.at(position(piece)));
    }
    return lot;
}

void Trader::wake() {
    tasks_.emplace_back([this] { market_->advance(bazaar_.now()); });
}

void Trader::remember(p2p::Conduct const& conduct) {
    store_->remember(conduct);
    if (conduct.offences > 0) {
        bans.try_emplace(conduct.member, conduct.reason);
    }
}

void Pipe::send(Message const& message) {
    auto changed = message;
    from.boundary(Boundary::before_send);
    if (!from.filter_messages || from.filter_messages(changed)) {
        inject(changed);
        from.boundary(Boundary::after_send);
    }
}

void Pipe::inject(Message const& message) {
    if (is_open) {
        in_flight.emplace_back([this, bytes = encode(message)] {
            to.swarm().take(to.bazaar_.now(), *back->peer, or_throw(decode<Message>(bytes)));
        });
    }
}

void Pipe::send_lot(LotId id, LotContents const& contents, StreamKey const& key, Then<Manifest> then) {
    auto transmit = [this, id, contents, key, then = std::move(then)](Instant now, Result<> const&) {
        if (!is_open || swallows_lots) {
            return;
        }
        if (from.has_rotted && std::ranges::any_of(contents.indices(), from.has_rotted)) {
            return then(now, fail("a piece is damaged on the disk"));
        }
        Manifest manifest{contents};
        if (from.bazaar_.is_hollow()) {
            manifest.ciphertext_hashes.resize(contents.pieces.size());
            hollow_lots_.push_back({id, manifest, then, contents.bytes()});
            return carry({});
        }
        Bytes ciphertext;
        for (auto const& piece : contents.pieces) {
            auto const encrypted = from.encrypt(piece, key);
            manifest.ciphertext_hashes.push_back(hash_ciphertext(contents.hash_kind, encrypted));
            ciphertext.insert(ciphertext.end(), encrypted.begin(), encrypted.end());
        }
        traffic_.sent += std::ssize(ciphertext);
        if (garbles_lots) {
            garbles_lots(ciphertext);
        }
        in_flight.emplace_back([this, id, ciphertext] { back->lot_arrived(id, ciphertext); });
        then(now, manifest);
    };
    from.run(Lane::bulk, [] { return Result<>(); }, std::move(transmit));
}

void Pipe::stop_sending(LotId id) {
    std::erase_if(hollow_lots_, [&](HollowLot const& lot) { return lot.id == id; });
}

void Pipe::carry(Duration time) {
    auto room = bytes_per_second ? *bytes_per_second * time.count() / 1000 : max_piece_bytes;
    while (is_open && peer != nullptr && room > 0 && !hollow_lots_.empty()) {
        auto const bytes = std::min(room, hollow_lots_.front().bytes_left);
        room -= bytes;
        traffic_.sent += bytes;
        back->traffic_.received += bytes;
        to.ciphertext_received += bytes;
        hollow_lots_.front().bytes_left -= bytes;
        if (auto const lot = hollow_lots_.front(); lot.bytes_left == 0) {
            hollow_lots_.pop_front();
            in_flight.emplace_back([this, lot] {
                if (auto const awaited = back->expected_.extract(lot.id)) {
                    awaited.mapped().then(to.bazaar_.now(), lot.manifest);
                }
            });
            from.tasks_.emplace_back([this, lot] { lot.then(from.bazaar_.now(), lot.manifest); });
        }
    }
}

void Pipe::receive_lot(LotId id, LotContents const& contents, SpoolId spool, Then<Manifest> then) {
    expected_[id] = {contents, spool, std::move(then)};
}

void Pipe::lot_arrived(LotId id, Bytes const& ciphertext) {
    from.ciphertext_received += std::ssize(ciphertext);
    auto lot = expected_.extract(id);
    if (!lot) {
        return;
    }
    traffic_.received += std::ssize(ciphertext);
    auto const& [contents, spool, then] = lot.mapped();
    std::ranges::copy(ciphertext, from.spools.at(spool).begin());
    Manifest manifest{contents};
    ByteView rest = ciphertext;
    for (auto const& piece : contents.pieces) {
        manifest.ciphertext_hashes.push_back(hash_ciphertext(manifest.hash_kind, rest.first(piece.length)));
        rest = rest.subspan(piece.length);
    }
    from.run(
        Lane::bulk, [manifest] { return Result<Manifest>(manifest); },
        [this, hashed = then](Instant now, Result<Manifest> result) {
            if (is_open) {
                hashed(now, std::move(result));
            }
        });
}

} // namespace quid::test
