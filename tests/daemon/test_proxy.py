"""A SOCKS5 and HTTP proxy for one test. Arguments: HOST PORT USER:PASSWORD [TUNNEL_PORT].

It takes every name for its own host, and every IP address for loopback.
With TUNNEL_PORT, it refuses CONNECT to any other port.
"""

import base64
import select
import socket
import socketserver
import sys
from urllib.parse import urlsplit

HOST, PORT, LOGIN = sys.argv[1], int(sys.argv[2]), sys.argv[3].encode()
TUNNEL_PORTS = [int(port) for port in sys.argv[4:]]


class Tunnel(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        first = self.rfile.read(1)
        far = self.socks() if first == b"\5" else self.http(first)
        while far:
            for source in select.select([self.request, far], [], [])[0]:
                if not (data := source.recv(65536)):
                    return
                (far if source is self.request else self.request).sendall(data)

    def counted(self):
        return self.rfile.read(self.rfile.read(1)[0])

    def socks(self):
        self.counted()
        self.wfile.write(b"\5\2")
        self.rfile.read(1)
        if self.counted() + b":" + self.counted() != LOGIN:
            self.wfile.write(b"\1\1")
            return None
        self.wfile.write(b"\1\0")
        _, command, _, kind = self.rfile.read(4)
        host = self.counted().decode() if kind == 3 else socket.inet_ntoa(self.rfile.read(4))
        port = int.from_bytes(self.rfile.read(2), "big")
        self.wfile.write(bytes([5, 0 if command == 1 else 7, 0, 1]) + bytes(6))
        return connect(host, port) if command == 1 else None

    def http(self, first):
        method, target, _ = (first + self.rfile.readline()).decode().split()
        headers = b"".join(iter(self.rfile.readline, b"\r\n"))
        if base64.b64encode(LOGIN) not in headers:
            self.wfile.write(b"HTTP/1.1 407 Log in\r\nContent-Length: 0\r\n\r\n")
            return None
        url = urlsplit("//" + target if method == "CONNECT" else target)
        if method == "CONNECT" and TUNNEL_PORTS and url.port not in TUNNEL_PORTS:
            self.wfile.write(b"HTTP/1.1 403 Not there\r\nContent-Length: 0\r\n\r\n")
            return None
        far = connect(url.hostname, url.port)
        if method == "CONNECT":
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            far.sendall(f"{method} {url.path}?{url.query} HTTP/1.1\r\n".encode() + headers + b"\r\n")
        return far


def connect(host, port):
    return socket.create_connection(("127.0.0.1" if host[0].isdigit() else HOST, port))


with socketserver.ThreadingTCPServer((HOST, PORT), Tunnel) as server:
    print("ready", flush=True)
    server.serve_forever()
