#include "quid/daemon/node/inspection.hpp"

#include "quid/p2p/plugin/paid_mark.hpp"
#include "quid/p2p/plugin/piece_facts.hpp"

#include <libtorrent/torrent_info.hpp>

namespace quid::node {
namespace {

std::vector<bool> pieces_of_wanted_files(lt::torrent_info const& info, std::span<FileChoice const> files) {
    std::vector<bool> pieces(info.num_pieces());
    std::size_t place = 0;
    for (lt::file_index_t const file : real_files(info)) {
        auto const start = info.files().file_offset(file);
        auto const size = info.files().file_size(file);
        if (size > 0 && (place >= files.size() || files[place].wanted)) {
            std::fill(pieces.begin() + start / info.piece_length(),
                      pieces.begin() + (start + size - 1) / info.piece_length() + 1, true);
        }
        ++place;
    }
    return pieces;
}

api::Cost priced(std::int64_t bytes, std::size_t pieces, std::optional<p2p::PaidMark> const& inner,
                 p2p::TorrentTerms terms) {
    api::Cost cost{.bytes = bytes};
    auto const mark = combined(inner, terms.outer_mark);
    auto const stance = p2p::stance_of(terms, mark);
    if (stance.mode == p2p::TradeMode::paid) {
        // What this daemon asks says nothing of what others do, unless the torrent names no price.
        auto const price = terms.listed ? at_standard(terms.listed->price, terms.standard_price)
                           : mark       ? at_standard(mark->price, terms.standard_price)
                                        : *stance.price;
        cost.price = count(price);
        cost.cost = count(cost_of(cost.bytes, price));
    }
    terms.budget.reset();
    auto const budget = [&] { return count(p2p::budget_of(terms, stance.mode, terms.budgeted(bytes), pieces)); };
    cost.budget = budget();
    terms.default_budget_cap.reset();
    if (auto const uncapped = budget(); uncapped > cost.budget) {
        cost.uncapped_budget = uncapped;
    }
    return cost;
}

} // namespace

api::Inspection inspect(Source const& source, Price standard_price) {
    auto const& record = source.record;
    auto const& info = source.info;
    auto const hash = record.hashes.names().front();
    auto const given_name = info ? info->name() : record.link_name.empty() ? hash : record.link_name;
    auto const name = record.placement.name.empty() ? given_name : record.placement.name;
    auto const mark = combined(info ? p2p::read_paid_mark(*info) : std::nullopt, record.outer_mark);
    auto const outer = info && mark ? p2p::OuterMark{mark->community, mark->price} : record.outer_mark;
    api::Inspection found{.name = name,
                          .size = info ? real_size(*info) : 0,
                          .hash = hash,
                          .hash_v2 = to_hex(record.hashes.v2),
                          .magnet = magnet_link(record, name, outer)};
    std::ranges::transform(record.trackers, std::back_inserter(found.trackers), &Tracker::url);
    if (!info) {
        if (mark) {
            found.link_terms = {to_hex(mark->community), count(at_standard(mark->price, standard_price))};
        }
        return found;
    }
    auto files = info->files();
    for (auto const& [index, path] : record.placement.renamed) {
        files.rename_file(lt::file_index_t(index), path);
    }
    for (lt::file_index_t const file : real_files(*info)) {
        found.files.push_back({files.file_path(file), files.file_size(file)});
    }
    found.facts = api::MetainfoFacts{.pieces = info->num_pieces(),
                                     .piece_size = info->piece_length(),
                                     .is_private = info->priv(),
                                     .comment = source.imprint.comment,
                                     .paid = mark.has_value()};
    if (mark) {
        found.facts->sale = {
            to_hex(mark->community), count(at_standard(mark->price, standard_price)),
            cost_to_finish(*info, {}, {}, {.outer_mark = outer, .standard_price = standard_price}).cost};
    }
    return found;
}

api::Cost cost_to_finish(lt::torrent_info const& info, std::span<FileChoice const> files,
                         lt::typed_bitfield<lt::piece_index_t> const& held, p2p::TorrentTerms terms) {
    auto const wanted = pieces_of_wanted_files(info, files);
    auto const lengths = p2p::piece_lengths(info);
    std::int64_t bytes = 0;
    std::size_t pieces = 0;
    for (int piece = 0; piece < info.num_pieces(); ++piece) {
        if (wanted[piece] && (held.empty() || !held[lt::piece_index_t(piece)])) {
            bytes += lengths[piece];
            ++pieces;
        }
    }
    return priced(bytes, pieces, p2p::read_paid_mark(info), std::move(terms));
}

api::Cost cost_of_link(std::int64_t size, p2p::TorrentTerms terms) {
    return priced(size, p2p::most_pieces_in(size), std::nullopt, std::move(terms));
}

} // namespace quid::node
