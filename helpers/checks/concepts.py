"""Concept questions. They carry no points, so their key needs no hiding."""

from collections.abc import Mapping
from string import ascii_lowercase
from typing import Any

from helpers.checks.messages import SIGNS
from helpers.checks.verdicts import NOT_ATTEMPTED, NOT_YET, RIGHT, Verdict
from helpers.display import LiveOutput, show


class Concept:
    def __init__(self, name: str, prompt: str, options: Mapping[str, str], right: str) -> None:
        """`options` maps each option to the reply that it gets. `right` is a letter."""
        self.name, self.prompt, self.right = name, prompt, right
        self.options = dict(zip(ascii_lowercase, options.items(), strict=False))
        if right not in self.options:
            raise ValueError(f"{name} has no option {right!r}.")

    def ask(self) -> None:
        """Show the question, with a button for each option."""
        import ipywidgets  # slow to import

        def choose(button: Any) -> None:
            output.update({"text/markdown": self._reply(button.description)})

        listed = [f"**({letter})** {option}" for letter, (option, _) in self.options.items()]
        show("\n\n".join([f"**Think first (no points).** {self.prompt}", *listed]))
        buttons = [
            ipywidgets.Button(description=each, layout={"width": "4em"}) for each in self.options
        ]
        for button in buttons:
            button.on_click(choose)
        by_hand = f'*In your notebook, click a letter, or run* `questions.{self.name}.check("a")`.'
        output = LiveOutput(
            ipywidgets.HBox(buttons), {"text/markdown": by_hand, "text/plain": by_hand}
        )

    def try_on(self, answer: Any, seed: int = 0) -> Verdict:
        letter = str(answer).strip("() ").lower()
        if letter not in self.options:
            return Verdict(NOT_ATTEMPTED, f"Choose one of {', '.join(self.options)}, in quotes.")
        option, reply = self.options[letter]
        return Verdict(RIGHT, reply) if letter == self.right else Verdict(NOT_YET, reply, option)

    def check(self, answer: Any) -> None:
        show(self._reply(answer))

    def _reply(self, answer: Any) -> str:
        verdict = self.try_on(answer)
        return f"**{SIGNS[verdict.state]} {verdict.state}.** {verdict.advice}"
