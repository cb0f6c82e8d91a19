#include "quid/cashlib/bank/ledger_source.hpp"

namespace quid::bank {
namespace {

class AskedLedger final : public ledger::Source {
public:
    explicit AskedLedger(Ask ask) : ask_(std::move(ask)) {}

    Result<ledger::RowReply> row(std::uint32_t number) override { return fetch<RowReply>(RowRequest{number}); }
    Result<std::vector<ledger::Sheet>> sheets(std::uint32_t row, std::uint32_t first) override {
        return fetch<SheetsPage>(SheetsRequest{row, first});
    }
    Result<std::vector<Signed<community::Parameters>>> parameters_after(std::uint32_t version) override {
        return fetch<ParametersPage>(ParametersRequest{version});
    }
    Result<community::FeedPage> feed_after(community::FeedName feed, std::uint64_t length) override {
        return fetch<community::FeedPage>(community::FeedRequest{feed, length});
    }

private:
    template <class Expected>
    Result<Expected> fetch(Request const& request) {
        auto reply = ask_(request);
        if (auto* const expected = reply ? std::get_if<Expected>(&*reply) : nullptr) {
            return std::move(*expected);
        }
        if (!reply && !reply.error().is_verdict()) {
            return tl::unexpected(reply.error());
        }
        return fail_for_now("{}", reply ? "the bank does not show its ledger" : reply.error().message);
    }

    Ask ask_;
};

} // namespace

std::unique_ptr<ledger::Source> ledger_source(Ask ask) {
    return std::make_unique<AskedLedger>(std::move(ask));
}

} // namespace quid::bank
