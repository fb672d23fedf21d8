"""Accepts logins and seals messages. Each line in or out is a gssCall of gssapi.go."""
import base64
import json
import sys

from gssapi import raw

NTLM = raw.OID.from_int_seq("1.3.6.1.4.1.311.2.2.10")
NTLM_SIGNATURE = 16
HEADER = raw.IOVBufferType.header
logins = [None]


def accept(number, header, data, binding):
    login = raw.accept_sec_context(
        data,
        context=logins[number] and logins[number].context,
        channel_bindings=raw.ChannelBindings(application_data=binding) if binding else None,
    )
    logins.append(login)
    mechanism = "" if login.more_steps else "NTLM" if login.mech == NTLM else "Kerberos"
    return {"Context": len(logins) - 1, "Data": login.token, "Mechanism": mechanism}


# Without a buffer for the trailer, Kerberos moves it into the header as Windows does.
def wrap(number, header, data, binding):
    login = logins[number]
    if login.mech == NTLM:
        token = raw.wrap(login.context, data).message
        return {"Header": token[:NTLM_SIGNATURE], "Data": token[NTLM_SIGNATURE:]}
    parts = raw.IOV(HEADER, data, std_layout=False)
    raw.wrap_iov(login.context, parts)
    return {"Header": parts[0].value, "Data": parts[1].value}


def unwrap(number, header, data, binding):
    login = logins[number]
    if login.mech == NTLM:
        return {"Data": raw.unwrap(login.context, header + data).message}
    parts = raw.IOV((HEADER, False, header), data, std_layout=False)
    raw.unwrap_iov(login.context, parts)
    return {"Data": parts[1].value}


def say(reply):
    print(json.dumps(reply, default=lambda data: base64.b64encode(data).decode()), flush=True)


say(NTLM in raw.indicate_mechs())
for line in sys.stdin:
    call = json.loads(line)
    verb = {"accept": accept, "wrap": wrap, "unwrap": unwrap}[call["Verb"]]
    try:
        say(verb(call["Context"], *(base64.b64decode(call[name] or "") for name in ("Header", "Data", "Binding"))))
    except raw.GSSError as error:
        say({"Error": str(error)})
