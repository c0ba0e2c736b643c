"""A place on the page for one kind of answer. It shows an answer only while its inputs are as they were."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import gradio as gr

from latentext.cli.explorer.drawing import note
from latentext.errors import CutOffWarning, LatentextError

PRIVATE: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden"}


class _Held(NamedTuple):
    inputs: tuple[Any, ...] = ()
    views: tuple[str, ...] = ()
    """Empty while the answer is being computed."""
    failed: bool = False


class Panel:
    def __init__(
        self,
        name: str,
        answer: Callable[..., str | list[str]],
        fields: Sequence[Any],
        button: gr.Button,
        slider: gr.Slider | None = None,
    ) -> None:
        """`answer` takes the fields' values. The slider, from 0 to 1, chooses among several views of it."""
        self.answer, self.fields, self.held = answer, list(fields), gr.State(_Held())
        self.hint = f"Press Enter, or “{button.value}”."
        place, position = gr.HTML(note(self.hint, "hint"), elem_id=name), slider or gr.State(0)
        gr.on(
            [each.change for each in (self.held, position, *fields)],
            self._view,
            [self.held, position, *fields],
            place,
            trigger_mode="always_last",
            **PRIVATE,
        )
        self.run_on([button.click])
        if slider:
            self._listen([slider.input], self._work, [], "always_last")

    def run_on(self, triggers: list[Any]) -> None:
        self._listen(triggers, self._work, [], "multiple")

    def run_while_shown(self, triggers: list[Any], shown: gr.State, tab: str) -> None:
        """For fields that all tabs share. `shown` holds the open tab's name."""

        def work(open_tab: str, held: _Held, *inputs: Any) -> Iterator[Any]:
            yield from self._work(held, *inputs) if open_tab == tab else [gr.skip()]

        self._listen(triggers, work, [shown], "multiple")

    def _listen(self, triggers: list[Any], work: Callable[..., Any], first: list[Any], mode: Any) -> None:
        # One queue for all work, so that no two requests load models or use the device at once.
        inputs = [*first, self.held, *self.fields]
        gr.on(triggers, work, inputs, self.held, trigger_mode=mode, concurrency_id="models", **PRIVATE)

    def _work(self, held: _Held, *inputs: Any) -> Iterator[Any]:
        if held.inputs == inputs and held.views and not held.failed:
            yield gr.skip()
            return
        yield _Held(inputs)
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", CutOffWarning)
                found = self.answer(*inputs)
        except LatentextError as error:
            yield _Held(inputs, (note(f"{str(error)[:1].upper()}{str(error)[1:]}.", "problem"),), failed=True)
            return
        except Exception:
            yield _Held(inputs, (note("That failed. The terminal has the details.", "problem"),), failed=True)
            raise
        cut = [each.message for each in caught if isinstance(each.message, CutOffWarning)]
        remark = note("Some sentences ran on, and were cut off.", "hint") if cut else ""
        yield _Held(inputs, tuple(view + remark for view in ([found] if isinstance(found, str) else found)))

    def _view(self, held: _Held, position: float | None, *inputs: Any) -> str:
        if held.inputs and not held.views:
            return note("Working…", "busy")
        if held.inputs != inputs:
            return note(self.hint, "hint")
        return held.views[round(min(max(position or 0, 0), 1) * (len(held.views) - 1))]
