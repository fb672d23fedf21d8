"""Rewrites the answers in a table of cases with those of ansible-core.

    python record.py *.cases

A case is one line, "SOURCE  ⇒ ANSWER"; a new one needs only its source. A source
that begins with "when: " is a condition. ␤, ␍ and ␉ stand for control characters.
The variables are those of vars.json.
"""

import json
import os
import sys

from ansible.errors import AnsibleUndefinedVariable
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader
from ansible.template import Templar, trust_as_template

HERE = os.path.dirname(os.path.abspath(__file__))


def trusted(v):
    if isinstance(v, dict):
        return {key: trusted(item) for key, item in v.items()}
    if isinstance(v, list):
        return [trusted(item) for item in v]
    return trust_as_template(v) if isinstance(v, str) else v


def answer(source):
    loader = DataLoader()
    loader.set_basedir(os.path.join(HERE, "templates"))
    with open(os.path.join(HERE, "vars.json"), encoding="utf-8") as f:
        templar = Templar(loader=loader, variables=trusted(json.load(f)))
    source = source.translate(str.maketrans("␤␍␉", "\n\r\t"))
    try:
        if source.startswith("when: "):
            return repr(templar.evaluate_conditional(trust_as_template(source[6:])))
        return repr(templar.template(trust_as_template(source)))
    except AnsibleUndefinedVariable as e:
        return "undefined: " + str(e).removeprefix("Error while evaluating conditional: ")
    except Exception as e:
        return "<<Omit>>" if type(e).__name__ == "AnsibleValueOmittedError" else "error"


init_plugin_loader()
for path in sys.argv[1:]:
    with open(path, encoding="utf-8") as f:
        sources = [line.rstrip("\n").split("  ⇒ ")[0] for line in f]
    with open(path, "w", encoding="utf-8") as f:
        for source in sources:
            is_case = source and not source.startswith("# ")
            print(source + "  ⇒ " + answer(source) if is_case else source, file=f)
