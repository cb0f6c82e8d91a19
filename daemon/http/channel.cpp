#include "quid/daemon/http/channel.hpp"

#include "quid/base/files.hpp"
#include "quid/base/text.hpp"

#include <netdb.h>
#include <openssl/x509.h>

namespace quid::http {
namespace {

/// Servers close idle connections. One that is reused well before then is not closed under a request.
constexpr auto longest_idle = std::chrono::seconds(15);
/// A channel outlives its connection by this long for the sake of its TLS session.
constexpr std::chrono::seconds session_lifetime = std::chrono::hours(1);
/// Tor builds a circuit before it answers.
constexpr Duration time_for_circuit = std::chrono::seconds(60);
constexpr std::size_t longest_answer_head = 64 << 10;
constexpr long transfer_buffer_size = 128 << 10;

CURLM* new_multi_handle() {
    static CURLcode const started = curl_global_init(CURL_GLOBAL_DEFAULT);
    return started == CURLE_OK ? curl_multi_init() : nullptr;
}

std::string first_line_of(std::string const& text) {
    return text.substr(0, text.find_first_of("\r\n"));
}

std::string numeric_host(curl_sockaddr const& address) {
    std::array<char, NI_MAXHOST> text{};
    getnameinfo(&address.addr, address.addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
    return text.data();
}

} // namespace

/// One request and its answer.
class Channel::Transfer {
public:
    Transfer(Channel& channel, Url const& url, Visit const* visit)
        : channel_(channel), easy_(channel.easy_.get()), url_(url), visit_(visit),
          proxy_(channel.route_.proxy && !is_loopback(url.endpoint.host) ? &*channel.route_.proxy : nullptr),
          max_body_(visit != nullptr ? visit->max_body : channel.options_.max_body) {}
    Transfer(Transfer const&) = delete;
    Transfer& operator=(Transfer const&) = delete;
    ~Transfer() {
        curl_multi_remove_handle(channel_.multi_.get(), easy_);
        curl_easy_reset(easy_); // the connection and the cookies stay
    }

    Result<Response> run(Request const& request) {
        QUID_CHECK(check_route());
        set_route();
        set_trust();
        set_request(request);
        set_callbacks();
        if (visit_ != nullptr) {
            set_visit();
        }
        QUID_CHECK(std::move(verdict_));
        verdict_ = {};
        QUID_TRY(code, perform());
        if (code != CURLE_OK) {
            QUID_CHECK(std::move(verdict_));
            return explain(code);
        }
        response_.status = static_cast<int>(info<long>(CURLINFO_RESPONSE_CODE));
        if (proxy_ != nullptr && response_.status == 407) {
            return proxy_failure("it refuses the user or password");
        }
        auto const* const address = info<char const*>(CURLINFO_PRIMARY_IP);
        channel_.was_local_ = proxy_ == nullptr && address != nullptr && is_this_machine(address);
        return std::move(response_);
    }

private:
    using Clock = std::chrono::steady_clock;

    /// A request must not leave without an option that guards it.
    template <class Value>
    void set(CURLoption option, Value value) {
        if (auto const code = curl_easy_setopt(easy_, option, value); code != CURLE_OK) {
            verdict_ = fail("libcurl refuses option {}: {}", static_cast<int>(option), curl_easy_strerror(code));
        }
    }
    void set(CURLoption option, std::string const& text) { set(option, text.c_str()); }

    template <class Value>
    [[nodiscard]] Value info(CURLINFO what) const {
        Value value{};
        curl_easy_getinfo(easy_, what, &value);
        return value;
    }

    [[nodiscard]] std::string const& first_hop() const {
        return proxy_ != nullptr ? proxy_->endpoint.host : url_.endpoint.host;
    }
    [[nodiscard]] std::string interface() const { return is_loopback(first_hop()) ? "" : channel_.route_.interface; }
    [[nodiscard]] bool shuns(std::string const& host) const {
        return visit_ != nullptr && !visit_->may_be_local && is_this_machine(host);
    }
    [[nodiscard]] static tl::unexpected<Error> shunned() { return fail("a site may not lead to this machine"); }

    [[nodiscard]] Result<> check_route() const {
        if (channel_.route_.loopback_only && !is_loopback(url_.endpoint.host)) {
            return fail("an isolated daemon reaches only loopback");
        }
        if (shuns(url_.endpoint.host)) {
            return shunned();
        }
        if (auto const name = interface(); !name.empty() && !interface_is_up(name)) {
            return fail_for_now("the interface {} is down", name);
        }
        if (is_onion(first_hop())) {
            return fail("a .onion address can be reached only through Tor's proxy");
        }
        return {};
    }

    void set_route() {
        bool const may_be_tor = proxy_ != nullptr && (proxy_->login_names_circuit || is_onion(url_.endpoint.host));
        auto const patience = channel_.options_.connect_timeout + (may_be_tor ? time_for_circuit : Duration());
        set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(patience.count()));
        set(CURLOPT_MAXAGE_CONN, static_cast<long>(longest_idle.count()));
        // While an answer is held back, this keeps a NAT's mapping, and shows when the server is gone.
        set(CURLOPT_TCP_KEEPALIVE, 1L);
        set(CURLOPT_TCP_KEEPIDLE, 30L);
        set(CURLOPT_TCP_KEEPINTVL, 5L);
        set(CURLOPT_NOSIGNAL, 1L);
        set(CURLOPT_QUICK_EXIT, 1L); // or giving up would wait for a name lookup to end
        // Left unset, these two would come from the environment.
        set(CURLOPT_NOPROXY, "");
        if (proxy_ == nullptr) {
            set(CURLOPT_PROXY, "");
            return;
        }
        // In the URL, since the options for a proxy's login take percent signs differently from version to version.
        auto const login = proxy_->user.empty() ? "" : escaped(proxy_->user) + ':' + escaped(proxy_->password) + '@';
        set(CURLOPT_PROXY, fmt::format("{}://{}{}", proxy_->kind == Proxy::Kind::socks5 ? "socks5h" : "http", login,
                                       proxy_->endpoint.text()));
        set(CURLOPT_SOCKS5_AUTH, CURLAUTH_BASIC);
        set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    }

    [[nodiscard]] std::string escaped(std::string const& text) const {
        Owned<char, curl_free> const result(curl_easy_escape(easy_, text.c_str(), static_cast<int>(text.size())));
        return result ? result.get() : throw std::bad_alloc();
    }

    void set_trust() {
        auto const& options = channel_.options_;
        set(CURLOPT_SSLVERSION, static_cast<long>(CURL_SSLVERSION_TLSv1_2));
        set(CURLOPT_SSL_ENABLE_ALPN, 0L);
        set(CURLOPT_SSL_SESSIONID_CACHE, options.resumes_sessions ? 1L : 0L);
        if (options.pin || options.any_key) {
            set(CURLOPT_SSL_VERIFYPEER, 0L);
            set(CURLOPT_SSL_VERIFYHOST, 0L);
        }
        if (options.pin) {
            set(CURLOPT_PINNEDPUBLICKEY, "sha256//" + to_base64(options.pin->bytes));
        }
        // As OpenSSL, and so libtorrent, would.
        if (auto const* const file = std::getenv(X509_get_default_cert_file_env())) {
            set(CURLOPT_CAINFO, file);
        }
        if (auto const* const folder = std::getenv(X509_get_default_cert_dir_env())) {
            set(CURLOPT_CAPATH, folder);
        }
    }

    void set_request(Request const& request) {
        set(CURLOPT_URL, url_.text());
        set(CURLOPT_PROTOCOLS_STR, "http,https");
        set(CURLOPT_PATH_AS_IS, 1L);
        set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
        set(CURLOPT_BUFFERSIZE, transfer_buffer_size);
        if (request.method == "HEAD") {
            set(CURLOPT_NOBODY, 1L);
        } else {
            set(CURLOPT_MAXFILESIZE_LARGE, static_cast<curl_off_t>(max_body_));
        }
        if (request.method != "GET" && request.method != "HEAD") {
            set(CURLOPT_CUSTOMREQUEST, request.method);
            set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
            set(CURLOPT_POSTFIELDS, request.body.data());
        }
        for (auto const& [name, value] : request.headers) {
            auto const line = first_line_of(value);
            add_header(line.empty() ? name + ';' : fmt::format("{}: {}", name, line));
        }
        // A name alone keeps libcurl from adding that header.
        for (std::string const name : {"Accept", "Content-Type", "Expect"}) {
            if (header(request.headers, name).empty()) {
                add_header(name + ':');
            }
        }
        set(CURLOPT_HTTPHEADER, headers_.get());
    }

    void add_header(std::string const& line) {
        auto* const first = curl_slist_append(headers_.get(), line.c_str());
        if (first == nullptr) {
            throw std::bad_alloc();
        }
        if (!headers_) {
            headers_.reset(first);
        }
    }

    void set_visit() {
        set(CURLOPT_ACCEPT_ENCODING, "");
        set(CURLOPT_COOKIEFILE, "");
        if (!visit_->cookies.empty()) {
            set(CURLOPT_COOKIE, first_line_of(visit_->cookies));
        }
        if (visit_->login != Login()) {
            set(CURLOPT_USERNAME, visit_->login.user);
            set(CURLOPT_PASSWORD, visit_->login.password);
        }
    }

    void set_callbacks() {
        set(CURLOPT_ERRORBUFFER, detail_.data());
        for (auto const option : {CURLOPT_OPENSOCKETDATA, CURLOPT_PREREQDATA, CURLOPT_HEADERDATA, CURLOPT_WRITEDATA}) {
            set(option, this);
        }
        set(CURLOPT_OPENSOCKETFUNCTION, &on_socket);
        set(CURLOPT_PREREQFUNCTION, &on_connected);
        set(CURLOPT_HEADERFUNCTION, &on_bytes<&Transfer::take_header>);
        set(CURLOPT_WRITEFUNCTION, &on_bytes<&Transfer::take_body>);
    }

    /// An exception must not pass through libcurl.
    template <class Step>
    bool succeeds(Step const& step) {
        auto result = attempt(step);
        if (result) {
            return true;
        }
        verdict_ = std::move(result);
        return false;
    }

    static curl_socket_t on_socket(void* data, curlsocktype /*purpose*/, curl_sockaddr* address) {
        auto& self = *static_cast<Transfer*>(data);
        curl_socket_t opened = CURL_SOCKET_BAD;
        self.succeeds([&] { return self.open_socket(*address).map([&](int descriptor) { opened = descriptor; }); });
        return opened;
    }

    static int on_connected(void* data, char* /*remote*/, char* /*local*/, int /*remote_port*/, int /*local_port*/) {
        auto& self = *static_cast<Transfer*>(data);
        if (!self.succeeds([&] { return self.check_first_try(); })) {
            return CURL_PREREQFUNC_ABORT;
        }
        self.verdict_ = {}; // about an address that was passed over
        self.deadline_ = Clock::now() + self.channel_.options_.timeout;
        return CURL_PREREQFUNC_OK;
    }

    template <Result<> (Transfer::*Take)(std::string_view)>
    static std::size_t on_bytes(char* bytes, std::size_t /*one*/, std::size_t size, void* data) {
        auto& self = *static_cast<Transfer*>(data);
        return self.succeeds([&] { return (self.*Take)({bytes, size}); }) ? size : CURL_WRITEFUNC_ERROR;
    }

    /// libcurl repeats a request when a connection that it has used before closes without an answer.
    [[nodiscard]] Result<> check_first_try() const {
        if (deadline_ && visit_ == nullptr) {
            return fail_for_now("it hung up without an answer");
        }
        return {};
    }

    [[nodiscard]] Result<int> open_socket(curl_sockaddr const& address) const {
        QUID_CHECK(check_first_try());
        if (proxy_ == nullptr && shuns(numeric_host(address))) {
            return shunned();
        }
        auto const name = interface();
        int const descriptor = socket(address.family, address.socktype | SOCK_CLOEXEC, address.protocol);
        if (descriptor < 0) {
            return fail_for_now("{}", std::system_category().message(errno));
        }
        // Where this fails, libcurl would bind to the interface's address, and the kernel could pick another way out.
        if (!name.empty() && setsockopt(descriptor, SOL_SOCKET, SO_BINDTODEVICE, name.c_str(),
                                        static_cast<socklen_t>(name.size())) != 0) {
            Descriptor const unused(descriptor);
            return fail_for_now("cannot use the interface {}: {}", name, std::system_category().message(errno));
        }
        return descriptor;
    }

    Result<> take_header(std::string_view line) {
        head_size_ += line.size();
        if (head_size_ > longest_answer_head) {
            return fail_for_now("the headers of its answer are longer than {} bytes", longest_answer_head);
        }
        if (line.starts_with("HTTP/")) {
            response_.headers.clear(); // of an interim answer
        } else if (auto const colon = line.find(':'); colon != std::string_view::npos) {
            response_.headers.emplace_back(line.substr(0, colon), trim(line.substr(colon + 1)));
        }
        return {};
    }

    Result<> take_body(std::string_view part) {
        if (part.size() > max_body_ - response_.body.size()) {
            return too_large();
        }
        response_.body += part;
        return {};
    }

    Result<CURLcode> perform() {
        auto* const multi = channel_.multi_.get();
        auto trouble = curl_multi_add_handle(multi, easy_);
        while (trouble == CURLM_OK && !channel_.cancelled_) {
            int count = 0;
            trouble = curl_multi_perform(multi, &count);
            if (auto const* const done = curl_multi_info_read(multi, &count)) {
                return done->data.result;
            }
            // Until the connection stands, libcurl keeps the time, and shares it among the host's addresses.
            auto const wait =
                deadline_ ? std::chrono::ceil<Duration>(*deadline_ - Clock::now()) : std::chrono::seconds(1);
            if (wait <= Duration()) {
                return CURLE_OPERATION_TIMEDOUT;
            }
            if (trouble == CURLM_OK) {
                trouble = curl_multi_poll(multi, nullptr, 0, static_cast<int>(wait.count()), nullptr);
            }
        }
        return fail_for_now("{}", trouble == CURLM_OK ? "the request was cancelled" : curl_multi_strerror(trouble));
    }

    [[nodiscard]] tl::unexpected<Error> too_large() const {
        return fail("its answer is larger than {} bytes", max_body_);
    }

    [[nodiscard]] tl::unexpected<Error> proxy_failure(std::string_view cause) const {
        return fail_for_now("proxy {}: {}", proxy_->endpoint.text(), cause);
    }

    [[nodiscard]] tl::unexpected<Error> explain(CURLcode code) const {
        if (code == CURLE_FILESIZE_EXCEEDED) {
            return too_large();
        }
        if (code == CURLE_SSL_PINNEDPUBKEYNOTMATCH) {
            return fail("its TLS key is not the expected one");
        }
        if (code == CURLE_PEER_FAILED_VERIFICATION) {
            // libcurl checks the name itself, and has then not noted OpenSSL's verdict.
            auto const verdict = info<long>(CURLINFO_SSL_VERIFYRESULT);
            return fail("its certificate is not trusted: {}",
                        X509_verify_cert_error_string(verdict > X509_V_ERR_UNSPECIFIED ? verdict
                                                                                       : X509_V_ERR_HOSTNAME_MISMATCH));
        }
        bool const is_about_proxy = proxy_ != nullptr && !deadline_ && code != CURLE_SSL_CONNECT_ERROR;
        return is_about_proxy ? proxy_failure(cause_of(code)) : fail_for_now("{}", cause_of(code));
    }

    [[nodiscard]] std::string cause_of(CURLcode code) const {
        if (code == CURLE_OPERATION_TIMEDOUT) {
            return "it does not answer in time";
        }
        if (code == CURLE_COULDNT_RESOLVE_HOST || code == CURLE_COULDNT_RESOLVE_PROXY) {
            return "its name has no address";
        }
        if (auto const number = info<long>(CURLINFO_OS_ERRNO); code == CURLE_COULDNT_CONNECT && number != 0) {
            return std::system_category().message(static_cast<int>(number));
        }
        if (auto const status = info<long>(CURLINFO_HTTP_CONNECTCODE); status >= 300) {
            return fmt::format("it refuses with status {}", status);
        }
        if (auto const socks = info<long>(CURLINFO_PROXY_ERROR);
            socks == CURLPX_USER_REJECTED || socks == CURLPX_NO_AUTH) {
            return "it refuses the user or password";
        }
        return printable(detail_.front() != '\0' ? detail_.data() : curl_easy_strerror(code));
    }

    Channel& channel_;
    CURL* easy_;
    Url const& url_;
    Visit const* visit_;
    Proxy const* proxy_;
    std::size_t max_body_;
    Owned<curl_slist, curl_slist_free_all> headers_;
    std::array<char, CURL_ERROR_SIZE> detail_{};
    /// Why we have stopped libcurl, if we have.
    Result<> verdict_;
    /// Set as the request starts to leave.
    std::optional<Clock::time_point> deadline_;
    std::size_t head_size_ = 0;
    Response response_;
};

Channel::Channel(Route route, ClientOptions const& options)
    : route_(std::move(route)), options_(options), multi_(new_multi_handle()), easy_(curl_easy_init()) {
    if (!multi_ || !easy_) {
        throw std::bad_alloc();
    }
}

Result<Response> Channel::exchange(Url const& url, Request const& request, Visit const* visit) {
    auto response = Transfer(*this, url, visit).run(request);
    last_url_ = {url.tls, url.endpoint};
    last_used_ = std::chrono::steady_clock::now();
    if (!response) {
        response.error().message = fmt::format("cannot reach {}: {}", url.endpoint.text(), response.error().message);
    }
    return response;
}

void Channel::cancel() {
    cancelled_ = true;
    curl_multi_wakeup(multi_.get());
}

bool Channel::leads_to(Url const& url, Route const& route) const {
    return last_url_.tls == url.tls && last_url_.endpoint == url.endpoint && route_ == route;
}

bool Channel::is_stale() const {
    return std::chrono::steady_clock::now() - last_used_ >=
           (options_.resumes_sessions ? session_lifetime : longest_idle);
}

} // namespace quid::http
