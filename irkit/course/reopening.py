"""A lesson that is opened again after its kernel has gone.

A saved widget is only a reference into a kernel, and JupyterLab shows one that leads nowhere as "Error displaying
widget: model not found". `irkit lab` serves notebooks through this manager, which puts a note in its place.
"""

from datetime import UTC, datetime
from html import escape
from typing import Any

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager

WIDGET = "application/vnd.jupyter.widget-view+json"
STARTED = datetime.now(UTC)


def retire_widgets(notebook: dict[str, Any]) -> None:
    """The plain text stays, since `irkit progress` reads a verdict from it."""
    for cell in notebook["cells"]:
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if data.pop(WIDGET, None):
                data["text/html"] = (
                    "<p><b>Run this cell again to bring back its widget.</b> "
                    "<i>Run &gt; Run All Cells</i> brings back all of them.</p>"
                    f"<details><summary>What it said</summary><pre>{escape(data.get('text/plain', ''))}</pre></details>"
                )


class ContentsManager(AsyncLargeFileManager):
    async def get(self, path: str, *args: Any, **kwargs: Any) -> Any:
        model = await super().get(path, *args, **kwargs)  # type: ignore[no-untyped-call]
        if model["type"] == "notebook" and model["content"] and not await self._has_its_kernel(model):
            retire_widgets(model["content"])
        return model

    async def _has_its_kernel(self, model: dict[str, Any]) -> bool:
        """After a mere reload of the page, the widgets still work."""
        server: Any = self.parent
        return bool(model["last_modified"] > STARTED and await server.session_manager.session_exists(model["path"]))
