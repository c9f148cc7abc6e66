"""A Jupyter kernel of its own for each notebook."""

import contextlib
import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

_SILENT = logging.Logger(__name__, logging.CRITICAL)  # nbclient logs each cell that it interrupts


class Unrecorded(NotebookClient):
    """Keeps no output, so that a cell that draws for ever fills no memory here."""

    def process_message(self, msg: dict[str, Any], cell: Any, cell_index: int) -> Any:
        if msg["msg_type"] == "status":
            super().process_message(msg, cell, cell_index)


@contextlib.asynccontextmanager
async def started(client: NotebookClient, **variables: str) -> AsyncIterator[None]:
    """Give `client` a kernel of this Python, in an empty folder, and kill it afterwards.

    `variables` are added to the kernel's environment.
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, "work")
        folder.mkdir()
        specs = KernelSpecManager(kernel_dirs=[])  # an installed "python3" may be another Python
        manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=specs, log=_SILENT)
        if sys.platform != "win32":  # kernels that start together can pick the same TCP port
            manager.transport, manager.ip = "ipc", f"{scratch}/kernel"
        client.km, client.log = manager, _SILENT
        try:
            await client.async_start_new_kernel(
                cwd=str(folder),
                env=os.environ | variables,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            await client.async_start_new_kernel_client()
            yield
        finally:
            if client.kc is not None:
                client.kc.stop_channels()
            if manager.has_kernel:
                await manager.shutdown_kernel(now=True)
