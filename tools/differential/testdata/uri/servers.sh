# Starts the web server, an FTP server and two proxies, of which one wants a password.
apt-get -qq download $(apt-get -qqs install --no-install-recommends $(</run/suite/packages) | awk '/^Inst/ {print $2}')
mkdir -p /run/site/{root,ftp,no-curl}
for deb in *.deb; do dpkg -x $deb /run/site/root; rm $deb; done
cd /run/site

key() { openssl genpkey -algorithm ec -pkeyopt ec_paramgen_curve:P-256 -out $1.key; }
sign() { openssl req -x509 -key $2.key -CA $1.pem -CAkey $1.key -subj /CN=$2 -addext subjectAltName=DNS:localhost,DNS:vm1.test -out $1-$2.pem; }
key server; key client
for authority in system private; do
  key $authority
  openssl req -x509 -key $authority.key -subj /CN=$authority -out $authority.pem
  sign $authority server
done
sign private client
cat private-client.pem client.key >both.pem
cat system.pem >>/etc/ssl/certs/ca-certificates.crt
cp system.pem /etc/ssl/certs/$(openssl x509 -hash -noout -in system.pem).0

ln -s /usr/bin/* $PWD/root/usr/bin/wget no-curl
rm no-curl/curl
printf 'machine localhost login me password s3cret\n' >netrc
chmod 600 netrc
echo 'by ftp' >ftp/file

start() { setsid "$@" </dev/null &>>/run/site/log & }
start python3 /run/suite/site.py
start env PYTHONPATH=root/usr/lib/python3/dist-packages python3 -m pyftpdlib -i 127.0.0.1 -p 21 -d ftp
start env PYTHONPATH=root/usr/lib/python3/dist-packages python3 -m pyftpdlib -i 127.0.0.1 -p 2121 -d ftp -u me -P s3cret
printf 'Port 3128\nListen 127.0.0.1\nBind 127.0.0.9\n' >open.conf
printf 'Port 3129\nListen 127.0.0.1\nBind 127.0.0.9\nBasicAuth me s3cret\n' >closed.conf
start root/usr/bin/tinyproxy -d -c open.conf
start root/usr/bin/tinyproxy -d -c closed.conf
for port in 21 2121 3128 3129 8444; do
  timeout 60 bash -c "until true </dev/tcp/127.0.0.1/$port; do sleep 0.1; done" 2>/dev/null || { cat log; exit 1; }
done
