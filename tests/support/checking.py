"""A scripted chat checker: sentences with certain words are unsupported, or musing, and the rest are seen."""

import json
import re

INVENTED = ("dog", "umbrella", "limping")


def judge(call):
    verdicts = {}
    for number, quoted in re.findall(r'^(\d+)\. (".*")$', call.text, re.MULTILINE):
        sentence = json.loads(quoted)
        invented = next((word for word in INVENTED if word in sentence.lower()), "")
        cited = [n for n in re.findall(r"entry (\d+)", sentence) if f"E{n} (" in call.text]
        verdicts[number] = {
            "verdict": "unsupported" if invented else "musing" if "wonder" in sentence else "supported",
            "sources": [f"E{cited[0]}" if cited else "F1"],
            "fault": invented and f"no {invented}",
        }
    return verdicts


def with_checker(lab, **checking):
    lab.configure(models={"checker": "lab:judge"}, checking=checking)
    lab.server.answers["check"] = judge


def draft(*sentences, title="The van"):
    return f"Title: {title}\n\n{' '.join(sentences)}"
