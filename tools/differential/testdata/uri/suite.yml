action: ansible.builtin.uri
setup: . /run/suite/servers.sh
states:
  plain: ""
  old: echo old >f; chmod 640 f; touch -d 1999-01-01 f
  new: echo new >f; touch -d 2020-01-01 f
  netrc: install -m 600 /run/site/netrc /root/.netrc
  curlrc: 'echo "header = \"X-Curlrc: read\"" >/root/.curlrc; echo "header = X-Wgetrc: read" >/root/.wgetrc'
  ansible-authority: mkdir /etc/ansible; cp /run/site/private.pem /etc/ansible/own.crt
vary: [^result.elapsed$]
on_failure: [^result\.(json|content$|redirected|location|x_twice|url|cookies)]
cases:
  # What is sent.
  - {state: curlrc, args: {url: "http://localhost/echo/{a,b}/[1-2]/../x?q=[]#part"}}
  - {state: plain, args: {url: "http://localhost/echo\n", http_agent: mine, force: true, headers: {X-Number: 5, X-Empty: "", accept: a/b, Host: other}}}
  - {state: plain, args: {url: "http://localhost/echo", method: post}}
  - {state: plain, args: {url: "http://localhost/echo", method: PURGE, body: "@/etc/hostname\n"}}
  - {state: plain, args: {url: "http://localhost/echo", method: HEAD, return_content: true}}
  - {state: plain, args: {url: "http://localhost/echo", method: "NOT ONE"}}
  - {state: plain, args: {url: "http://localhost/echo", method: PUT, body_format: json, body: {z: [1, 2.0, null, true], a: é}}}
  - {state: plain, args: {url: "http://localhost/echo", method: PATCH, body_format: json, body: '{"a":1}', headers: {content-type: a/json}}}
  - {state: plain, args: {url: "http://localhost/echo", method: DELETE, body_format: json}}
  - {state: plain, args: {url: "http://localhost/echo", body_format: json}}
  - {state: plain, args: {url: "http://localhost/echo", method: POST, body_format: form-urlencoded, body: {a b: [1, é], none: null, "on": true, map: {k: v}, deep: [[x, y]]}}}
  - {state: plain, args: {url: "http://localhost/echo", method: POST, body_format: form-urlencoded, body: [[a, "1&2"], [a, "~*"]]}}
  - state: plain
    args:
      url: http://localhost/echo
      method: POST
      body_format: form-multipart
      body: {z: "a\nb", file: {filename: note.txt}, given: {content: x, filename: dir/a.tar.gz}, Typed: {content: "{}", mime_type: application/json}}
  - {state: old, args: {url: "http://localhost/echo", method: POST, body_format: form-multipart, remote_src: true, body: {f: {filename: /srv/case/f, multipart_encoding: 7or8bit}}}}
  - {state: plain, args: {url: "http://localhost/echo", method: POST, src: note.txt}}
  - {state: old, args: {url: "http://localhost/echo", method: PUT, src: /srv/case/f, remote_src: true, body_format: json}}
  - {state: plain, args: {url: "http://localhost/echo", method: PUT, src: /srv/case/f, remote_src: true}}
  # What comes back.
  - {state: plain, args: {url: "http://localhost/latin", return_content: true}}
  - {state: plain, args: {url: "http://localhost/json"}}
  - {state: plain, args: {url: "http://localhost/not-json"}}
  - {state: plain, args: {url: "http://localhost/json-as-text", return_content: true}}
  - {state: plain, args: {url: "http://localhost/empty", status_code: "200,204"}}
  - {state: plain, args: {url: "http://localhost/absent", status_code: [404]}}
  - {state: plain, args: {url: "http://localhost/to/302?/broken", return_content: true}}
  - {state: plain, args: {url: "http://localhost/twice"}}
  - {state: plain, args: {url: "http://localhost/packed", return_content: true}}
  - {state: plain, args: {url: "http://localhost/packed", decompress: false, dest: /srv/case/f}}
  - {state: plain, args: {url: "http://localhost/cut"}}
  - {state: plain, args: {url: "http://localhost:1/", status_code: -1}}
  - {state: plain, args: {url: "http://localhost/silent", timeout: 1, status_code: -1}}
  - {state: plain, args: {url: "http://localhost/hang-up", status_code: -1}}
  - {state: plain, args: {url: "http://nowhere.invalid/", status_code: -1}}
  - {state: plain, args: {url: "localhost/echo"}}
  # Redirects and cookies.
  - {state: plain, args: {url: "http://localhost/to/302?echo", follow_redirects: false, status_code: 302}}
  - {state: plain, args: {url: "http://localhost/to/301?/echo", method: POST, body: x}}
  - {state: plain, args: {url: "http://localhost/to/301?/echo", method: PUT, body: x, follow_redirects: all}}
  - {state: plain, args: {url: "http://localhost/to/307?/echo", method: POST, body: x, follow_redirects: true}}
  - {state: plain, args: {url: "http://localhost/to/303?/a%20b/../%E9", method: POST, body: x, follow_redirects: urllib2, headers: {A: a, B: b}, unredirected_headers: [b]}}
  - {state: plain, args: {url: "http://localhost/to/302"}}
  - {state: plain, args: {url: "http://localhost/to/302?file:///etc/hostname"}}
  - {state: plain, args: {url: "http://localhost/cookies"}}
  - {state: plain, args: {url: "http://localhost/cookie-port"}}
  - {state: plain, args: {url: "http://localhost/cookie-host"}}
  # Logging in.
  - {state: plain, args: {url: "http://localhost/basic", user: me, password: s3cret, method: POST, body: x, return_content: true}}
  - {state: plain, args: {url: "http://localhost/basic", user: me, password: wrong}}
  - {state: plain, args: {url: "http://localhost/digest", url_username: me, url_password: s3cret, method: POST, body: x, return_content: true}}
  - {state: plain, args: {url: "http://localhost/echo", user: me, password: s3cret, use_gssapi: false}}
  - {state: plain, args: {url: "http://localhost/echo", user: me, force_basic_auth: true, headers: {Authorization: other}}}
  - {state: plain, args: {url: "http://localhost/to/301?https://localhost/basic", user: me, password: s3cret}}
  - {state: plain, args: {url: "http://localhost/to/302?http://vm1.test/echo", user: me, password: s3cret, force_basic_auth: true}}
  - {state: netrc, args: {url: "http://localhost/echo"}}
  - {state: netrc, args: {url: "http://localhost/echo", use_netrc: false}}
  - {state: netrc, args: {url: "http://localhost/echo", headers: {Authorization: Bearer x}}}
  - {state: netrc, args: {url: "http://localhost/echo"}, keywords: {environment: {NETRC: /no/such/file}}}
  - {state: plain, args: {url: "http://docker/echo", unix_socket: /run/site/socket}}
  # Certificates.
  - {state: plain, args: {url: "https://localhost/cipher", ciphers: [ECDHE-ECDSA-AES128-SHA256]}}
  - {state: plain, args: {url: "https://localhost:8443/echo"}, keywords: {environment: {CURL_CA_BUNDLE: /run/site/private.pem}}}
  - {state: plain, args: {url: "https://localhost:8443/echo"}, keywords: {environment: {SSL_CERT_FILE: /run/site/private.pem}}}
  - {state: plain, args: {url: "https://127.0.0.1:8443/echo", validate_certs: false}}
  - {state: plain, args: {url: "https://localhost:8443/echo", ca_path: /run/site/private.pem}}
  - {state: plain, args: {url: "https://localhost/echo", ca_path: /run/site/private.pem}}
  - {state: ansible-authority, args: {url: "https://localhost/to/302?https://localhost:8443/echo"}}
  - {state: plain, args: {url: "https://localhost:8444/echo", client_cert: /run/site/private-client.pem, client_key: /run/site/client.key}}
  # Proxies.
  - {state: plain, args: {url: "http://vm1.test/echo"}, keywords: {environment: {HTTP_PROXY: "localhost:3128", no_proxy: "m1.test,*.test"}}}
  - {state: plain, args: {url: "http://vm1.test/echo"}, keywords: {environment: {http_proxy: "http://localhost:3128", NO_PROXY: "a, .TEST"}}}
  - {state: plain, args: {url: "http://vm1.test/echo"}, keywords: {environment: {http_proxy: "", HTTP_PROXY: "localhost:3128", all_proxy: "localhost:3128"}}}
  - {state: plain, args: {url: "http://vm1.test/echo", use_proxy: false}, keywords: {environment: {http_proxy: "localhost:3128"}}}
  - {state: plain, args: {url: "https://vm1.test/echo"}, keywords: {environment: {https_proxy: "https://me:s3cre%74@localhost:3129/"}}}
  # Files.
  - {state: old, args: {url: "http://localhost/file", dest: /srv/case/f, owner: daemon, group: adm, unsafe_writes: true}}
  - {state: new, args: {url: "http://localhost/file", dest: /srv/case/f, mode: "0600", status_code: [200, 304]}}
  - {state: plain, args: {url: "http://localhost/file/a%20b/", dest: /srv/case, mode: u+x, return_content: true, seuser: a, serole: b, setype: c, selevel: d}}
  - {state: plain, args: {url: "http://localhost/named", dest: /srv/case}}
  - {state: old, args: {url: "http://localhost/absent", dest: /srv/case/f, attributes: "-i"}}
  - {state: old, args: {url: "http://localhost/echo", creates: /srv/case/f}}
  - {state: plain, args: {url: "http://localhost/echo", removes: /srv/case/f}}
  # With GNU wget in place of curl.
  - {state: curlrc, args: {url: "http://localhost/echo", method: PUT, body: x}, keywords: {environment: {PATH: /run/site/no-curl}}}
  - {state: plain, args: {url: "http://localhost:1/", status_code: -1}, keywords: {environment: {PATH: /run/site/no-curl}}}
  - {state: netrc, args: {url: "http://localhost/echo"}, keywords: {environment: {PATH: /run/site/no-curl}}}
  - {state: plain, args: {url: "http://localhost/digest", user: me, password: s3cret}, keywords: {environment: {PATH: /run/site/no-curl}}}
  - {state: plain, args: {url: "https://localhost/echo", ca_path: /run/site/private.pem}, keywords: {environment: {PATH: /run/site/no-curl}}}
  - {state: plain, args: {url: "https://vm1.test:8444/echo", client_cert: /run/site/both.pem}, keywords: {environment: {PATH: /run/site/no-curl, HTTPS_PROXY: "me:s3cret@localhost:3129"}}}
except:
  - {at: 'result\.cookies', want: ^$, why: "Ansible has no cookies after a redirect that it does not follow, such as a login form's, or an error"}
  - {at: ^check.result.msg$, got: does not support check mode, why: drover says in the same words for every action why check mode skips it}
  - {at: 'result.(msg|content_length|json.headers.accept)$', case: no-curl, why: wget cannot leave out its Accept header}
  - {at: 'result.(msg|content_length|json.headers.authorization)$', case: Bearer, why: "Ansible sends the login from .netrc in place of the task's own header"}
  - {at: 'result.(msg|content_length|json.headers.authorization)$', case: 'to/302\?http://vm1.test', why: Ansible gives the password to whichever server a redirect names}
  - {at: 'result.(msg|content_length|json.body|json.headers.content-length)$', case: '^plain \{"body_format":"json","url"', why: "Ansible sends a GET with the body null, which servers refuse"}
  - {at: result.redirected$, case: 'echo\\n', why: Ansible takes the trimming of a URL for a redirect}
  - {at: ^(run|again).result.msg$, case: nowhere.invalid, want: Temporary failure, why: curl does not say why a name was not found}
