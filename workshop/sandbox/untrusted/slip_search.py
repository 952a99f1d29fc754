"""Looking for the slip in a failed answer, in a copy of the runner that is then thrown away."""

import json
import math
import os
import signal
import sys
from typing import Any

from workshop.sandbox import protocol

LAST_RESORT = 5  # seconds. The search counts edits, so that it finds the same on any machine


def locate(question_name: str, answer: Any, cases: list) -> protocol.Located:
    if not hasattr(os, "fork"):
        return protocol.Located(0, "", "")
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(LAST_RESORT)
            question = getattr(sys.modules["questions"], question_name)
            verdict = question.verdict(lambda case: question.call(answer, case), cases)
            found = question.explained(answer, cases, verdict, math.inf)
            if found is not verdict:
                words = [found.line or 0, found.advice[:1000], found.mistake[:80]]
                os.write(writing, json.dumps(words).encode())
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        reply = pipe.read()
    os.waitpid(child, 0)
    return protocol.Located(*json.loads(reply or '[0, "", ""]'))
