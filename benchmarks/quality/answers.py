"""Answers are files: a model's are kept there, and anyone else's can be put there."""

import json
import os
import shutil
import time

from gates.review.asking import Failure, NoReply, Reply
from gates.trust.record import Usage


class Answers:
    """An `Ask` for one reviewer, whose nth answer is NAME.n.answer.json.

    Where that is missing it asks `model`. With none, it leaves the question in
    NAME.n.packet.md, beside the checkout that it is about.
    """

    def __init__(self, folder, model):
        self._folder = folder
        self._model = model
        self._asked = 0
        self.is_waiting = False
        self.usage = Usage()
        self.model_name = None

    def _leave(self, question, packet, answer):
        checkout = self._folder / "checkout"
        if checkout.exists():  # Each packet has its own files there.
            files = f"{question.checkout}/.gates-work"
            if os.path.isdir(files):
                shutil.copytree(files, checkout / ".gates-work", dirs_exist_ok=True)
        else:
            shutil.copytree(question.checkout, checkout, symlinks=True)
        packet.write_text(
            f"{question.spec.role}\n\n{question.prompt}\n"
            f"The top of the project is {checkout}. Read nothing outside it, and run "
            f"nothing. Save your answer as {answer}\n"
        )

    def _ask_the_model(self, question, answer, facts):
        start = time.monotonic()
        reply = self._model(question)
        milliseconds = round((time.monotonic() - start) * 1000)
        usage = reply.usage._replace(milliseconds=milliseconds)
        facts.write_text(json.dumps({"model": reply.model, "usage": usage}))
        answer.write_text(reply.text)

    def __call__(self, question):
        self._asked += 1
        stem = f"{question.spec.name}.{self._asked}"
        endings = ("packet.md", "answer.json", "usage.json")
        packet, answer, facts = (self._folder / f"{stem}.{end}" for end in endings)
        if not answer.exists():
            self.is_waiting = True
            if self._model is None:
                self._leave(question, packet, answer)
                raise NoReply(Failure.OTHER, f"Waiting for {answer}")
            self._ask_the_model(question, answer, facts)
            self.is_waiting = False
        packet.unlink(missing_ok=True)
        if facts.exists():
            known = json.loads(facts.read_text())
            self.model_name = known["model"]
            self.usage = self.usage.plus(Usage(*known["usage"]))
        return Reply(answer.read_text(encoding="utf-8-sig"), model=self.model_name)
