"""The web server of the suites for uri and get_url. It keeps its files in /run/site."""
import base64, gzip, hashlib, http.server, json, os, re, socketserver, ssl, threading, time, urllib.parse

PAYLOAD = b"payload\n"
MODIFIED = "Sun, 09 Sep 2001 01:46:40 GMT"
TEXT, JSON = ("Content-Type", "text/plain"), ("Content-Type", "application/json")
SUM = hashlib.sha256(PAYLOAD).hexdigest()
FIXED = {
    "/latin": (200, "é".encode("latin-1"), ("Content-Type", "text/plain; charset=ISO-8859-1")),
    "/json": (200, b'{"id": 9007199254740993, "f": 1.0, "s": "\\u00e9"}', ("Content-Type", "application/hal+json")),
    "/not-json": (200, b"{oops", JSON),
    "/json-as-text": (200, b'{"a": 1}', TEXT),
    "/empty": (204, b""),
    "/absent": (404, b"no such thing", TEXT, ("X-Twice", "a"), ("X-Twice", "b"), ("Set-Cookie", "lost=1")),
    "/broken": (500, b'{"error": "why"}', JSON),
    "/twice": (200, b"", ("X-Twice", "a"), ("X-Twice", "b"), ("X-Folded", "a:b")),
    "/packed": (200, gzip.compress(PAYLOAD, mtime=0), ("Content-Encoding", "gzip")),
    "/named": (200, PAYLOAD, ("Content-Disposition", 'attachment; filename="../a;b.txt"; size=8')),
    "/sums": (200, f"00  other\n{SUM} *./file\n".encode()),
    "/bsd-sums": (200, f"SHA256 (other) = 00\r\nSHA256(file)= {SUM}\r\n".encode()),
    "/sum": (200, f"{SUM}\n".encode()),
    "/cookies": (302, b"", ("Location", "/echo"), ("Set-Cookie", 'z="a b"; Path=/'), ("Set-Cookie", "elsewhere=1; Path=/other"),
                 ("Set-Cookie", "safe=1; Secure"), ("Set-Cookie", "gone=1; Max-Age=0"), ("Set-Cookie", "foreign=1; Domain=other.test"),
                 ("Set-Cookie", "old=1; Expires=Thu, 01 Jan 1970 00:00:01 GMT")),
    "/cookie-port": (302, b"", ("Location", "http://localhost:8081/echo"), ("Set-Cookie", "a=1")),
    "/cookie-host": (302, b"", ("Location", "http://vm1.test/echo"), ("Set-Cookie", "a=1")),
}


class Site(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def say(self, status, body, *headers):
        self.send_response_only(status)
        for header in headers:
            self.send_header(*header)
        if not any(name == "Content-Length" for name, _ in headers):
            self.send_header("Content-Length", len(body))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def digest_holds(self):
        given = dict(re.findall(r'(\w+)="?([^",]*)', self.headers.get("Authorization", "")))
        md5 = lambda *parts: hashlib.md5(":".join(parts).encode()).hexdigest()
        return "cnonce" in given and given["response"] == md5(
            md5("me", "site", "s3cret"), "n", given["nc"], given["cnonce"], "auth", md5(self.command, given["uri"]))

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        path, _, query = self.path.partition("?")
        basic = self.headers.get("Authorization") == "Basic " + base64.b64encode(b"me:s3cret").decode()
        if path in FIXED:
            self.say(*FIXED[path])
        elif path.startswith("/to/"):
            self.say(int(path[4:]), b"moved", ("Location", urllib.parse.unquote(query) or self.path))
        elif path.startswith("/file"):
            unchanged = self.headers.get("If-Modified-Since", "Thu, 01 Jan 1970")[12:16] > "2001"
            self.say(304, b"") if unchanged else self.say(200, PAYLOAD, TEXT, ("Last-Modified", MODIFIED))
        elif path == "/cut":
            self.say(200, b"short", TEXT, ("Content-Length", 100))
        elif path == "/silent":
            time.sleep(3)
        elif path == "/hang-up":
            pass
        elif path == "/basic" and not basic:
            self.say(401, b"", ("WWW-Authenticate", 'Basic realm="site"'))
        elif path == "/digest" and not self.digest_holds():
            self.say(401, b"", ("WWW-Authenticate", 'Digest realm="site", nonce="n", qop="auth"'))
        elif path in ("/basic", "/digest"):
            self.say(200, b"welcome " + body, TEXT)
        else:
            self.echo(body)

    def echo(self, body):
        headers = {k.lower(): v for k, v in self.headers.items() if k.lower() not in ("connection", "proxy-connection", "via")}
        text = body.decode("latin-1")
        if boundary := self.headers.get_boundary():
            text, headers["content-type"] = text.replace(boundary, "B"), headers["content-type"].replace(boundary, "B")
            del headers["content-length"]
        seen = {"method": self.command, "target": self.path, "headers": headers, "body": text}
        seen["proxied"] = self.client_address[:1] == ("127.0.0.9",)
        if isinstance(self.connection, ssl.SSLSocket):
            seen["client"] = (self.connection.getpeercert() or {}).get("subject")
            seen["cipher"] = self.connection.cipher()[0] if "cipher" in self.path else None
        self.say(200, json.dumps(seen, sort_keys=True).encode(), JSON)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_PURGE = answer


def serve(server, authority=None, clients=False):
    if authority:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.maximum_version = ssl.TLSVersion.TLSv1_2  # whose ciphers a client can choose
        tls.load_cert_chain(f"{authority}-server.pem", "server.key")
        if clients:
            tls.verify_mode = ssl.CERT_REQUIRED
            tls.load_verify_locations("private.pem")
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever).start()


os.chdir("/run/site")
for port, *tls in [(80,), (8081,), (443, "system"), (8443, "private"), (8444, "system", True)]:
    serve(socketserver.ThreadingTCPServer(("", port), Site), *tls)
serve(socketserver.ThreadingUnixStreamServer("socket", Site))
